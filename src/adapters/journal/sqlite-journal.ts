import { Kysely, SqliteDialect } from "kysely";
import type { Database } from "../sqlite/database.ts";
import { openDatabase } from "../sqlite/migrate.ts";
import type { Journal } from "./journal.ts";
import { decisionColumns, journalMigrations, type Tables } from "./schema.ts";
import { SqlJournal, type Write } from "./sql-journal.ts";

export function openSqliteJournal(path: string): Journal {
  // In SQLite only a key of the type "integer" is the row's own id.
  const database = openDatabase(path, journalMigrations("integer"));
  const reader = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  return new SqlJournal(reader, writerOn(database));
}

function writerOn(database: Database): Write {
  const insert = `insert into decisions (${decisionColumns}) values (${decisionColumns.map(() => "?")})`;
  return async (epoch, { decisions, openHolds, endedHolds }) =>
    database.transaction(() => {
      if (!database.prepare("select 1 from writer where epoch = ?").get([epoch])) return false;
      // An empty batch asks whether writing works again, which only a write can tell.
      if (decisions.length + openHolds.length + endedHolds.length === 0) {
        database.exec("update writer set epoch = epoch + 1; update writer set epoch = epoch - 1");
      }
      for (const row of decisions) {
        database.prepare(insert).run(decisionColumns.map((column) => row[column]));
      }
      for (const { domain, key, body } of openHolds) {
        database.prepare("insert or replace into holds values (?, ?, ?)").run([domain, key, body]);
      }
      for (const { domain, key } of endedHolds) {
        database.prepare("delete from holds where domain = ? and key = ?").run([domain, key]);
      }
      return true;
    });
}
