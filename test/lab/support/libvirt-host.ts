import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { eventually, launch, onCleanUp, run, temporaryFolder } from "../../support/berth.ts";
import { asRoot } from "./debian.ts";
import { sshdRoot } from "./libvirt-packages.ts";

type Cell = { id: number; cpus: number; memoryMiB: number; hugePages?: number };

const script = fileURLToPath(new URL("libvirt-host.sh", import.meta.url));

/** The files under /sys from which the real QEMU driver reads an invented machine. */
function sysfsOf(cells: Cell[]) {
  const files = new Map<string, string | number>();
  let cpuCount = 0;
  for (const { id, cpus, memoryMiB, hugePages = 0 } of cells) {
    const node = `node/node${id}`;
    const mask = (2 ** cpus - 1) * 2 ** cpuCount;
    files.set(`${node}/cpumap`, mask.toString(16).padStart(8, "0"));
    const memory = ["MemTotal", "MemFree"].map((it) => `Node ${id} ${it}: ${memoryMiB * 1024} kB`);
    files.set(`${node}/meminfo`, memory.join("\n"));
    files.set(`${node}/distance`, cells.map((it) => (it.id === id ? 10 : 21)).join(" "));
    for (const count of ["nr", "free"]) {
      files.set(`${node}/hugepages/hugepages-2048kB/${count}_hugepages`, hugePages);
    }
    for (let core = 0; core < cpus; core++) {
      const cpu = `cpu${cpuCount}`;
      files.set(`${node}/${cpu}/online`, 1).set(`cpu/${cpu}/online`, 1);
      files.set(`cpu/${cpu}/topology/physical_package_id`, id);
      files.set(`cpu/${cpu}/topology/core_id`, core);
      files.set(`cpu/${cpu}/topology/thread_siblings_list`, cpuCount++);
    }
  }
  for (const list of ["online", "possible", "present"]) {
    files.set(`node/${list}`, cells.map((cell) => cell.id).join());
    files.set(`cpu/${list}`, `0-${cpuCount - 1}`);
  }
  return files;
}

/** A real libvirtd with QEMU, on a socket of its own. `cleanUp` ends it and its guests. */
export async function startLibvirtHost(cells: Cell[]) {
  const folder = temporaryFolder();
  for (const [path, content] of sysfsOf(cells)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), `${content}\n`);
  }
  const namespaces = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const host = launch(...asRoot(...namespaces, "bash", script, folder));
  const ended = once(host.child, "close");
  host.child.stdin.on("error", () => {});
  onCleanUp(() => {
    host.child.stdin.end();
    return ended;
  });

  async function tell(command: string, argument = "") {
    host.lines.length = 0;
    host.child.stdin.write(`${command} ${argument}\n`);
    await host.lineMatching(new RegExp(`^done ${command}$`));
  }

  const socket = join(folder, "libvirt-sock");
  /** One argument may hold several commands, joined by semicolons. */
  async function virsh(...args: string[]) {
    const uri = `qemu+unix:///system?socket=${socket}`;
    const env = { LC_ALL: "C", XDG_CACHE_HOME: folder };
    const { code, stdout, stderr } = await run("virsh", ["-q", "-c", uri, ...args], { env });
    if (code === 0) return stdout.trim();
    throw new Error(`virsh ${args[0]?.slice(0, 80)}: ${stderr}${host.lines.slice(-10).join("\n")}`);
  }

  async function start() {
    await tell("start");
    await eventually(() => virsh("domcapabilities"), 60_000);
  }

  let files = 0;
  function saved(xml: string) {
    const file = join(folder, `domain-${++files}.xml`);
    writeFileSync(file, xml);
    return file;
  }

  await start();
  return {
    folder,
    socket,
    virsh,
    tell,
    start,
    kill: () => tell("kill"),
    define: (...domains: string[]) => virsh(domains.map((it) => `define ${saved(it)}`).join(";")),
    create: (domain: string) => virsh("create", saved(domain)),
  };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as { port: number };
  await once(server.close(), "close");
  return port;
}

/** A real sshd on the host, on a loopback port, and a way to forward libvirt's socket through it. */
export async function startSsh(host: Awaited<ReturnType<typeof startLibvirtHost>>) {
  const at = (name: string) => join(host.folder, name);
  for (const key of ["host-key", "key"]) {
    await run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  }
  const port = await freePort();
  const installed = (path: string) => join(sshdRoot() ?? "/", path);
  // From version 9.8 on, sshd comes in parts.
  const parts = Object.entries({ SshdSessionPath: "sshd-session", SshdAuthPath: "sshd-auth" })
    .map(([option, name]) => [option, installed(`usr/lib/openssh/${name}`)] as const)
    .filter(([, path]) => existsSync(path));
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${at("host-key")}`,
    `AuthorizedKeysFile ${at("key.pub")}`,
    ...["PidFile none", "StrictModes no", "UsePAM no", "AuthenticationMethods publickey"],
    ...parts.map((part) => part.join(" ")),
  ];
  writeFileSync(at("sshd_config"), `${config.join("\n")}\n`);
  writeFileSync(at("known"), `[127.0.0.1]:${port} ${readFileSync(at("host-key.pub"))}`);
  await host.tell("sshd", installed("usr/sbin/sshd"));

  const socket = at("forwarded");
  async function forward() {
    const options = [
      ...["IdentitiesOnly=yes", "IdentityAgent=none", "BatchMode=yes", "ConnectionAttempts=20"],
      ...["ExitOnForwardFailure=yes", "StreamLocalBindUnlink=yes"],
      `UserKnownHostsFile=${at("known")}`,
    ].flatMap((option) => ["-o", option]);
    const ssh = launch("ssh", [
      ...["-v", "-N", "-F", "/dev/null", "-p", `${port}`, "-i", at("key"), ...options],
      ...["-L", `${socket}:${host.socket}`, "root@127.0.0.1"],
    ]);
    await ssh.lineMatching(/Entering interactive session/);
    return ssh;
  }
  return { socket, forward };
}
