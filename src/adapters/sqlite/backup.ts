import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { causeOf, syncToDisk } from "../files.ts";
import {
  type BackupManifest,
  type DatabaseName,
  databaseNames,
  fingerprintOf,
  manifestName,
} from "./backup-manifest.ts";
import { inMemory } from "./database.ts";
import { Snapshot } from "./snapshot.ts";

/** Copies a data folder, in use or not, into a new or empty folder. A failure leaves no part of it. */
export async function backUp(data: string, to: string, version: string): Promise<BackupManifest> {
  let madeFolder: string | undefined;
  let files: string[] = [];
  try {
    const names = databaseNames.filter((name) => readdirSync(data).includes(name));
    if (names.length === 0) throw new Error("it holds no database; name the server's with --data");
    if (existsSync(to) && readdirSync(to).length > 0) {
      throw new Error("that folder is not empty, and a backup overwrites nothing");
    }
    madeFolder = mkdirSync(to, { recursive: true, mode: 0o700 });
    // Of two backups into one folder, only one gets past this.
    for (const name of names) writeFileSync(join(to, name), "", { flag: "wx", mode: 0o600 });
    files = [...names, manifestName].map((name) => join(to, name));

    const { takenAt, copies } = copyAtOneMoment(data, to, names);
    const databases = await Promise.all(
      copies.map(async (copy) => ({ ...copy, ...(await fingerprintOf(join(to, copy.name))) })),
    );
    const manifest = { takenAt, version, databases };
    writeFileSync(join(to, manifestName), `${JSON.stringify(manifest, null, 2)}\n`, {
      mode: 0o600,
    });
    for (const path of [...files, to]) syncToDisk(path);
    return manifest;
  } catch (error) {
    for (const file of files) rmSync(file, { force: true });
    if (madeFolder && files.length > 0) rmSync(to, { recursive: true });
    throw new Error(`cannot back up ${data} to ${to}: ${causeOf(error)}`);
  }
}

/**
 * A plan is in the journal and its status in the store, so both are taken as they were at one
 * moment: the copy is then a state that a crash could have left, and every feature recovers from.
 */
function copyAtOneMoment(data: string, to: string, names: readonly DatabaseName[]) {
  const opened: Snapshot[] = [];
  const open = (name: string, copyPath: string) => {
    const snapshot = new Snapshot(join(data, name), copyPath);
    opened.push(snapshot);
    return snapshot;
  };
  try {
    const parts = names.map((name) => ({ name, snapshot: open(name, join(to, name)) }));
    const earlier = names.slice(0, -1).map((name) => open(name, inMemory));
    const revisions = () => earlier.map((it) => it.revision).join();
    // A try takes microseconds, so even a server that does nothing but commit leaves gaps enough.
    for (;;) {
      const before = revisions();
      for (const { snapshot } of parts) snapshot.hold();
      if (revisions() === before) break;
      for (const { snapshot } of parts) snapshot.letGo();
    }
    const takenAt = new Date().toISOString();
    const copies = parts.map(({ name, snapshot }) => ({ name, format: snapshot.format }));
    for (const { snapshot } of parts.toReversed()) snapshot.save();
    return { takenAt, copies };
  } finally {
    for (const snapshot of opened) snapshot.close();
  }
}
