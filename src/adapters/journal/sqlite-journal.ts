import { Kysely, SqliteDialect } from "kysely";
import { openDatabase } from "../sqlite/migrate.ts";
import type { Journal } from "./journal.ts";
import { journalMigrations } from "./schema.ts";
import { SqlJournal, type Tables } from "./sql-journal.ts";

export function openSqliteJournal(path: string): Journal {
  // In SQLite only a key of the type "integer" is the row's own id.
  const database = openDatabase(path, journalMigrations("integer"));
  return new SqlJournal(new Kysely<Tables>({ dialect: new SqliteDialect({ database }) }));
}
