import type { Clock } from "../trace.ts";

export type Axis = Readonly<{
  from: number;
  to: number;
  ticks: readonly Readonly<{ at: number; label: string }>[];
}>;

const [minute, hour, day] = [60, 3600, 86_400];

/** The least of 1, 2, 5, 10, 20… that is no smaller. */
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

function ticksOf(from: number, to: number, step: number, label: (at: number) => string) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => {
    const at = (first + index) * step;
    return { at, label: label(at) };
  });
}

export const counted = (value: number) => value.toLocaleString("en");

/** From zero to a round number. */
export function valueAxis(peak: number, unit: string): Axis {
  const step = roundStep(peak / 5);
  const to = Math.max(Math.ceil(peak / step), 1) * step;
  return { from: 0, to, ticks: ticksOf(0, to, step, (at) => counted(at) + unit) };
}

export function timeAxis(clock: Clock, from: number, until: number): Axis {
  const to = Math.max(until, from + 1);
  const least = (to - from) / 6;
  if (clock === "requests")
    return { from, to, ticks: ticksOf(from, to, roundStep(least), counted) };

  const steps = [1, 2, 5, 10, 30].flatMap((it) => [it, it * minute]).sort((a, b) => a - b);
  const step =
    [...steps, ...[1, 2, 3, 6, 12].map((it) => it * hour)].find((it) => it >= least) ??
    roundStep(least / day) * day;
  if (clock === "dates") return { from, to, ticks: ticksOf(from, to, step, dateLabel(step)) };
  const [size, unit] =
    step >= day
      ? [day, "d"]
      : step >= hour
        ? [hour, "h"]
        : step >= minute
          ? [minute, "min"]
          : [1, "s"];
  const elapsed = ticksOf(0, to - from, step, (at) => `${counted(at / size)} ${unit}`);
  return { from, to, ticks: elapsed.map(({ at, label }) => ({ at: from + at, label })) };
}

function dateLabel(step: number): (at: number) => string {
  return (at) => {
    const [date = "", time = ""] = new Date(at * 1000).toISOString().split("T");
    return at % day === 0 ? date : time.slice(0, step < minute ? 8 : 5);
  };
}
