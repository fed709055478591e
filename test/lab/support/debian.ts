import { existsSync } from "node:fs";
import { root, run } from "../../support/berth.ts";

/** A command line that runs with root's rights. */
export function asRoot(...words: string[]): [file: string, args: string[]] {
  return process.getuid?.() === 0 ? ["env", words] : ["sudo", ["-n", "env", ...words]];
}

/** Keep a package's scripts from starting its service, under systemd and under SysV init. */
const noServices = ["SYSTEMD_OFFLINE=1", "RUNLEVEL=1"];

/** Commands whose failure ends with `advice`. */
export function debian(advice: string) {
  async function succeed([file, args]: [string, string[]], cwd = root) {
    const { code, stdout, stderr } = await run(file, args, { cwd }).catch((error) => ({
      code: 1,
      stdout: "",
      stderr: error.message,
    }));
    if (code === 0) return stdout;
    throw new Error(`${file} ${args.join(" ")} failed: ${stderr.slice(-2000)}\n${advice}`);
  }

  function apt(...args: string[]) {
    const options = ["-y", "--no-install-recommends", "-o", "DPkg::Lock::Timeout=300"];
    const env = ["DEBIAN_FRONTEND=noninteractive", ...noServices];
    return succeed(asRoot(...env, "apt-get", ...options, ...args));
  }

  /** Takes each package with a file that shows it to be there. */
  async function installMissing(packages: Map<string, string>) {
    const missing = [...packages].filter(([, file]) => !existsSync(file)).map(([name]) => name);
    if (missing.length === 0) return;
    await apt("update");
    await apt("install", ...missing);
  }

  return { succeed, apt, installMissing };
}
