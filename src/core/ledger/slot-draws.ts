import { compareText } from "../text.ts";
import { type Amounts, amountOf, dedicatedCpu, largest, nothing, plus } from "./amounts.ts";
import type { Slot, WorkloadHold } from "./holds.ts";
import type { HostReport } from "./host.ts";

/** A workload's size, and the slots that it may take it from, the preferred first. */
export type Draw = Readonly<{ id: string; size: Amounts; slots: readonly string[] }>;

/** Pinned CPUs are reported under another name than they are asked for and reserved by. */
export function asRequested(use: Amounts): Amounts {
  const pinned = amountOf(use, dedicatedCpu);
  return pinned > 0 ? plus(use, { cpu: pinned }) : use;
}

/** What one host's workloads take from its slots, but for those that are `counted` already. */
export function drawsOf(
  { workloads, owners }: HostReport<unknown>,
  holds: readonly WorkloadHold[],
  slots: readonly Slot[],
  counted: Set<string | undefined>,
): Draw[] {
  const absorbing = slots.filter((slot) => slot.absorbs !== undefined);
  const absorbers = (id: string) =>
    (owners?.get(id)?.keys ?? []).flatMap((key) =>
      absorbing.filter((slot) => slot.absorbs === key).map((slot) => slot.id),
    );
  // Once the owner is known it has the last word, as a slot may have changed hands since the claim.
  const isLeft = (id: string, slot: Slot) => slot.standby || (slot.absorbs && owners?.has(id));
  const draws: Draw[] = [];
  const drawing = holds.filter((hold) => hold.slots.length > 0);
  // A fixed order, so that the result does not depend on the order of events.
  drawing.sort((a, b) => compareText(a.workloadId, b.workloadId) || compareText(a.kind, b.kind));
  for (const hold of drawing) {
    const { workloadId: id, size } = hold;
    if (counted.has(id) || (hold.kind === "tenancy" && !workloads.has(id))) continue;
    counted.add(id);
    if (hold.kind !== "tenancy") {
      draws.push({ id, size: largest(size, hold.charge), slots: hold.slots });
      continue;
    }
    const use = workloads.get(id) ?? size;
    const kept = hold.slots.filter((it) => !slots.some((s) => s.id === it && isLeft(id, s)));
    const isPinned = amountOf(use, dedicatedCpu) > 0;
    const own = absorbers(id);
    draws.push({
      id,
      size: isPinned ? largest(size, use) : use,
      slots: [...hold.slots.filter((it) => kept.includes(it) || own.includes(it)), ...own],
    });
  }
  if (absorbing.length === 0) return draws;
  for (const id of owners?.keys() ?? []) {
    const use = workloads.get(id);
    const own = use && !counted.has(id) ? absorbers(id) : [];
    if (use && own.length > 0) draws.push({ id, size: asRequested(use), slots: own });
  }
  return draws;
}

type Pot = { left: number; shares: Map<Draw, number> };

/**
 * What is left in each slot, and what each workload got, once all have taken what they can. A
 * draw with a choice of slots makes way for one without: else the order of the draws would leave
 * one slot unused and a workload outside it, and the host would be charged for both.
 */
export function afterDraws(vacant: ReadonlyMap<string, Amounts>, draws: readonly Draw[]) {
  const left = new Map(vacant);
  const taken = new Map<string, Amounts>();
  for (const resource of new Set(draws.flatMap((draw) => Object.keys(draw.size)))) {
    const pots = new Map<string, Pot>();
    for (const [id, amounts] of vacant) {
      const amount = amountOf(amounts, resource);
      if (amount > 0) pots.set(id, { left: amount, shares: new Map() });
    }
    for (const draw of draws) {
      let [rest, got] = [amountOf(draw.size, resource), 1];
      while (rest > 0 && got > 0) {
        got = take(pots, draw, rest, new Set());
        rest -= got;
      }
      const share = amountOf(draw.size, resource) - rest;
      if (share > 0) taken.set(draw.id, { ...taken.get(draw.id), [resource]: share });
    }
    for (const [id, pot] of pots) {
      left.set(id, { ...(left.get(id) ?? nothing), [resource]: pot.left });
    }
  }
  return { left, taken };
}

/** Finds some of `wanted` along one augmenting path, and returns how much. */
function take(pots: ReadonlyMap<string, Pot>, draw: Draw, wanted: number, tried: Set<Pot>): number {
  const own = draw.slots.flatMap((id) => pots.get(id) ?? []);
  const open = own.find((pot) => pot.left > 0);
  if (open) {
    const got = Math.min(open.left, wanted);
    open.left -= got;
    addShare(open, draw, got);
    return got;
  }
  for (const pot of own) {
    if (tried.has(pot)) continue;
    tried.add(pot);
    for (const [other, share] of pot.shares) {
      if (other === draw || share === 0) continue;
      const got = take(pots, other, Math.min(share, wanted), tried);
      if (got === 0) continue;
      addShare(pot, other, -got);
      addShare(pot, draw, got);
      return got;
    }
  }
  return 0;
}

function addShare({ shares }: Pot, draw: Draw, amount: number): void {
  shares.set(draw, (shares.get(draw) ?? 0) + amount);
}
