import { rmSync } from "node:fs";
import { z } from "zod";
import { messageOf } from "../../core/problems.ts";
import { createPrivately, Database } from "./database.ts";

export function newerFormat(what: string, found: number, known: number): Error {
  return new Error(
    `${what} has format ${found}, and this Berth knows formats up to ${known}; ` +
      "it was left untouched, so run the version that wrote it",
  );
}

/**
 * Opens a database and brings it to the current format. Migration n leads to format n + 1,
 * and a file that holds data is copied first.
 */
export function openDatabase(path: string, migrations: readonly string[]): Database {
  const database = new Database(path);
  const format = formatOf(database);
  if (format > migrations.length) throw newerFormat(path, format, migrations.length);
  database.startWriting();
  if (format === migrations.length) return database;

  if (format > 0) {
    const backup = `${path}.format-${format}.backup`;
    rmSync(backup, { force: true });
    createPrivately(backup);
    database.prepare("vacuum into ?").run([backup]);
  }
  database.transaction(() => {
    for (const migration of migrations.slice(format)) database.exec(migration);
    database.exec(`pragma user_version = ${migrations.length}`);
  });
  return database;
}

function formatOf(database: Database): number {
  try {
    const [row] = database.prepare("pragma user_version").all([]);
    return z.object({ user_version: z.int() }).parse(row).user_version;
  } catch (error) {
    throw new Error(`cannot read ${database.path}: ${messageOf(error)}`);
  }
}
