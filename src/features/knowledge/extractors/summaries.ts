import type { SeriesRow } from "../../../adapters/prometheus/sample-grid.ts";
import { own } from "../../../core/json.ts";
import { each, type Work } from "../../../core/work.ts";

export type Summary = Omit<SeriesRow, "labels">;

/** Over all the samples of both. Of two last samples at one time, the larger counts. */
function merged(a: Summary, b: Summary): Summary {
  const samples = a.samples + b.samples;
  const newer = a.lastAt > b.lastAt || (a.lastAt === b.lastAt && a.last > b.last) ? a : b;
  const share = b.samples / samples;
  return {
    samples,
    mean: a.mean + (b.mean * share - a.mean * share),
    max: Math.max(a.max, b.max),
    last: newer.last,
    lastAt: newer.lastAt,
  };
}

/** One summary for each value of a label, or for what `translate` makes of it. */
export function* summariesBy(
  label: string,
  series: readonly SeriesRow[],
  translate: (value: string) => string | undefined = (value) => value,
): Work<Map<string, Summary>> {
  const summaries = new Map<string, Summary>();
  yield* each(series, (row) => {
    const value = own(row.labels, label);
    const key = value && translate(value);
    if (!key) return;
    const before = summaries.get(key);
    summaries.set(key, before ? merged(before, row) : row);
  });
  return summaries;
}
