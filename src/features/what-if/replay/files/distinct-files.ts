import { resolve } from "node:path";
import { UsageError } from "../../../../runtime/cli/command.ts";

/** Takes paths by flag. One slip would otherwise write a result over a trace. */
export function requireDistinctFiles(paths: Readonly<Record<string, string | undefined>>): void {
  const flags = new Map<string, string>();
  for (const [flag, path] of Object.entries(paths)) {
    if (path === undefined) continue;
    const other = flags.get(resolve(path));
    if (other) throw new UsageError(`--${other} and --${flag} name the same file, ${path}`);
    flags.set(resolve(path), flag);
  }
}
