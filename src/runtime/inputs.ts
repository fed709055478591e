import type { SeriesRow } from "../adapters/prometheus/sample-grid.ts";
import type { ExtractorName, Features } from "../core/knowledge/features.ts";
import type { KnowledgeBase } from "../core/knowledge/knowledge-base.ts";
import type { Freshness } from "../core/knowledge/known.ts";
import { describeTable, type OpenStackTable } from "../core/resources/datasource.ts";
import type { KnowledgeSpec } from "../core/resources/knowledge.ts";
import { compareText } from "../core/text.ts";
import type { RowSet, RowStore, Rows, Table } from "./row-store.ts";

/** An extractor or a KPI lacks an input. That is no fault: it runs again when the input comes. */
export class Lacking extends Error {}

export type Stock = Readonly<{ rows: RowStore; extracted: KnowledgeBase }>;

type Metric = RowSet<"prometheus">;

/**
 * What one extraction, or one KPI, reads. It remembers each choice that it made, and so knows when
 * the result is out of date and how long it may be used.
 */
export class Inputs {
  readonly spec: KnowledgeSpec;
  /** That of the required input which goes stale first. */
  freshness: Freshness | undefined;
  /** The alias of the last metric that was read. */
  metric: string | undefined;
  /** When it first read the clock, if it did. */
  clockReadAt: number | undefined;
  readonly #stock: Stock;
  readonly #listed: readonly string[];
  readonly #checks: (() => boolean)[] = [];

  constructor(spec: KnowledgeSpec, stock: Stock) {
    this.spec = spec;
    this.#stock = stock;
    this.#listed = (spec.dependencies?.datasources ?? []).flatMap((it) => it.name ?? []);
  }

  /** Whether every read would give the same again. */
  get areUnchanged(): boolean {
    return this.#checks.every((isSame) => isSame());
  }

  now(): number {
    this.clockReadAt ??= Date.now();
    return this.clockReadAt;
  }

  rows<T extends OpenStackTable>(table: T): readonly Rows[T][] {
    return this.#require(table, `of ${describeTable(table)}`, () => true).rows;
  }

  /** For what only adds detail: it may be absent, and of any age. */
  optionalRows<T extends OpenStackTable>(table: T): readonly Rows[T][] {
    return this.track(() => this.#choose(table, () => true))?.rows ?? [];
  }

  series(alias: string): readonly SeriesRow[] {
    return this.#metric(`with the alias ${alias}`, (set) => set.metric?.alias === alias).rows;
  }

  optionalSeries(alias: string): readonly SeriesRow[] {
    const matches = (set: Metric) => set.metric?.alias === alias;
    return this.track(() => this.#choose("prometheus", matches))?.rows ?? [];
  }

  seriesOfType(type: string): readonly SeriesRow[] {
    return this.#metric(`of the type ${type}`, (set) => set.metric?.type === type).rows;
  }

  /** The metric of the first Prometheus Datasource that the Knowledge lists. */
  listedMetric(): Metric {
    return this.#metric("of Prometheus", (set) => this.#listed.includes(set.datasource));
  }

  features<E extends ExtractorName>(extractor: E, name: string): readonly Features[E][] {
    const known = this.#known(extractor, name);
    if (!known) throw new Lacking(`it lacks the features of a Knowledge ${name} (${extractor})`);
    this.#limit(known);
    return known.features;
  }

  optionalFeatures<E extends ExtractorName>(extractor: E, name: string): readonly Features[E][] {
    return this.#known(extractor, name)?.features ?? [];
  }

  #known<E extends ExtractorName>(extractor: E, usualName: string) {
    const { extracted } = this.#stock;
    const listed = (this.spec.dependencies?.knowledges ?? []).flatMap((it) => it.name ?? []);
    return this.track(() => {
      const name = listed.find((it) => extracted.entry(it)?.extractor === extractor) ?? usualName;
      return extracted.find({ extractor, name });
    });
  }

  #metric(what: string, matches: (set: Metric) => boolean): Metric {
    const set = this.#require("prometheus", what, matches);
    if (set.rows.length === 0) throw new Lacking(`the Datasource ${set.datasource} has no samples`);
    this.metric = set.metric?.alias;
    return set;
  }

  #require<T extends Table>(table: T, what: string, matches: (set: RowSet<T>) => boolean) {
    const set = this.track(() => this.#choose(table, matches));
    if (!set) {
      const absent = this.track(() => this.#absent().join(", "));
      const cause = absent ? `; nothing has come from ${absent}` : "";
      throw new Lacking(`it lacks the rows of a Datasource ${what}${cause}`);
    }
    const { asOf, maxAgeMs, datasource } = set;
    this.#limit({ asOf, staleAt: asOf + maxAgeMs, limitedBy: `the Datasource ${datasource}` });
    return set;
  }

  /** A listed one. Another stands in only when no listed one can still turn out to be it. */
  #choose<T extends Table>(table: T, matches: (set: RowSet<T>) => boolean): RowSet<T> | undefined {
    const sets = this.#stock.rows.in(table).filter(matches);
    const [listed] = this.#listed.flatMap((name) => sets.filter((it) => it.datasource === name));
    if (listed || this.#absent().length > 0) return listed;
    sets.sort((a, b) => compareText(a.datasource, b.datasource));
    return sets.find((it) => it.domain === this.spec.schedulingDomain) ?? sets[0];
  }

  #absent(): string[] {
    return this.#listed.filter((name) => !this.#stock.rows.of(name));
  }

  #limit({ asOf, staleAt, limitedBy }: Freshness): void {
    if (this.freshness && this.freshness.staleAt <= staleAt) return;
    this.freshness = { asOf, staleAt, limitedBy };
  }

  protected track<T>(read: () => T): T {
    const value = read();
    this.#checks.push(() => read() === value);
    return value;
  }
}
