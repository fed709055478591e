#!/usr/bin/env node
import module from "node:module";
import { join } from "node:path";

// From Node 22 on, later starts skip compiling. Node's default folder is one that all users share.
const { XDG_CACHE_HOME, HOME } = process.env;
const caches = XDG_CACHE_HOME || (HOME && join(HOME, ".cache"));
if (caches) module.enableCompileCache?.(join(caches, "berth"));

await import("../dist/app/main.js");
