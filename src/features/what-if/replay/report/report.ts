import { countOf } from "../../../../core/text.ts";
import { comparison, firstRefusals } from "../comparison.ts";
import type { Run } from "../replay.ts";
import { measuresOf, summarise } from "../summary.ts";
import type { Trace } from "../trace.ts";
import { timeAxis } from "./axes.ts";
import { markup } from "./markup.ts";
import { type Plot, plotOf, strokeOf } from "./plot.ts";

const style = markup`
  :root { color-scheme: light dark; --faint: #8884; --soft: color-mix(in srgb, CanvasText 70%, Canvas) }
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
  h1 { font-size: 1.5rem; margin-bottom: 0 }
  p { color: var(--soft); margin: .5rem 0 }
  .table { overflow-x: auto; margin: 1.5rem 0 }
  table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
  th, td { padding: .4rem .7rem; text-align: right; border-bottom: 1px solid var(--faint); white-space: nowrap }
  th:first-child { text-align: left; padding-left: 0 }
  th svg { width: 24px; height: 10px; margin-right: .5rem }
  .plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 1.5rem; margin: 1.5rem 0 }
  figure { margin: 0 }
  figcaption { font-weight: 600 }
  text { font-size: 12px; fill: var(--soft) }
  .rule { stroke: var(--faint) }
  .run { fill: none; stroke-width: 1.75; stroke-linejoin: round }
`;

const timeNotes = {
  requests: "The trace has no times, so the plots run over the VMs in their order.",
  seconds: "The plots run from the first arrival to the last.",
  dates: "The plots run from the first arrival to the last, in UTC.",
};

/** One page that loads nothing and runs nothing. */
export function reportOf(trace: Trace, runs: readonly Run[], files: readonly string[]): string {
  const summaries = runs.map((run) => summarise(trace, run));
  const { hostsUsed, refused, cpuPct, memoryPct, densityPct } = measuresOf(trace);
  const plots: Plot[] = [
    { title: "Hosts in use", measure: hostsUsed, unit: "" },
    { title: "VMs refused so far", measure: refused, unit: "" },
    { title: "Memory allocated, of the fleet's", measure: memoryPct, unit: "%" },
    { title: "CPU allocated, of the fleet's", measure: cpuPct, unit: "%" },
    { title: "Density: memory allocated, of the hosts in use", measure: densityPct, unit: "%" },
  ];
  const until = Math.max(...runs.map(({ moments }) => moments.at(-1)?.time ?? 0));
  const time = timeAxis(trace.clock, trace.vms[0]?.start ?? 0, until);
  const rows = summaries.map((summary, index) => {
    const [name = "", ...figures] = comparison.map(([, cell]) => cell(summary));
    const key = markup`<svg aria-hidden="true"><path d="M0 5H24" stroke-width="3" ${strokeOf(index)}/></svg>`;
    return markup`<tr><th scope="row">${key}${name}</th>${figures.map((it) => markup`<td>${it}</td>`)}</tr>`;
  });
  const size = `${countOf(trace.vms.length, "VM")} on ${countOf(trace.hosts.length, "host")}`;
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Berth replay: ${size}</title>
<style>${style}</style>
<main>
<h1>Replay of ${size}</h1>
<p>From ${files.join(" and ")}. ${timeNotes[trace.clock]}</p>
<div class="table"><table>
  <thead><tr>${comparison.map(([title]) => markup`<th scope="col">${title}</th>`)}</tr></thead>
  <tbody>${rows}</tbody>
</table></div>
${firstRefusals(summaries).map((sentence) => markup`<p>${sentence}</p>`)}
<div class="plots">${plots.map((plot) => plotOf(plot, runs, time))}</div>
<p>Means are over time, and shares are of what the hosts physically have. Peak overcommit is the most
that any one host had allocated, over its own size.</p>
</main>
</html>
`.html;
}
