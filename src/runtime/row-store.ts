import { EventEmitter } from "node:events";
import type { OpenStackRows } from "../adapters/openstack/tables.ts";
import type { SeriesRow } from "../adapters/prometheus/sample-grid.ts";

/** The type of a row, by table. */
export type Rows = OpenStackRows & { prometheus: SeriesRow };
export type Table = keyof Rows;

export const anyTable = Symbol("any table");

/** What one sync of one Datasource gave. It never changes, so it may key a cache. */
export type RowSet<T extends Table = Table> = Readonly<{
  table: T;
  datasource: string;
  domain: string | undefined;
  syncedAt: number;
  /** The time that the rows tell of: for a metric, that of its newest sample. */
  asOf: number;
  maxAgeMs: number;
  metric?: Readonly<{ alias: string; type: string | undefined }> | undefined;
  rows: readonly Rows[T][];
}>;

/**
 * The last good rows of each Datasource, in the memory of the leader.
 *
 *     const reindex = () => index(store.in("openstack_flavors_v2").flatMap((set) => set.rows));
 *     store.follow("openstack_flavors_v2", reindex, signal);
 */
export class RowStore {
  readonly #sets = new Map<string, RowSet>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  of(datasource: string): RowSet | undefined {
    return this.#sets.get(datasource);
  }

  all(): RowSet[] {
    return [...this.#sets.values()];
  }

  /** One set for each Datasource that fills the table, the freshest first. */
  in<T extends Table>(table: T): RowSet<T>[] {
    const isOfTable = (set: RowSet): set is RowSet<T> => set.table === table;
    return this.all()
      .filter(isOfTable)
      .sort((a, b) => b.syncedAt - a.syncedAt);
  }

  /** Calls now, and whenever a set of the table comes, is replaced or goes. */
  follow(table: Table | typeof anyTable, onChange: () => void, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.#changes.on(table, onChange);
    signal.addEventListener("abort", () => this.#changes.off(table, onChange), { once: true });
    onChange();
  }

  put<T extends Table>(set: RowSet<T>): void {
    if (this.of(set.datasource)?.table !== set.table) this.drop(set.datasource);
    this.#sets.set(set.datasource, set);
    this.#announce(set);
  }

  drop(datasource: string): void {
    const set = this.of(datasource);
    this.#sets.delete(datasource);
    if (set) this.#announce(set);
  }

  #announce({ table }: RowSet): void {
    this.#changes.emit(table);
    this.#changes.emit(anyTable);
  }
}
