import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

export type Labels = Readonly<Record<string, string>>;

type Family = Readonly<{ name: string; help: string; labels: readonly string[] }>;

export const secondsBuckets = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

const maxSeries = 1000;

/** Callers choose some label values, so each family folds its excess series into one. */
function bounded({ labels: names }: Family): (labels: Labels) => Labels {
  const seen = new Set<string>();
  return (labels) => {
    const values = names.map((name) => labels[name]?.slice(0, 100) ?? "");
    const key = values.join("\n");
    if (seen.size < maxSeries) seen.add(key);
    const isKnown = seen.has(key);
    return Object.fromEntries(
      names.map((name, at) => [name, isKnown ? (values[at] ?? "") : "other"]),
    );
  };
}

/** One server's Prometheus metrics, all under one prefix. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #prefix: string;

  constructor(prefix: string) {
    this.#prefix = prefix;
    collectDefaultMetrics({ register: this.#registry });
  }

  counter(family: Family): (labels: Labels, by?: number) => void {
    const counter = new Counter(this.#options(family));
    const limit = bounded(family);
    return (labels, by = 1) => counter.inc(limit(labels), by);
  }

  histogram(family: Family, buckets: number[]): (labels: Labels, value: number) => void {
    const histogram = new Histogram({ ...this.#options(family), buckets });
    const limit = bounded(family);
    return (labels, value) => histogram.observe(limit(labels), value);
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

  async scrape(): Promise<{ text: string; contentType: string }> {
    return { text: await this.#registry.metrics(), contentType: this.#registry.contentType };
  }

  #options({ name, help, labels }: Family) {
    return { name: this.#prefix + name, help, labelNames: labels, registers: [this.#registry] };
  }
}
