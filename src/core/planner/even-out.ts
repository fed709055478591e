import type { Terms } from "../engine/step.ts";
import type { Amounts } from "../ledger/amounts.ts";
import type { Fleet } from "../ledger/fleet.ts";
import type { HostReport } from "../ledger/host.ts";
import type { Workload } from "../ledger/workload.ts";
import type { Itinerary } from "./itinerary.ts";
import { loadOf } from "./load.ts";
import type { Breathe } from "./plan.ts";
import { trial } from "./trial.ts";

export type Limits = Readonly<{
  /** By how much a move must lower the load of the busier of its two hosts, from 0 to 1. */
  minGain: number;
  maxMoves: number;
  breathe: Breathe;
}>;

type Rung = Readonly<{ report: HostReport<unknown>; load: number }>;
type Prospect = Readonly<{ target: string; peak: number }>;

/** Most workloads may go to one of the emptiest hosts, and only the others pay for a full search. */
const firstLook = 16;
/** Shares are quotients, and a gain of exactly the minimum must not depend on their rounding. */
const rounding = 1e-9;

/**
 * Takes the busiest host, makes its move with the most gain, and goes on until no move gains
 * enough. Each move lowers a peak and makes none as high, so this comes to an end.
 */
export async function evenOut<T extends Terms>(
  itinerary: Itinerary<T>,
  hosts: readonly string[],
  limits: Limits,
): Promise<void> {
  const { ledger } = itinerary.board;
  const rungsOf = (...names: readonly string[]) =>
    names
      .flatMap((name) => ledger.reportOf(name) ?? [])
      .map((report) => ({ report, load: loadOf(report) }));
  const ladder = hosts.flatMap((name) => rungsOf(name)).sort((a, b) => a.load - b.load);
  for (let hasMoved = true; hasMoved; ) {
    hasMoved = false;
    const untried = [...ladder];
    for (let source = untried.pop(); source; source = untried.pop()) {
      if (itinerary.length >= limits.maxMoves) return;
      const target = await relieve(itinerary, source, ladder, limits);
      if (target === undefined) continue;
      hasMoved = true;
      for (const rung of rungsOf(source.report.name, target)) {
        for (const rungs of [ladder, untried]) reseat(rungs, rung);
      }
    }
  }
}

function reseat(rungs: Rung[], rung: Rung): void {
  const old = rungs.findIndex(({ report }) => report.name === rung.report.name);
  if (old >= 0) rungs.splice(old, 1);
  rungs.splice(rungs.findLastIndex(({ load }) => load <= rung.load) + 1, 0, rung);
}

/** Makes the best move off one host, and returns its target. */
async function relieve<T extends Terms>(
  itinerary: Itinerary<T>,
  { report, load }: Rung,
  ladder: readonly Rung[],
  { minGain, breathe }: Limits,
): Promise<string | undefined> {
  const ceiling = load - minGain + rounding;
  const bySize = new Map<Amounts, Prospect[]>();
  const options: Readonly<{ id: string; size: Amounts; first: Prospect[] }>[] = [];
  for (const [id, size] of report.workloads) {
    if (!size) continue;
    await breathe();
    const first = bySize.get(size) ?? prospects(report, size, ladder, ceiling, firstLook);
    bySize.set(size, first);
    if (first.length > 0) options.push({ id, size, first });
  }
  options.sort((a, b) => (a.first[0]?.peak ?? 0) - (b.first[0]?.peak ?? 0));

  for (const { id, size, first } of options) {
    const item = await itinerary.itemOn(report.name, id);
    if (!item) continue;
    const bestOf = (all: readonly Prospect[]) => {
      const names = all.map(({ target }) => target);
      const { hosts, hearing } = trial(itinerary.board, item, names.length, names);
      const accepted = new Set(hosts);
      const suits = keepsSoftRule(item.workload, report.name, hearing.fleet);
      return names.find((name) => accepted.has(name) && suits(name));
    };
    await breathe();
    const everyOne = () => prospects(report, size, ladder, ceiling, ladder.length);
    const target = bestOf(first) ?? (first.length < firstLook ? undefined : bestOf(everyOne()));
    if (target !== undefined && itinerary.send(item, target)) return target;
  }
  return undefined;
}

/** The emptiest hosts with which both ends stay under the ceiling, the lowest peak first. */
function prospects(
  source: HostReport<unknown>,
  size: Amounts,
  ladder: readonly Rung[],
  ceiling: number,
  count: number,
): Prospect[] {
  const found: Prospect[] = [];
  const relieved = loadOf(source, size, -1);
  if (relieved > ceiling) return found;
  for (const { report, load } of ladder) {
    if (load > ceiling || found.length === count) break;
    const peak = Math.max(relieved, loadOf(report, size));
    if (peak <= ceiling) found.push({ target: report.name, peak });
  }
  return found.sort((a, b) => a.peak - b.peak);
}

/** Even load is no reason to part workloads that want to be together, or to join the others. */
function keepsSoftRule({ id, group }: Workload, source: string, fleet: Fleet) {
  if (!group?.policy.startsWith("soft-")) return () => true;
  const peers = fleet.membersOf(group.id, group.members).filter((peer) => peer.id !== id);
  const peersOn = (host: string) => peers.filter(({ runsOn }) => runsOn.includes(host)).length;
  const sign = group.policy === "soft-affinity" ? 1 : -1;
  return (target: string) => sign * (peersOn(target) - peersOn(source)) >= 0;
}
