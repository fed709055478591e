import { countOf } from "../../../core/text.ts";
import type { Summary } from "./summary.ts";

const percent = (value: number) => `${value.toFixed(1)}%`;
const times = (value: number) => `${value.toFixed(2)}×`;

/** The table that both the terminal and the report show. */
export const comparison: readonly (readonly [title: string, cell: (run: Summary) => string])[] = [
  ["Pipeline", (run) => run.pipeline],
  ["Placed", (run) => String(run.placed)],
  ["Refused", (run) => String(run.refused)],
  ["Mean hosts", (run) => run.meanHostsUsed.toFixed(1)],
  ["Peak hosts", (run) => String(run.peakHostsUsed)],
  ["Memory at end", (run) => percent(run.memoryAllocatedPct)],
  ["Density", (run) => percent(run.densityPct)],
  [
    "Peak overcommit",
    ({ peakOvercommit: { cpu, memory } }) => `${times(cpu)} CPU, ${times(memory)} memory`,
  ],
];

/** A sentence on the first refusal of each pipeline that had one. */
export function firstRefusals(runs: readonly Summary[]): string[] {
  return runs.flatMap(({ pipeline, firstRefusal }) => {
    const [reason] = firstRefusal?.reasons ?? [];
    if (!firstRefusal || !reason) return [];
    const why = `Commonest reason (${countOf(reason.hosts, "host")}): ${reason.example}`;
    return [`${pipeline} first refused ${firstRefusal.id}. ${why}`];
  });
}
