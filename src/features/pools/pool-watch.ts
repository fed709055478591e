import { OpenStack } from "../../adapters/openstack/client.ts";
import type { Cloud } from "../../adapters/openstack/cloud.ts";
import { NoEndpoint } from "../../adapters/openstack/keystone.ts";
import { type OpenStackRows, readTable } from "../../adapters/openstack/tables.ts";
import type { Pool } from "../../core/domains/storage/pool.ts";
import type { PoolBook, Sighting } from "../../core/domains/storage/pool-book.ts";
import { messageOf } from "../../core/problems.ts";
import type { Log } from "../../runtime/log.ts";
import type { MirrorStatus } from "../../runtime/mirror.ts";
import type { RowStore } from "../../runtime/row-store.ts";
import { repeat } from "../../runtime/timing.ts";

export type PoolTable = "openstack_cinder_storage_pools" | "openstack_manila_storage_pools";

/** Where one service's pools are listed, and how a row is read. */
export type PoolSource<T extends PoolTable> = Readonly<{
  title: string;
  table: T;
  poolOf(row: OpenStackRows[T]): Pool;
}>;

type Parts = Readonly<{
  book: PoolBook;
  rows: RowStore;
  cloud: Cloud | undefined;
  pollMs: number;
  log: Log;
}>;

type Listing<T extends PoolTable> = Readonly<{
  rows: readonly OpenStackRows[T][];
  syncedAt: number;
}>;

/** Backends report once a minute, so figures older than this are older than the caller's. */
const trustedMs = 120_000;

/** Feeds one service's pools to the ledger: from its Datasources, or else from `--cloud`. */
export class PoolWatch<T extends PoolTable> {
  readonly #source: PoolSource<T>;
  readonly #parts: Parts;
  #ownListing: Listing<T> | undefined;
  #problem: string | undefined;

  constructor(source: PoolSource<T>, parts: Parts) {
    this.#source = source;
    this.#parts = parts;
  }

  /** Nothing on a site without this service. */
  get status(): MirrorStatus | undefined {
    const listings = this.#listings();
    const [freshest] = listings;
    if (!freshest && !this.#problem) return undefined;
    return {
      kind: this.#source.title,
      synced: freshest !== undefined,
      objects: new Set(listings.flatMap(({ rows }) => rows.map(({ name }) => name))).size,
      lastChange: freshest && new Date(freshest.syncedAt).toISOString(),
      problem: this.#problem,
    };
  }

  /** Why Berth must not refuse all these pools: the caller has fresher figures, and found room. */
  doubtAbout(offered: readonly string[]): string | undefined {
    const now = Date.now();
    const ageMs = offered.reduce(
      (oldest, name) => Math.max(oldest, now - (this.#parts.book.fetchedAt(name) ?? now)),
      0,
    );
    if (ageMs <= trustedMs) return undefined;
    return `no pool has room, but by figures that are ${Math.round(ageMs / 1000)} s old`;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { book, rows, cloud, pollMs } = this.#parts;
    const client = cloud && new OpenStack(cloud);
    rows.follow(this.#source.table, () => this.#update(), signal);
    await Promise.all([
      repeat(1000, signal, () => book.advance(Date.now())),
      client && repeat(pollMs, signal, () => this.#poll(client, signal)),
    ]);
    client?.close();
    this.#ownListing = undefined;
    this.#problem = undefined;
    book.update(new Map(), Date.now());
  }

  /** The freshest first. */
  #listings(): readonly Listing<T>[] {
    const sets = this.#parts.rows.in(this.#source.table);
    return sets.length > 0 || !this.#ownListing ? sets : [this.#ownListing];
  }

  #update(): void {
    const sightings = new Map<string, Sighting>();
    for (const { rows, syncedAt } of this.#listings().toReversed()) {
      for (const row of rows) {
        sightings.set(row.name, { pool: this.#source.poolOf(row), fetchedAt: syncedAt });
      }
    }
    this.#parts.book.update(sightings, Date.now());
  }

  async #poll(cloud: OpenStack, signal: AbortSignal): Promise<void> {
    const { table, title } = this.#source;
    const before = this.#problem;
    if (this.#parts.rows.in(table).length > 0) {
      this.#ownListing = undefined;
      this.#problem = undefined;
      return;
    }
    try {
      const syncedAt = Date.now();
      const rows = await readTable(table, { cloud, deletedWithinMs: 0, signal });
      this.#ownListing = { rows, syncedAt };
      this.#problem = undefined;
      if (!signal.aborted) this.#update();
    } catch (error) {
      if (signal.aborted || (error instanceof NoEndpoint && !this.#ownListing)) return;
      this.#problem = messageOf(error);
      if (!before) this.#parts.log.warn({ cause: this.#problem }, `cannot list ${title}`);
    }
  }
}
