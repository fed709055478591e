import type { Terms } from "../engine/step.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { MultiMap } from "../multimap.ts";
import { emptyHosts } from "./empty-hosts.ts";
import { evenOut, type Limits } from "./even-out.ts";
import { type Describe, Itinerary } from "./itinerary.ts";
import { gaugesOf } from "./load.ts";
import type { Board, Breathe, Step } from "./plan.ts";

export type RebalanceOptions<T extends Terms> = Limits &
  Readonly<{ goal: "even" | "empty"; zone?: string | undefined; describe: Describe<T> }>;

export type Balance = Readonly<{ highestLoad: number; lowestLoad: number; hostsInUse: number }>;

export type RebalancePlan<T extends Terms> = Readonly<{
  /** Each fits once those before it are done. */
  steps: readonly Step<T>[];
  /** Whether it stopped at the limit on moves, with more perhaps to gain. */
  isCut: boolean;
  before: Balance;
  after: Balance;
}>;

/** Plans within each zone, from the fleet as it will be once the open moves are done. */
export async function planRebalance<T extends Terms>(
  fork: Board<T>,
  options: RebalanceOptions<T>,
): Promise<RebalancePlan<T>> {
  const { goal, zone, describe, maxMoves, breathe } = options;
  const itinerary = new Itinerary(fork, describe);
  await breathe();
  const hosts = fork.ledger.hosts.filter(
    (host) => host.state === "live" && !host.closed && (zone === undefined || host.zone === zone),
  );
  const zones = new MultiMap<string>();
  for (const host of hosts) zones.add(host.zone ?? "", host.name);
  const improve = goal === "even" ? evenOut : emptyHosts;
  for (const name of zones.keys()) await improve(itinerary, [...zones.get(name)], options);

  const names = hosts.map((host) => host.name);
  return {
    steps: await itinerary.steps(breathe),
    isCut: itinerary.length >= maxMoves,
    before: await balanceOf(fork.ledger, names, breathe),
    after: await balanceOf(itinerary.board.ledger, names, breathe),
  };
}

async function balanceOf(ledger: Ledger<unknown>, hosts: readonly string[], breathe: Breathe) {
  const loads = (await gaugesOf(ledger, hosts, breathe)).map(({ load }) => load);
  return {
    highestLoad: loads.reduce((a, b) => Math.max(a, b), 0),
    lowestLoad: loads.reduce((a, b) => Math.min(a, b), loads[0] ?? 0),
    hostsInUse: hosts.filter((name) => ledger.reportOf(name)?.workloads.size).length,
  };
}
