import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { root } from "./berth.ts";

/** A public file or folder that is not part of this project. */
export function publicData(path: string) {
  const found = resolve(root, process.env.BERTH_TEST_DATA ?? "../shared/data", path);
  if (existsSync(found)) return found;
  throw new Error(`${found} is missing: set BERTH_TEST_DATA, as CONTRIBUTING.md describes`);
}
