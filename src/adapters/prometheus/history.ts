import type { PrometheusSource } from "../../core/resources/datasource.ts";
import type { Work } from "../../core/work.ts";
import { PrometheusError, type Range } from "./client.ts";
import { SampleGrid, type SeriesRow } from "./sample-grid.ts";
import type { Series } from "./series.ts";

/** One range query. It resolves with the server's warnings. */
export type Ask = (range: Range, onSeries: (series: Series) => void) => Promise<string[]>;

export type Fetched = Readonly<{
  /** Samples that were NaN or infinite. */
  dropped: number;
  warnings: readonly string[];
}>;

/** Prometheus refuses a query of more points. */
const maxPointsPerQuery = 11_000;
/** The server holds a whole answer in memory, so no query asks for more samples. */
const maxSamplesPerQuery = 2_000_000;

/** The last `timeRange` of one query, kept up to date by fetching only what is new. */
export class History {
  readonly #source: Pick<PrometheusSource, "query" | "rangeMs" | "stepMs">;
  readonly #grid: SampleGrid;
  #hasExpired = false;
  #maxPoints = maxPointsPerQuery;
  /** The newest point of the last fetch that succeeded. Later ones lie whole steps from it. */
  #until: number | undefined;

  constructor(source: Pick<PrometheusSource, "query" | "rangeMs" | "stepMs">, maxBytes?: number) {
    this.#source = source;
    this.#grid = new SampleGrid(Math.floor(source.rangeMs / source.stepMs) + 1, maxBytes);
  }

  /** Whether points have left the range since `rows` was last called. */
  get hasExpired(): boolean {
    return this.#hasExpired;
  }

  /** Fetches up to now. After a failure, nothing newer than the last success is kept. */
  async fetch(ask: Ask, now: number): Promise<Fetched> {
    const { rangeMs, stepMs } = this.#source;
    const origin = this.#until ?? Math.floor(now / 1000) * 1000;
    const newest = origin + Math.floor((now - origin) / stepMs) * stepMs;
    const oldest = newest - Math.floor(rangeMs / stepMs) * stepMs;
    // The last point is asked for again, as samples can reach a server late.
    const from = Math.min(Math.max(oldest, this.#until ?? oldest), newest);
    if (this.#grid.keepOnly(oldest, newest)) this.#hasExpired = true;
    try {
      const fetched = await this.#fetchBetween(ask, from, newest);
      this.#until = newest;
      return fetched;
    } catch (error) {
      this.#grid.keepOnly(oldest, this.#until ?? Number.NEGATIVE_INFINITY);
      throw error;
    }
  }

  rows(): Work<SeriesRow[]> {
    this.#hasExpired = false;
    return this.#grid.summarize();
  }

  /** Newest first: a query of one point shows how many series there are, and sizes the rest. */
  async #fetchBetween(ask: Ask, from: number, to: number): Promise<Fetched> {
    const { query, stepMs } = this.#source;
    const warnings = new Set<string>();
    let dropped = 0;
    for (let endMs = to; endMs >= from; ) {
      const { seriesCount } = this.#grid;
      const isProbe = endMs === to && this.#until === undefined;
      const affordable = isProbe ? 1 : Math.ceil(maxSamplesPerQuery / Math.max(seriesCount, 1));
      const points = Math.min(affordable, this.#maxPoints, (endMs - from) / stepMs + 1);
      const range = { query, startMs: endMs - (points - 1) * stepMs, endMs, stepMs };
      try {
        const said = await ask(range, (series) => {
          dropped += this.#take(series, range);
        });
        for (const warning of said) warnings.add(warning);
        endMs = range.startMs - stepMs;
      } catch (error) {
        if (!(error instanceof PrometheusError && error.isTooLarge && points > 1)) throw error;
        this.#maxPoints = Math.floor(points / 2);
      }
    }
    return { dropped, warnings: [...warnings] };
  }

  /** Returns how many of its samples were no finite number. */
  #take({ labels, samples }: Series, { startMs, endMs, stepMs }: Range): number {
    let line: number | undefined;
    let dropped = 0;
    for (let at = 0; at < samples.length; at += 2) {
      const seconds = samples[at] ?? 0;
      const value = samples[at + 1] ?? 0;
      if (!Number.isFinite(Math.fround(value))) {
        dropped++;
        continue;
      }
      // A caching front end moves the points onto a grid of its own, up to a step earlier.
      const time = startMs + Math.ceil((Math.round(seconds * 1000) - startMs) / stepMs) * stepMs;
      if (time < startMs || time > endMs) continue;
      line ??= this.#grid.lineOf(labels);
      this.#grid.set(line, time, value);
    }
    return dropped;
  }
}
