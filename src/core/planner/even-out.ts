import type { Terms } from "../engine/step.ts";
import type { Amounts } from "../ledger/amounts.ts";
import type { Fleet } from "../ledger/fleet.ts";
import type { Workload } from "../ledger/workload.ts";
import type { Itinerary } from "./itinerary.ts";
import { type Gauge, gaugesOf, Ladder, loadWith, weightOf } from "./load.ts";
import type { Breathe } from "./plan.ts";
import { trial } from "./trial.ts";

export type Limits = Readonly<{
  /** By how much a move must lower the load of the busier of its two hosts, from 0 to 1. */
  minGain: number;
  maxMoves: number;
  breathe: Breathe;
}>;

type Prospect = Readonly<{ target: Gauge; peak: number }>;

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
  const ladder = new Ladder(await gaugesOf(ledger, hosts, limits.breathe));
  for (let hasMoved = true; hasMoved; ) {
    hasMoved = false;
    const untried = new Ladder(ladder.gauges);
    for (let source = untried.gauges.pop(); source; source = untried.gauges.pop()) {
      if (itinerary.length >= limits.maxMoves) return;
      const target = await relieve(itinerary, source, ladder.gauges, limits);
      if (target === undefined) continue;
      hasMoved = true;
      for (const old of [source, target]) {
        for (const fresh of await gaugesOf(ledger, [old.host], limits.breathe)) {
          ladder.replace(old, fresh);
          untried.replace(old, fresh);
        }
      }
    }
  }
}

/** Makes the best move off one host, and returns its target. */
async function relieve<T extends Terms>(
  itinerary: Itinerary<T>,
  source: Gauge,
  ladder: readonly Gauge[],
  { minGain, breathe }: Limits,
): Promise<Gauge | undefined> {
  const ceiling = source.load - minGain + rounding;
  const bySize = new Map<Amounts, Prospect[]>();
  const options: Readonly<{ id: string; size: Amounts; first: Prospect[] }>[] = [];
  for (const [id, size] of itinerary.board.ledger.reportOf(source.host)?.workloads ?? []) {
    if (!size) continue;
    await breathe();
    const first = bySize.get(size) ?? prospects(source, size, ladder, ceiling, firstLook);
    bySize.set(size, first);
    if (first.length > 0) options.push({ id, size, first });
  }
  options.sort((a, b) => (a.first[0]?.peak ?? 0) - (b.first[0]?.peak ?? 0));

  for (const { id, size, first } of options) {
    const item = await itinerary.itemOn(source.host, id);
    if (!item) continue;
    const bestOf = (all: readonly Prospect[]) => {
      const names = all.map(({ target }) => target.host);
      const { hosts, hearing } = trial(itinerary.board, item, names.length, names);
      const accepted = new Set(hosts);
      const suits = keepsSoftRule(item.workload, source.host, hearing.fleet);
      return all.find(({ target: { host } }) => accepted.has(host) && suits(host))?.target;
    };
    await breathe();
    const everyOne = () => prospects(source, size, ladder, ceiling, ladder.length);
    const target = bestOf(first) ?? (first.length < firstLook ? undefined : bestOf(everyOne()));
    if (target && itinerary.send(item, target.host)) return target;
  }
  return undefined;
}

/** The emptiest hosts with which both ends stay under the ceiling, the lowest peak first. */
function prospects(
  source: Gauge,
  size: Amounts,
  ladder: readonly Gauge[],
  ceiling: number,
  count: number,
): Prospect[] {
  const found: Prospect[] = [];
  const weight = weightOf(size);
  const relieved = loadWith(source, weight, -1);
  if (relieved > ceiling) return found;
  for (const target of ladder) {
    if (target.load > ceiling || found.length === count) break;
    const peak = Math.max(relieved, loadWith(target, weight, 1));
    if (peak <= ceiling) found.push({ target, peak });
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
