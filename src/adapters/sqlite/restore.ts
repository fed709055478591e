import { chmodSync, copyFileSync, existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseOrUndefined } from "../../core/json.ts";
import { causeOf, readText, syncToDisk } from "../files.ts";
import {
  type BackupManifest,
  backupManifest,
  type DatabaseName,
  databaseNames,
  fingerprintOf,
  manifestName,
} from "./backup-manifest.ts";
import { lockDataFolder } from "./data-folder.ts";
import { newerFormat } from "./migrate.ts";

type Formats = Readonly<Record<DatabaseName, number>>;

/** Makes a data folder from a backup. Nothing is written before all of the backup has been checked. */
export async function restore(from: string, data: string, known: Formats): Promise<BackupManifest> {
  try {
    const manifest = await verify(from, known);
    const folder = lockDataFolder(data);
    try {
      copyIn(from, data, manifest);
    } finally {
      folder.close();
    }
    return manifest;
  } catch (error) {
    throw new Error(`cannot restore ${from}: ${causeOf(error)}`);
  }
}

async function verify(from: string, known: Formats): Promise<BackupManifest> {
  if (!readdirSync(from).includes(manifestName)) {
    throw new Error(`it has no ${manifestName}, so it is no backup, or one that was cut short`);
  }
  const text = readText(join(from, manifestName));
  const manifest = backupManifest.safeParse(parseOrUndefined(text)).data;
  if (!manifest) throw new Error(`${manifestName} is damaged, or from a newer Berth`);
  for (const { name, format, sha256 } of manifest.databases) {
    if (format > known[name]) throw newerFormat(name, format, known[name]);
    if (!existsSync(join(from, name))) throw new Error(`${name} is missing`);
    if ((await fingerprintOf(join(from, name))).sha256 !== sha256) {
      throw new Error(`${name} is damaged, or has been in use: its checksum differs`);
    }
  }
  return manifest;
}

function copyIn(from: string, data: string, { databases }: BackupManifest): void {
  // A log without its database would be replayed into the restored one.
  const inTheWay = databaseNames
    .flatMap((name) => [name, `${name}-wal`])
    .find((name) => existsSync(join(data, name)));
  if (inTheWay) {
    throw new Error(
      `${data} holds a ${inTheWay}; move that folder away, or name another with --data`,
    );
  }
  const draftOf = (name: string) => join(data, `${name}.restoring`);
  try {
    for (const { name } of databases) {
      copyFileSync(join(from, name), draftOf(name));
      chmodSync(draftOf(name), 0o600);
      syncToDisk(draftOf(name));
    }
    for (const { name } of databases) renameSync(draftOf(name), join(data, name));
    syncToDisk(data);
  } finally {
    for (const { name } of databases) rmSync(draftOf(name), { force: true });
  }
}
