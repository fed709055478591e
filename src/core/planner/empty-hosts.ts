import type { Terms } from "../engine/step.ts";
import { amountOf } from "../ledger/amounts.ts";
import { hostNamed } from "../ledger/fleet.ts";
import { planDrain, withdraw } from "./drain.ts";
import type { Limits } from "./even-out.ts";
import type { Itinerary } from "./itinerary.ts";
import type { Movable, Objection } from "./plan.ts";

/** There are many hosts to try, and none of them has to be emptied. */
const patience = 100;

/** Empties the host that takes the fewest moves onto those that stay in use, until none can be. */
export async function emptyHosts<T extends Terms>(
  itinerary: Itinerary<T>,
  hosts: readonly string[],
  limits: Limits,
): Promise<void> {
  const { ledger } = itinerary.board;
  const countOn = (name: string) => ledger.reportOf(name)?.workloads.size ?? 0;
  const inUse = new Set(hosts.filter((name) => countOn(name) > 0));
  for (let before = Number.POSITIVE_INFINITY; inUse.size < before; ) {
    before = inUse.size;
    for (const name of [...inUse].sort((a, b) => countOn(a) - countOn(b))) {
      if (itinerary.length + countOn(name) > limits.maxMoves) continue;
      await limits.breathe();
      if (await empty(itinerary, name, inUse, limits)) inUse.delete(name);
    }
  }
}

async function empty<T extends Terms>(
  itinerary: Itinerary<T>,
  name: string,
  inUse: ReadonlySet<string>,
  { breathe }: Limits,
): Promise<boolean> {
  const { board } = itinerary;
  const host = hostNamed(board.ledger.view(), name);
  // What is promised there would keep the host in use anyway.
  if (!host || Object.values(host.held).some(Boolean)) return false;
  let gapBytes = -Math.max(host.freeBytes, 0);
  for (const other of board.ledger.hosts) {
    if (other.freeBytes > 0 && inUse.has(other.name)) gapBytes += other.freeBytes;
  }
  if (gapBytes < amountOf(host.used, "memory")) return false;

  const items: Movable<T>[] = [];
  for (const id of host.workloads.keys()) {
    const item = await itinerary.itemOn(name, id);
    if (!item) return false;
    const objection: Objection<T> = (target, planned) =>
      inUse.has(target.name) ? item.objection?.(target, planned) : "is not in use";
    items.push({ ...item, objection });
  }
  const plan = await planDrain(board, items, { lastResort: new Set(), breathe, patience });
  withdraw(board, plan.steps);
  return plan.blockers.length === 0 && plan.steps.every((it) => itinerary.send(it.item, it.target));
}
