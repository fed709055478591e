import {
  type DatabaseConnection,
  type Dialect,
  DummyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
} from "kysely";
import pg from "pg";
import { z } from "zod";
import { messageOf } from "../../core/problems.ts";
import { newerFormat } from "../sqlite/migrate.ts";
import type { Journal } from "./journal.ts";
import { readPostgresUrl } from "./postgres-url.ts";
import { journalMigrations, type Tables } from "./schema.ts";
import { SqlJournal, type Write } from "./sql-journal.ts";

/** Connects when it is first used. */
export function openPostgresJournal(url: string): Journal {
  return new PostgresJournal(new Postgres(url));
}

class PostgresJournal extends SqlJournal {
  readonly #postgres: Postgres;

  constructor(postgres: Postgres) {
    super(new Kysely<Tables>({ dialect: dialectOn(postgres) }), writerOn(postgres));
    this.#postgres = postgres;
  }

  override async takeOver(): Promise<void> {
    await this.#postgres.migrate();
    await super.takeOver();
  }

  override close(): Promise<void> {
    return this.#postgres.close();
  }
}

/**
 * One statement that commits by itself, so a leader that freezes holds no lock. The shared lock
 * makes a takeover wait for it, and makes it see the new epoch if the takeover came first.
 * Rows travel as JSON, which V8 escapes far more cheaply than the driver does an array.
 */
const commit = `
  with fence as (select epoch from writer where epoch = $1 for share),
  decided as (
    insert into decisions
    select given.* from fence, json_populate_recordset(null::decisions, $2) given),
  opened as (
    insert into holds
    select given.* from fence, json_populate_recordset(null::holds, $3) given
    on conflict (domain, key) do update set body = excluded.body),
  ended as (
    delete from holds using fence, json_populate_recordset(null::holds, $4) given
    where holds.domain = given.domain and holds.key = given.key)
  select epoch from fence`;

function writerOn(postgres: Postgres): Write {
  return async (epoch, { decisions, openHolds, endedHolds }) => {
    const rows = [decisions, openHolds, endedHolds].map((it) => JSON.stringify(it));
    const statement = { name: "commit", text: commit, values: [epoch, ...rows] };
    return (await postgres.query("commits", statement)).length > 0;
  };
}

/** Kysely runs single statements here, so each borrows a connection for itself. */
function dialectOn(postgres: Postgres): Dialect {
  const connection: DatabaseConnection = {
    executeQuery: async ({ sql, parameters }) => ({
      rows: await postgres.query("others", { text: sql, values: [...parameters] }),
    }),
    async *streamQuery(query) {
      yield await this.executeQuery(query);
    },
  };
  return {
    createDriver: () =>
      Object.assign(new DummyDriver(), { acquireConnection: async () => connection }),
    createAdapter: () => new PostgresAdapter(),
    createQueryCompiler: () => new PostgresQueryCompiler(),
    createIntrospector: (db) => new PostgresIntrospector(db),
  };
}

const migrations = journalMigrations("bigint");

/**
 * Sent as one message, which is one transaction that needs nothing more from its sender.
 * Of two replicas, the second waits for the lock and then finds nothing left to do.
 */
const migration = `
  set transaction isolation level read committed;
  select pg_advisory_xact_lock(hashtext('berth journal format'));
  create table if not exists journal_format (version integer primary key);
  ${migrations
    .map(
      (statements, from) => `do $migration$ begin
        if not exists (select from journal_format where version > ${from}) then
          ${statements}
          insert into journal_format values (${from + 1});
        end if;
      end $migration$;`,
    )
    .join("\n")}`;

const poolOptions: pg.PoolConfig = {
  application_name: "berth",
  connectionTimeoutMillis: 5000,
  // The server gives up first, so a write that was given up on does not land after its retry.
  statement_timeout: 4000,
  query_timeout: 5000,
  idleTimeoutMillis: 60_000,
  allowExitOnIdle: true,
  types: {
    // Positions and times stay far below 2^53.
    getTypeParser: (id, format) =>
      id === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(id, format),
  },
};

const formatRows = z.tuple([z.object({ format: z.int() })]);
const undefinedTable = z.object({ code: z.literal("42P01") });

/** The connections to one database, and what is known of its format. */
class Postgres {
  readonly #address: ReturnType<typeof readPostgresUrl>;
  /** Commits have a connection of their own, so that slow searches never delay a placement. */
  readonly #pools: Readonly<Record<"commits" | "others", pg.Pool>>;
  #format = 0;
  #closed: Promise<unknown> | undefined;

  constructor(url: string) {
    this.#address = readPostgresUrl(url);
    // The pool drops an idle connection that breaks, and the next statement opens another.
    const pool = (max: number) =>
      new pg.Pool({ ...poolOptions, connectionString: url, max }).on("error", () => {});
    this.#pools = { commits: pool(1), others: pool(4) };
  }

  /** Until some replica has made the tables, every statement finds nothing. */
  async query<Row>(pool: "commits" | "others", statement: pg.QueryConfig): Promise<Row[]> {
    if (this.#format === 0 && (await this.#readFormat()) === 0) return [];
    return (await this.#pools[pool].query(statement).catch(this.#fail)).rows;
  }

  /** Looks each time, since a newer Berth may have led meanwhile. */
  async migrate(): Promise<void> {
    if ((await this.#readFormat()) === migrations.length) return;
    await this.#pools.others.query(migration).catch(this.#fail);
    await this.#readFormat();
  }

  async close(): Promise<void> {
    this.#closed ??= Promise.all(Object.values(this.#pools).map((pool) => pool.end()));
    await this.#closed;
  }

  async #readFormat(): Promise<number> {
    const format = await this.#pools.others
      .query("select coalesce(max(version), 0) as format from journal_format")
      .then(({ rows }) => formatRows.parse(rows)[0].format)
      .catch((error: unknown) => (undefinedTable.safeParse(error).success ? 0 : this.#fail(error)));
    if (format > migrations.length)
      throw newerFormat(this.#address.name, format, migrations.length);
    this.#format = format;
    return format;
  }

  /** With no `cause`: the driver's errors can carry the connection's settings. */
  readonly #fail = (error: unknown): never => {
    const first = error instanceof AggregateError ? error.errors[0] : error;
    throw new Error(`${this.#address.name}: ${this.#address.redact(messageOf(first))}`);
  };
}
