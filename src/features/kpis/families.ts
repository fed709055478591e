import { each, type Work } from "../../core/work.ts";

// A KPI has too many series for a client library, which checks and hashes each at every scrape.

/** Some labels as they stand between a series' braces. Hosts and projects make theirs once. */
export type LabelText = string;

const escapes: Readonly<Record<string, string>> = { "\\": "\\\\", '"': '\\"', "\n": "\\n" };
const escaped = (value: string) => value.replace(/[\\"\n]/g, (mark) => escapes[mark] ?? mark);

export function labels(values: Readonly<Record<string, string | number | boolean>>): LabelText {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(`${value}`)}"`)
    .join(",");
}

/** A family in Prometheus' text format. Each page holds whole lines. */
export type Rendered = Readonly<{ header: string; pages: readonly Buffer[] }>;

const pageLength = 65_536;

/** Encodes as it goes: as one string, a large cloud's series would stall placement at each scrape. */
class Pages {
  readonly #full: Buffer[] = [];
  #open = "";

  write(lines: string): void {
    this.#open += lines;
    if (this.#open.length >= pageLength) this.close();
  }

  close(): readonly Buffer[] {
    if (this.#open) this.#full.push(Buffer.from(this.#open));
    this.#open = "";
    return this.#full;
  }
}

export type Family = Readonly<{ name: string; render(prefix: string): Work<Rendered> }>;

function sample(name: string, labelText: LabelText, value: number): string {
  const figure = `${value}`.replace("Infinity", "Inf");
  return labelText ? `${name}{${labelText}} ${figure}\n` : `${name} ${figure}\n`;
}

const header = (name: string, help: string, type: string) =>
  `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;

/** A gauge. What is added under the same labels adds up. */
export class Sums implements Family {
  readonly name: string;
  readonly #help: string;
  readonly #values = new Map<LabelText, number>();

  constructor(name: string, help: string) {
    this.name = name;
    this.#help = help;
  }

  add(value: number, ...parts: readonly LabelText[]): void {
    const key = parts.join(",");
    this.#values.set(key, (this.#values.get(key) ?? 0) + value);
  }

  *render(prefix: string): Work<Rendered> {
    const name = prefix + this.name;
    const pages = new Pages();
    yield* each(this.#values, ([labelText, value]) => pages.write(sample(name, labelText, value)));
    // Cortex gives some gauges an ending that Prometheus keeps for other types.
    const type = /_(total|sum|count)$/.test(name) ? "untyped" : "gauge";
    return { header: header(name, this.#help, type), pages: pages.close() };
  }
}

type Distribution = { atMost: Map<number, number>; count: number; sum: number };

/** One bound of a cumulative histogram, as a Knowledge keeps it. */
type Bucket = Readonly<{ Bucket: number; Value: number; Count: number; Sum: number }>;

const percentBounds = Array.from({ length: 20 }, (_, at) => at * 5);

export class Histogram implements Family {
  readonly name: string;
  readonly #help: string;
  readonly #series = new Map<LabelText, Distribution>();

  constructor(name: string, help: string) {
    this.name = name;
    this.#help = help;
  }

  observePercent(value: number, labelText: LabelText = ""): void {
    const series = this.#of(labelText);
    series.count++;
    series.sum += value;
    for (const bound of percentBounds) {
      series.atMost.set(bound, (series.atMost.get(bound) ?? 0) + (value <= bound ? 1 : 0));
    }
  }

  restore({ Bucket, Value, Count, Sum }: Bucket, labelText: LabelText): void {
    Object.assign(this.#of(labelText), { count: Count, sum: Sum }).atMost.set(Bucket, Value);
  }

  *render(prefix: string): Work<Rendered> {
    const name = prefix + this.name;
    const pages = new Pages();
    for (const [labelText, { atMost, count, sum }] of this.#series) {
      const buckets = [...atMost].sort(([a], [b]) => a - b);
      for (const [le, value] of [...buckets, ["+Inf", count] as const]) {
        pages.write(sample(`${name}_bucket`, `${labelText && `${labelText},`}le="${le}"`, value));
      }
      pages.write(
        sample(`${name}_sum`, labelText, sum) + sample(`${name}_count`, labelText, count),
      );
      yield;
    }
    return { header: header(name, this.#help, "histogram"), pages: pages.close() };
  }

  #of(labelText: LabelText): Distribution {
    const series = this.#series.get(labelText) ?? { atMost: new Map(), count: 0, sum: 0 };
    this.#series.set(labelText, series);
    return series;
  }
}

/** One family from several KPIs. Prometheus takes each series once, so the first counts. */
export function* merged(parts: readonly Rendered[]): Work<Buffer[]> {
  const [first, ...others] = parts.filter(({ pages }) => pages.length > 0);
  if (!first) return [];
  if (others.length === 0) return [Buffer.from(first.header), ...first.pages];
  const seen = new Set<string>();
  const distinct = new Pages();
  for (const page of parts.flatMap(({ pages }) => pages)) {
    for (const [line, series = ""] of page.toString().matchAll(/([^\n]*) [^ \n]+\n/g)) {
      if (!seen.has(series)) distinct.write(line);
      seen.add(series);
    }
    yield;
  }
  return [Buffer.from(first.header), ...distinct.close()];
}
