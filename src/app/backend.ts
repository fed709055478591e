import type { Journal } from "../adapters/journal/journal.ts";
import { openSqliteJournal } from "../adapters/journal/sqlite-journal.ts";
import { lockDataFolder } from "../adapters/sqlite/data-folder.ts";
import { SqliteStore } from "../adapters/store/sqlite-store.ts";
import type { Store } from "../adapters/store/store.ts";
import type { Cleanup } from "../runtime/cleanup.ts";
import type { Settings } from "./settings.ts";

/** Where a server keeps its state. */
export type Backend = Readonly<{ mode: string; store: Store; journal: Journal }>;

export function openBackend({ data }: Settings, cleanup: Cleanup): Backend {
  const folder = lockDataFolder(data);
  cleanup.add(() => folder.release());
  const store = new SqliteStore(folder.storePath);
  cleanup.add(() => store.close());
  const journal = openSqliteJournal(folder.journalPath);
  cleanup.add(() => journal.close());
  return { mode: "embedded", store, journal };
}
