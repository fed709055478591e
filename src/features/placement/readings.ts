import { formatDuration } from "../../core/duration.ts";
import type { Explanation, RankedHost, Reading } from "../../core/engine/explanation.ts";
import { formatNumber } from "../../core/text.ts";
import { type Line, table } from "../../runtime/cli/terminal.ts";

type StepReading = Reading & Readonly<{ step: string }>;

export function readingsOf(host: Pick<RankedHost, "shares"> | undefined): StepReading[] {
  return (host?.shares ?? []).flatMap(({ step, readings = [] }) =>
    readings.map((reading) => ({ step, ...reading })),
  );
}

export function readingTable(byHost: Iterable<readonly [string, readonly StepReading[]]>): Line[] {
  const rows = [...byHost].flatMap(([host, readings]) =>
    readings.map(({ step, metric, value, ageSeconds }, at) => [
      at === 0 ? host : "",
      step,
      metric,
      formatNumber(value),
      formatDuration(ageSeconds * 1000),
    ]),
  );
  return rows.length > 0 ? table(["HOST", "STEP", "METRIC", "VALUE", "AGE"], rows) : [];
}

/** Of the leading hosts, and of those that would have led but for a step, however far they sank. */
export function measurements({ best, decidedBy }: Explanation, leading: number): Line[] {
  const byHost = new Map(best.slice(0, leading).map((it) => [it.host, readingsOf(it)]));
  const shown = new Set(byHost.keys());
  for (const { step, otherwise, readings = [] } of decidedBy) {
    if (shown.has(otherwise)) continue;
    const more = readings.map((reading) => ({ step, ...reading }));
    byHost.set(otherwise, [...(byHost.get(otherwise) ?? []), ...more]);
  }
  return readingTable(byHost);
}
