import type { Moment, Run } from "../replay.ts";
import { type Measure, peakOf } from "../summary.ts";
import { type Axis, valueAxis } from "./axes.ts";
import { type Markup, markup } from "./markup.ts";

export type Plot = Readonly<{ title: string; measure: Measure; unit: string }>;

const [width, height] = [520, 240];
const area = { left: 52, right: width - 36, top: 10, bottom: height - 26 };

const scale =
  ({ from, to }: Axis, start: number, end: number) =>
  (value: number) =>
    Math.round((start + ((value - from) / (to - from)) * (end - start)) * 2) / 2;

/** They stay apart for the colour-blind. */
const colours = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
/** A line shows through the later ones where pipelines agree. */
const dashes = ["none", "8 4", "3 3", "1.5 2.5"];

export function strokeOf(index: number): Markup {
  const [colour = "", dash = ""] = [colours[index % colours.length], dashes[index % dashes.length]];
  return markup`stroke="${colour}" stroke-dasharray="${dash}"`;
}

export function plotOf({ title, measure, unit }: Plot, runs: readonly Run[], time: Axis): Markup {
  const values = valueAxis(Math.max(...runs.map(({ moments }) => peakOf(moments, measure))), unit);
  const x = scale(time, area.left, area.right);
  const y = scale(values, area.bottom, area.top);
  const rules = values.ticks.map(
    ({ at, label }) => markup`<path class="rule" d="M${area.left} ${y(at)}H${area.right}"/>
      <text x="${area.left - 8}" y="${y(at) + 4}" text-anchor="end">${label}</text>`,
  );
  const times = time.ticks.map(
    ({ at, label }) => markup`<path class="rule" d="M${x(at)} ${area.bottom}v5"/>
      <text x="${x(at)}" y="${height - 6}" text-anchor="middle">${label}</text>`,
  );
  const lines = runs.map(({ pipeline, moments }, index) => {
    const path = pathOf(moments, x, (moment) => y(measure(moment)));
    return markup`<path class="run" ${strokeOf(index)} d="${path}"><title>${pipeline}</title></path>`;
  });
  return markup`<figure>
    <figcaption>${title}</figcaption>
    <svg viewBox="0 0 ${width} ${height}" role="img" aria-label="${title}">${rules}${times}${lines}</svg>
  </figure>`;
}

/** In steps. Of the moments that fall on one spot it draws the highest, so a long trace stays small. */
function pathOf(moments: readonly Moment[], x: (time: number) => number, y: Measure): string {
  const tops = new Map<number, Readonly<{ top: number; last: number }>>();
  for (const moment of moments) {
    const [spot, last] = [x(moment.time), y(moment)];
    tops.set(spot, { top: Math.min(tops.get(spot)?.top ?? last, last), last });
  }
  return Array.from(tops, ([spot, { top, last }], index) => {
    const rise = index === 0 ? `M${spot} ${top}h0` : `H${spot}V${top}`;
    return top === last ? rise : `${rise}V${last}`;
  }).join("");
}
