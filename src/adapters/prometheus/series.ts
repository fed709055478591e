import { z } from "zod";
import { isObject } from "../../core/json.ts";
import { check } from "../../core/problems.ts";

export type Series = Readonly<{
  labels: Readonly<Record<string, string>>;
  /** A time in seconds and its value, in turn. */
  samples: readonly number[];
}>;

const series = z.object({
  // Unlike `z.record`, this makes no copy.
  metric: z.custom<Series["labels"]>(
    (it) => isObject(it) && Object.values(it).every((value) => typeof value === "string"),
  ),
  /** A native histogram has none. */
  values: z.array(z.tuple([z.number(), z.string()])).default([]),
});

const numbers = z.custom<number[]>(Array.isArray);

/** The usual end of a series, with none but finite values. */
const plainValues = /,"values":\[(?:\[[\d.]+,"[\d.e+-]+"\],?)+\]\}$/y;

/** Undefined unless it is one series of a range query. */
export function seriesIn(json: string): Series | undefined {
  // Read as pairs, each sample would cost a list and a string. As bare numbers it costs neither.
  const at = json.lastIndexOf(',"values":');
  plainValues.lastIndex = at;
  if (at > 0 && plainValues.test(json)) {
    const labels = parseAs(series, `${json.slice(0, at)}}`)?.metric;
    const samples = parseAs(numbers, `[${json.slice(at + 10, -1).replace(/["[\]]/g, "")}]`);
    if (labels && samples) return { labels, samples };
  }
  const parsed = parseAs(series, json);
  return parsed && { labels: parsed.metric, samples: parsed.values.flat().map(Number) };
}

export function parseAs<T>(schema: z.ZodType<T>, json: string): T | undefined {
  try {
    const checked = check(schema, JSON.parse(json));
    return checked.ok ? checked.value : undefined;
  } catch {
    return undefined;
  }
}
