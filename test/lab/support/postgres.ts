import { execFile, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { eventually, onCleanUp, temporaryFolder } from "../../support/berth.ts";
import { freePorts, labFolder, micromamba, outputOf, programs } from "./programs.ts";

/** PostgreSQL refuses to run as root, so root runs it as nobody. */
const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

/** That user cannot enter a lab in root's home, and a copy would still look for its files there. */
async function reachablePrograms(folder: string) {
  if (!spawnSync(join(labFolder, "bin/postgres"), ["--version"], { ...nobody }).error) {
    return join(labFolder, "bin");
  }
  await micromamba("create", join(folder, "programs"), ["postgresql"]);
  return join(folder, "programs/bin");
}

/** A real PostgreSQL on a free loopback port, which asks for a password. `cleanUp` ends it. */
export async function startPostgres() {
  const { psql } = await programs();
  const folder = temporaryFolder();
  if (nobody) chownSync(folder, nobody.uid, nobody.gid);
  const bin = await reachablePrograms(folder);
  const [data, passwordFile, password] = [join(folder, "data"), join(folder, "pw"), randomUUID()];
  writeFileSync(passwordFile, password);
  if (nobody) chownSync(passwordFile, nobody.uid, nobody.gid);
  const options = { ...nobody, cwd: folder, env: { LC_ALL: "C", PATH: process.env.PATH } };
  const access = ["--username=berth", `--pwfile=${passwordFile}`, "--auth=scram-sha-256"];
  const setUp = ["-D", data, "--encoding=UTF8", "--no-sync", ...access];
  await promisify(execFile)(join(bin, "initdb"), setUp, options);

  const [port] = await freePorts(1);
  const urlOf = (database: string) => `postgres://berth:${password}@127.0.0.1:${port}/${database}`;
  /** The rows of a statement, as text. */
  const sql = async (url: string, statement: string) =>
    (await outputOf(psql, ["-XAtq", "-d", url, "-c", statement])).trim();

  async function start() {
    const args = ["-D", data, "-h", "127.0.0.1", "-p", `${port}`, "-k", ""];
    const child = spawn(join(bin, "postgres"), args, options);
    const exited = once(child, "close");
    let log = "";
    child.stderr.on("data", (chunk) => {
      log += chunk;
    });
    await eventually(() => log.includes("ready to accept") || child.exitCode !== null).catch(() =>
      child.kill("SIGQUIT"),
    );
    if (!log.includes("ready to accept")) throw new Error(`PostgreSQL did not start:\n${log}`);
    return async (signal: NodeJS.Signals) => {
      child.kill(signal);
      await exited;
    };
  }
  let stop = await start();
  // SIGKILL would leave its children and its shared memory behind.
  onCleanUp(() => stop("SIGQUIT"));

  let databases = 0;
  return {
    ...{ port, password, sql },
    /** The URL of a new, empty database. */
    async createDatabase() {
      const name = `journal_${++databases}`;
      await sql(urlOf("postgres"), `create database ${name}`);
      return urlOf(name);
    },
    /** Ends it as a crash would, and waits until it has recovered. */
    async restart(whileDown = () => {}) {
      await stop("SIGQUIT");
      await whileDown();
      stop = await start();
    },
  };
}
