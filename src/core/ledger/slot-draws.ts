import { type Amounts, amountOf, nothing } from "./amounts.ts";

/** A workload's size, and the slots that it may take it from, the preferred first. */
export type Draw = Readonly<{ size: Amounts; slots: readonly string[] }>;

type Pot = { left: number; shares: Map<Draw, number> };

/**
 * What is left in each slot once the draws have taken all they can. A draw with a choice of
 * slots makes way for one without: else the order of the draws would leave one slot unused
 * and a workload outside it, and the host would be charged for both.
 */
export function afterDraws(
  vacant: ReadonlyMap<string, Amounts>,
  draws: readonly Draw[],
): ReadonlyMap<string, Amounts> {
  const left = new Map(vacant);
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
    }
    for (const [id, pot] of pots) {
      left.set(id, { ...(left.get(id) ?? nothing), [resource]: pot.left });
    }
  }
  return left;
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
