import { z } from "zod";
import { Database } from "./database.ts";

const schemaRow = z.object({ type: z.string(), name: z.string(), sql: z.string() });

/**
 * Reads a database that another process may be writing, and never holds that one up. SQLite's own
 * `vacuum into` picks its moment itself, so it could not show two databases at the same one.
 */
export class Snapshot {
  readonly #copy: Database;

  constructor(sourcePath: string, copyPath: string) {
    this.#copy = new Database(copyPath);
    this.#copy.exec("pragma journal_mode = off");
    this.#copy.prepare("attach ? as source").run([sourcePath]);
  }

  /** Changes with each commit to the source, but not while a moment is held. */
  get revision(): number {
    return this.#number("data_version");
  }

  get format(): number {
    return this.#number("user_version");
  }

  /** From now on it sees the source as it is at this moment. */
  hold(): void {
    this.#copy.exec("begin");
    this.#copy.prepare("select count(*) from source.sqlite_master").all([]);
  }

  letGo(): void {
    this.#copy.exec("rollback");
  }

  /** Writes the moment that it holds into the copy, and lets go. */
  save(): void {
    const copy = this.#copy;
    const listing = "select type, name, sql from source.sqlite_master where sql not null";
    const objects = z.array(schemaRow).parse(copy.prepare(listing).all([]));
    for (const { sql } of objects) copy.exec(sql);
    for (const { name } of objects.filter(({ type }) => type === "table")) {
      copy.exec(`insert into main."${name}" select * from source."${name}"`);
    }
    copy.exec(`pragma main.user_version = ${this.format}`);
    copy.exec("commit");
    // The source's log has grown meanwhile. Left to the server, folding it in would stall placement.
    copy.checkpoint("source", "passive");
  }

  close(): void {
    this.#copy.abandonTransaction();
    this.#copy.exec("detach source");
    this.#copy.close();
  }

  #number(pragma: string): number {
    const [row] = this.#copy.prepare(`pragma source.${pragma}`).all([]);
    return z.int().parse(z.record(z.string(), z.unknown()).parse(row)[pragma]);
  }
}
