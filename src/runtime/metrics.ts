import { Readable } from "node:stream";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

export type Labels = Readonly<Record<string, string>>;

type Family = Readonly<{ name: string; help: string; labels: readonly string[] }>;

export const secondsBuckets = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/** Gives whole families in the text format, with names that no other has. */
type Source = (prefix: string) => Promise<readonly Buffer[]>;

const maxSeries = 1000;

/** One family's series. Callers choose some label values, so the excess is folded into one. */
class SeriesTable {
  readonly all = new Map<string, { labels: Labels; count: number }>();
  readonly #names: readonly string[];

  constructor({ labels }: Family) {
    this.#names = labels;
  }

  of(given: Labels): { labels: Labels; count: number } {
    const textOf = (name: string) => given[name]?.slice(0, 100) ?? "";
    let key = "";
    for (const name of this.#names) key += `${textOf(name)}\n`;
    const isExcess = this.all.size >= maxSeries && !this.all.has(key);
    if (isExcess) key = "other";
    let series = this.all.get(key);
    if (!series) {
      const labels = this.#names.map((name) => [name, isExcess ? "other" : textOf(name)]);
      series = { labels: Object.fromEntries(labels), count: 0 };
      this.all.set(key, series);
    }
    return series;
  }
}

/** One server's Prometheus metrics, all under one prefix. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #prefix: string;
  readonly #sources: Source[] = [];

  constructor(prefix: string) {
    this.#prefix = prefix;
    collectDefaultMetrics({ register: this.#registry });
    // Gauges with a counter's name, which promtool refuses. Each is a sum of another gauge.
    for (const what of ["handles", "requests", "resources"]) {
      this.#registry.removeSingleMetric(`nodejs_active_${what}_total`);
    }
  }

  counter(family: Family): (labels: Labels, by?: number) => void {
    const table = new SeriesTable(family);
    // The library checks the labels of each increment, so it gets the sums when it is scraped.
    new Counter({
      ...this.#options(family),
      collect() {
        this.reset();
        for (const { labels, count } of table.all.values()) this.inc(labels, count);
      },
    });
    return (labels, by = 1) => {
      table.of(labels).count += by;
    };
  }

  histogram(family: Family, buckets: number[]): (labels: Labels, value: number) => void {
    const histogram = new Histogram({ ...this.#options(family), buckets });
    const table = new SeriesTable(family);
    return (labels, value) => histogram.observe(table.of(labels).labels, value);
  }

  /** Read afresh on each scrape, so that no series outlives its subject. */
  gauge(family: Family, read: () => Iterable<readonly [Labels, number]>): void {
    new Gauge({
      ...this.#options(family),
      collect() {
        this.reset();
        for (const [labels, value] of read()) this.set(labels, value);
      },
    });
  }

  /** For families that come and go. */
  include(source: Source): void {
    this.#sources.push(source);
  }

  async scrape(): Promise<{ text: string | Readable; contentType: string }> {
    const { contentType } = this.#registry;
    const own = await this.#registry.metrics();
    const pages = (await Promise.all(this.#sources.map((source) => source(this.#prefix)))).flat();
    return { text: pages.length > 0 ? Readable.from(inTurns(own, pages)) : own, contentType };
  }

  #options({ name, help, labels }: Family) {
    return { name: this.#prefix + name, help, labelNames: labels, registers: [this.#registry] };
  }
}

/** A client that reads quickly would otherwise get it all in one turn of the event loop. */
async function* inTurns(first: string, pages: readonly Buffer[]): AsyncGenerator<Buffer> {
  yield Buffer.from(first);
  for (const page of pages) {
    await yieldToOthers();
    yield page;
  }
}
