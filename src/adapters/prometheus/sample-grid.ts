import { hash } from "node:crypto";
import { limits } from "../../core/limits.ts";
import { formatBytes } from "../../core/quantity.ts";
import { compareText } from "../../core/text.ts";
import type { Work } from "../../core/work.ts";
import { PrometheusError } from "./client.ts";

type Labels = Readonly<Record<string, string>>;

/** One series over a Datasource's time range. */
export type SeriesRow = Readonly<{
  labels: Labels;
  samples: number;
  mean: number;
  max: number;
  last: number;
  /** The time of `last`, in milliseconds. */
  lastAt: number;
}>;

/** What a series costs beside its labels and samples. */
const lineBytes = 250;
const maxSharedTexts = 20_000;
/** Series times points that are summed up between two yields. */
const blockSamples = 50_000;

/**
 * The samples of one query: a line for each series, and a column for each point in time. A sample
 * that is fetched twice lands on itself, and a point expires by dropping its column.
 */
export class SampleGrid {
  readonly #points: number;
  readonly #maxBytes: number;
  readonly #lines: (Labels | undefined)[] = [];
  readonly #lineByKey = new Map<string, number>();
  readonly #freeLines: number[] = [];
  /** By time. NaN stands for no sample. Seven digits are ample, and take half the room. */
  readonly #columns = new Map<number, Float32Array>();
  /** Most label values are the same in thousands of series. */
  readonly #texts = new Map<string, string>();
  #bytes = 0;

  constructor(points: number, maxBytes: number = limits.sampleBytes) {
    this.#points = points;
    this.#maxBytes = maxBytes;
  }

  get seriesCount(): number {
    return this.#lineByKey.size;
  }

  /** Throws for a new series that the limit has no room for. */
  lineOf(labels: Labels): number {
    const { key, bytes } = this.#measure(labels);
    const known = this.#lineByKey.get(key);
    if (known !== undefined) return known;
    if (this.#bytes + bytes > this.#maxBytes) {
      throw new PrometheusError(
        `more than ${this.seriesCount} series of ${this.#points} points exceed the limit of ` +
          `${formatBytes(this.#maxBytes)}; aggregate in the query, shorten timeRange or lengthen resolution`,
      );
    }
    this.#bytes += bytes;
    const line = this.#freeLines.pop() ?? this.#lines.length;
    this.#lines[line] = this.#shared(labels);
    this.#lineByKey.set(key, line);
    return line;
  }

  set(line: number, time: number, value: number): void {
    let column = this.#columns.get(time);
    if (!column || column.length <= line) {
      const length = Math.max(this.#lines.length, Math.ceil((column?.length ?? 0) * 1.25));
      const grown = new Float32Array(length).fill(Number.NaN);
      if (column) grown.set(column);
      column = grown;
      this.#columns.set(time, column);
    }
    column[line] = value;
  }

  /** Drops the points outside these times, and says whether there were any. */
  keepOnly(from: number, to: number): boolean {
    const before = this.#columns.size;
    for (const time of this.#columns.keys())
      if (time < from || time > to) this.#columns.delete(time);
    return this.#columns.size < before;
  }

  /** A row for each series that has a sample. The others are forgotten. */
  *summarize(): Work<SeriesRow[]> {
    const columns = [...this.#columns].sort(([a], [b]) => a - b);
    const times = columns.map(([time]) => time);
    const values = columns.map(([, column]) => column);
    const blockLines = Math.ceil(blockSamples / (columns.length + 50));
    const rows: SeriesRow[] = [];
    for (const [at, line] of this.#lines.entries()) {
      const row = line && rowOf(line, at, times, values);
      if (row) rows.push(row);
      else if (line) this.#forget(line, at);
      if (at % blockLines === 0) yield;
    }
    this.#texts.clear();
    return rows;
  }

  /** Twelve bytes of a hash tell any two series apart, and cost far less than their labels. */
  #measure(labels: Labels) {
    const text = JSON.stringify(inOrder(labels));
    const bytes = lineBytes + text.length + Float32Array.BYTES_PER_ELEMENT * this.#points;
    return { key: hash("sha1", text, "binary").slice(0, 12), bytes };
  }

  #forget(labels: Labels, at: number): void {
    const { key, bytes } = this.#measure(labels);
    this.#lineByKey.delete(key);
    this.#lines[at] = undefined;
    this.#freeLines.push(at);
    this.#bytes -= bytes;
  }

  #shared(labels: Labels): Labels {
    if (this.#texts.size > maxSharedTexts) this.#texts.clear();
    // A spread keeps the compact layout that the JSON parser gave the object.
    const shared = { ...labels };
    for (const [name, value] of Object.entries(labels)) {
      const known = this.#texts.get(value);
      if (known === undefined) this.#texts.set(value, value);
      else shared[name] = known;
    }
    return shared;
  }
}

/** Prometheus sorts a series' labels, but not every server with its API does. */
function inOrder(labels: Labels): Labels {
  if (Object.keys(labels).every((name, at, names) => (names[at - 1] ?? "") <= name)) return labels;
  return Object.fromEntries(Object.entries(labels).sort(([a], [b]) => compareText(a, b)));
}

/** So that 33.3 comes back as 33.3. */
const rounded = (value: number) => Number(value.toPrecision(7));

function rowOf(labels: Labels, line: number, times: number[], columns: Float32Array[]) {
  let samples = 0;
  let sum = 0;
  let max = Number.NEGATIVE_INFINITY;
  let newest = 0;
  for (let at = 0; at < columns.length; at++) {
    const value = columns[at]?.[line] ?? Number.NaN;
    if (Number.isNaN(value)) continue;
    samples++;
    sum += value;
    if (value > max) max = value;
    newest = at;
  }
  if (samples === 0) return undefined;
  const last = rounded(columns[newest]?.[line] ?? 0);
  return {
    mean: rounded(sum / samples),
    max: rounded(max),
    last,
    samples,
    lastAt: times[newest] ?? 0,
    labels,
  };
}
