import { randomInt } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { eventually, root, run } from "../../support/berth.ts";

/** Each conda-forge package, with the programs that the lab takes from it. */
const packages = {
  etcd: ["etcd"],
  "kubernetes-server=1.34": ["kube-apiserver", "kube-scheduler", "kube-controller-manager"],
  "kubernetes-client=1.34": ["kubectl"],
  "kubernetes-helm": ["helm"],
  openssl: ["openssl"],
  postgresql: ["initdb", "postgres", "psql"],
} as const;

type Programs = Record<(typeof packages)[keyof typeof packages][number], string>;

export const labFolder = resolve(root, process.env.BERTH_LAB_DIR || ".lab");

const paths = Object.fromEntries(
  Object.values(packages)
    .flat()
    .map((name) => [name, join(labFolder, "bin", name)]),
) as Programs;

/** Holds the installer's process id, and outlives an installation that was cut short. */
const lock = join(labFolder, "installing");

let installed: Promise<void> | undefined;

/** The path of each program. What is missing is installed first. */
export async function programs() {
  installed ??= install();
  await installed;
  return paths;
}

async function install() {
  const isComplete = () => !existsSync(lock) && Object.values(paths).every(existsSync);
  if (isComplete()) return;
  // An empty history makes it an environment, which micromamba adds to and never replaces.
  mkdirSync(join(labFolder, "conda-meta"), { recursive: true });
  appendFileSync(join(labFolder, "conda-meta/history"), "");
  await eventually(() => isComplete() || takeLock(), 900_000);
  if (isComplete()) return;
  await micromamba("install", labFolder, Object.keys(packages)).catch((error) => {
    writeFileSync(lock, "failed");
    throw error;
  });
  rmSync(lock, { force: true });
}

export async function micromamba(verb: "create" | "install", prefix: string, wanted: string[]) {
  const from = ["--override-channels", "--channel", "conda-forge"];
  try {
    await outputOf("micromamba", [verb, "--yes", "--prefix", prefix, ...from, ...wanted]);
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    throw new Error(
      "The lab installs its programs with micromamba, which is not on the PATH. Get it as " +
        "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html " +
        `describes, or set BERTH_LAB_DIR to an environment with ${wanted.join(" ")}.`,
    );
  }
}

/** Throws for as long as a live process has it. */
function takeLock() {
  const holder = existsSync(lock) && readFileSync(lock, "utf8");
  writeFileSync(lock, `${process.pid}`, { flag: holder && !isAlive(Number(holder)) ? "w" : "wx" });
  return true;
}

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

/** What a program that has to succeed prints. */
export async function outputOf(file: string, args: string[], options = {}) {
  const { code, stdout, stderr } = await run(file, args, options);
  if (code !== 0) throw new Error(`${file} ${args.join(" ")} ended with ${code}:\n${stderr}`);
  return stdout;
}

// Below the ports that Linux hands out by itself, and apart for each worker: a program may take
// many seconds to bind its port, and any other socket could get it meanwhile.
const portsEach = 1000;
const firstPort = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 12) * portsEach;
let portsTried = randomInt(portsEach);

/** Free loopback ports, for programs that cannot pick their own. */
export async function freePorts(count: number) {
  const ports: number[] = [];
  for (let tries = 0; ports.length < count; tries++) {
    if (tries === portsEach) throw new Error(`too few ports from ${firstPort} on are free`);
    const port = firstPort + (portsTried++ % portsEach);
    const server = createServer().listen(port, "127.0.0.1");
    if (!(await once(server, "listening").catch(() => false))) continue;
    await once(server.close(), "close");
    ports.push(port);
  }
  return ports;
}
