import { amountOf, nothing, plus } from "../../../core/ledger/amounts.ts";
import type { Moment, Run } from "./replay.ts";
import type { Trace } from "./trace.ts";

export type Measure = (moment: Moment) => number;

const percent = (part: number, whole: number) => (whole > 0 ? (100 * part) / whole : 0);

/** What can be read off a moment. Shares are of what the hosts physically have. */
export function measuresOf({ hosts }: Trace) {
  const fleet = hosts.reduce((sum, host) => plus(sum, host.size), nothing);
  return {
    hostsUsed: ({ hostsUsed }) => hostsUsed,
    refused: ({ refused }) => refused,
    cpuPct: ({ cpuCount }) => percent(cpuCount, amountOf(fleet, "cpu")),
    memoryPct: ({ memoryBytes }) => percent(memoryBytes, amountOf(fleet, "memory")),
    densityPct: ({ memoryBytes, usedHostBytes }) => percent(memoryBytes, usedHostBytes),
  } satisfies Record<string, Measure>;
}

/**
 * Each moment counts for as long as it lasted. Nothing follows the last one, so it counts for the
 * mean of the others: a trace in even steps then gives the plain mean of its steps.
 */
function meanOver(moments: readonly Moment[], measure: Measure): number {
  const span = (moments.at(-1)?.time ?? 0) - (moments[0]?.time ?? 0);
  const lastSeconds = span > 0 ? span / (moments.length - 1) : 1;
  let sum = 0;
  for (const [at, moment] of moments.entries()) {
    const next = moments[at + 1];
    sum += measure(moment) * (next ? next.time - moment.time : lastSeconds);
  }
  return sum / (span + lastSeconds);
}

export function peakOf(moments: readonly Moment[], measure: Measure): number {
  return moments.reduce((peak, moment) => Math.max(peak, measure(moment)), 0);
}

const rounded = (value: number) => Number(value.toFixed(4));

export function summarise(trace: Trace, run: Run) {
  const { pipeline, outcomes, moments, peakOvercommit, firstRefusal } = run;
  const { hostsUsed, refused, cpuPct, memoryPct } = measuresOf(trace);
  const last = moments.at(-1);
  const atEnd = (measure: Measure) => rounded(last ? measure(last) : 0);
  const meanBytes = meanOver(moments, ({ memoryBytes }) => memoryBytes);
  const meanHostBytes = meanOver(moments, ({ usedHostBytes }) => usedHostBytes);
  return {
    pipeline,
    placed: outcomes.length - atEnd(refused),
    refused: atEnd(refused),
    meanHostsUsed: rounded(meanOver(moments, hostsUsed)),
    peakHostsUsed: peakOf(moments, hostsUsed),
    memoryAllocatedPct: atEnd(memoryPct),
    cpuAllocatedPct: atEnd(cpuPct),
    densityPct: rounded(percent(meanBytes, meanHostBytes)),
    peakOvercommit: { cpu: rounded(peakOvercommit.cpu), memory: rounded(peakOvercommit.memory) },
    firstRefusal,
  };
}

export type Summary = ReturnType<typeof summarise>;
