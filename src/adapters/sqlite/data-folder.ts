import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { messageOf } from "../../core/problems.ts";

export type DataFolder = Readonly<{ storePath: string; journalPath: string; close(): void }>;

/** Takes the folder for this process. The system drops the lock when the process dies. */
export function lockDataFolder(path: string): DataFolder {
  let lock: Libsql.Database;
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    lock = new Libsql(join(path, "lock"));
    lock.exec("pragma journal_mode = off; begin exclusive");
  } catch (error) {
    const cause = /locked|busy/i.test(messageOf(error))
      ? "another Berth is using it; stop that one, or choose another folder with --data"
      : messageOf(error);
    throw new Error(`cannot use the data folder ${path}: ${cause}`);
  }
  return {
    storePath: join(path, "store.db"),
    journalPath: join(path, "journal.db"),
    close: () => lock.close(),
  };
}
