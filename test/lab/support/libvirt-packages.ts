import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root, run, temporaryFolder } from "../../support/berth.ts";

const packages = new Map([
  ["libvirt-daemon", "/usr/sbin/libvirtd"],
  ["libvirt-daemon-driver-qemu", "/usr/share/doc/libvirt-daemon-driver-qemu"],
  ["libvirt-clients", "/usr/bin/virsh"],
  ["qemu-system-x86", "/usr/bin/qemu-system-x86_64"],
  ["openssh-client", "/usr/bin/ssh"],
]);

const unpackedSshd = join(root, ".lab/openssh-server");

const advice = `The libvirt lab needs Debian, and root or sudo without a password. Its programs come from:
  apt-get install --no-install-recommends ${[...packages.keys()].join(" ")} openssh-server`;

/** A command line that runs with root's rights. */
export function asRoot(...words: string[]): [file: string, args: string[]] {
  return process.getuid?.() === 0 ? ["env", words] : ["sudo", ["-n", "env", ...words]];
}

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
  return succeed(asRoot("DEBIAN_FRONTEND=noninteractive", "apt-get", ...options, ...args));
}

/** Installing this package would open port 22, so it is only unpacked. */
async function unpackSshd() {
  const folder = temporaryFolder();
  await succeed(["apt-get", ["download", "openssh-server"]], folder);
  const archive = join(folder, readdirSync(folder)[0] ?? "");
  await apt("satisfy", (await succeed(["dpkg-deb", ["--field", archive, "Depends"]])).trim());
  mkdirSync(unpackedSshd, { recursive: true });
  await succeed(["dpkg-deb", ["--extract", archive, unpackedSshd]]);
}

/** The folder that has `usr/sbin/sshd`. */
export const sshdRoot = () =>
  ["/", unpackedSshd].find((folder) => existsSync(join(folder, "usr/sbin/sshd")));

/** Installs what is missing, and checks that the lab may make namespaces. */
export async function prepareLibvirtLab() {
  const missing = [...packages].filter(([, file]) => !existsSync(file)).map(([name]) => name);
  if (missing.length > 0 || !sshdRoot()) await apt("update");
  if (missing.length > 0) await apt("install", ...missing);
  if (!sshdRoot()) await unpackSshd();
  await succeed(asRoot("unshare", "--mount", "--pid", "--fork", "--mount-proc", "true"));
}
