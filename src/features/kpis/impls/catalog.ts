import type { Impl } from "../impl.ts";
import { commitmentImpls } from "./commitments.ts";
import { hostImpls } from "./hosts.ts";
import { kvmCapacity } from "./kvm-capacity.ts";
import { loadImpls } from "./load.ts";
import { projectImpls } from "./projects.ts";
import { stateImpls } from "./states.ts";
import { vmImpls } from "./vms.ts";

export const impls: ReadonlyMap<string, Impl> = new Map(
  [
    ...loadImpls,
    ...vmImpls,
    ...hostImpls,
    kvmCapacity,
    ...projectImpls,
    ...commitmentImpls,
    ...stateImpls,
  ].map((it) => [it.name, it]),
);
