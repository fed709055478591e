import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root, temporaryFolder } from "../../support/berth.ts";
import { asRoot, debian } from "./debian.ts";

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

const { succeed, apt, installMissing } = debian(advice);

/** Installing this package would open port 22, so it is only unpacked. */
async function unpackSshd() {
  const folder = temporaryFolder();
  await apt("update");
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
  await installMissing(packages);
  if (!sshdRoot()) await unpackSshd();
  await succeed(asRoot("unshare", "--mount", "--pid", "--fork", "--mount-proc", "true"));
}
