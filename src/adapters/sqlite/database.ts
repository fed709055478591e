import { existsSync, writeFileSync } from "node:fs";
import Libsql from "libsql";
import { isObject } from "../../core/json.ts";

/** In place of a path: nothing is kept. */
export const inMemory = ":memory:";

/** A database may hold Secrets. SQLite gives its logs the same mode. */
export function createPrivately(path: string): void {
  if (path !== inMemory && !existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
}

/** A full or failing disk, as opposed to a fault in a statement. */
export function isDiskFault(error: unknown): boolean {
  return isObject(error) && /^SQLITE_(FULL|IOERR|READONLY)/.test(String(error.code));
}

type Statement = Readonly<{
  reader: boolean;
  all(parameters: readonly unknown[]): unknown[];
  /** The first row, with a stray `_metadata` key. Much quicker than `all`. */
  get(parameters: readonly unknown[]): unknown;
  run(parameters: readonly unknown[]): { changes: number; lastInsertRowid: number | bigint };
  iterate(parameters: readonly unknown[]): IterableIterator<unknown>;
}>;

/** libsql aborts the whole process over a value that it cannot bind, so none reaches it. */
function bindable(parameters: readonly unknown[]): unknown[] {
  return parameters.map((value) => {
    if (typeof value === "boolean") return Number(value);
    if (value === undefined || value === null) return null;
    if (typeof value === "string" || typeof value === "number") return value;
    throw new TypeError(`cannot store a ${typeof value} in SQLite`);
  });
}

/** One SQLite file in WAL mode. A commit survives the death of the process. */
export class Database {
  readonly path: string;
  readonly #connection: Libsql.Database;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string) {
    this.path = path;
    createPrivately(path);
    this.#connection = new Libsql(path);
    this.exec("pragma busy_timeout = 2000");
  }

  /** Apart from the constructor, so that a file of a newer format is refused untouched. */
  startWriting(): void {
    this.exec("pragma journal_mode = wal; pragma synchronous = normal");
    // Every placement waits while a checkpoint runs, so each is kept short.
    this.exec("pragma wal_autocheckpoint = 1000");
    this.exec(`pragma cache_size = -${16 * 1024}`);
    this.exec(`pragma journal_size_limit = ${64 * 2 ** 20}`);
  }

  exec(sql: string): void {
    this.#assertOpen();
    this.#connection.exec(sql);
  }

  prepare(sql: string): Statement {
    this.#assertOpen();
    const known = this.#statements.get(sql);
    if (known) return known;
    const native = this.#connection.prepare(sql);
    const statement: Statement = {
      reader: native.reader,
      all: (parameters) => native.all(bindable(parameters)),
      get: (parameters) => native.get(bindable(parameters)),
      run: (parameters) => native.run(bindable(parameters)),
      iterate: (parameters) => native.iterate(bindable(parameters)),
    };
    if (this.#statements.size >= 500) this.#statements.clear();
    this.#statements.set(sql, statement);
    return statement;
  }

  transaction<T>(work: () => T): T {
    this.prepare("begin immediate").run([]);
    try {
      const result = work();
      this.prepare("commit").run([]);
      return result;
    } catch (error) {
      this.abandonTransaction();
      throw error;
    }
  }

  abandonTransaction(): void {
    if (this.#connection.inTransaction) this.exec("rollback");
  }

  /** Folds a log into its database, if the disk has room. Otherwise the log stays, and is read. */
  checkpoint(schema: string, mode: "passive" | "truncate"): void {
    try {
      this.exec(`pragma ${schema}.wal_checkpoint(${mode})`);
    } catch (error) {
      if (!isDiskFault(error)) throw error;
    }
  }

  close(): void {
    if (!this.#connection.open) return;
    // Statements outlive `close` until they are collected, and would keep the log from being folded in.
    this.checkpoint("main", "truncate");
    this.#statements.clear();
    this.#connection.close();
  }

  #assertOpen(): void {
    if (!this.#connection.open) throw new Error(`${this.path} is closed`);
  }
}
