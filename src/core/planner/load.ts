import { type Amounts, amountOf, dedicatedCpu } from "../ledger/amounts.ts";
import type { HostReport } from "../ledger/host.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Breathe } from "./plan.ts";

/** The resources that make up load, as plain fields, since a search reads millions of them. */
export type Weight = Readonly<{ cpu: number; pinned: number; memory: number }>;

export const weightOf = (amounts: Amounts): Weight => ({
  cpu: amountOf(amounts, "cpu"),
  pinned: amountOf(amounts, dedicatedCpu),
  memory: amountOf(amounts, "memory"),
});

/** A host's load is the share in use of its busiest resource. */
export type Gauge = Readonly<{ host: string; used: Weight; capacity: Weight; load: number }>;

const weightless = weightOf({});

function gaugeOf({ name, used, capacity }: HostReport<unknown>): Gauge {
  const room = { used: weightOf(used), capacity: weightOf(capacity) };
  return { host: name, ...room, load: loadWith(room, weightless, 1) };
}

export async function gaugesOf(
  ledger: Ledger<unknown>,
  hosts: readonly string[],
  breathe: Breathe,
) {
  const gauges: Gauge[] = [];
  for (const name of hosts) {
    await breathe();
    const report = ledger.reportOf(name);
    if (report) gauges.push(gaugeOf(report));
  }
  return gauges;
}

/** With a workload added, or taken off. */
export function loadWith(
  { used, capacity }: Pick<Gauge, "used" | "capacity">,
  size: Weight,
  sign: 1 | -1,
): number {
  return Math.max(
    shareOf(used.cpu + sign * size.cpu, capacity.cpu),
    shareOf(used.pinned + sign * size.pinned, capacity.pinned),
    shareOf(used.memory + sign * size.memory, capacity.memory),
  );
}

const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : 0);

/** Hosts from the emptiest to the busiest. */
export class Ladder {
  readonly gauges: Gauge[];

  constructor(gauges: readonly Gauge[]) {
    this.gauges = gauges.toSorted((a, b) => a.load - b.load);
  }

  /** `old` need not be on it. */
  replace(old: Gauge, fresh: Gauge): void {
    const at = this.gauges.indexOf(old);
    if (at >= 0) this.gauges.splice(at, 1);
    let [low, high] = [0, this.gauges.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.gauges[middle]?.load ?? 0) <= fresh.load) low = middle + 1;
      else high = middle;
    }
    this.gauges.splice(low, 0, fresh);
  }
}
