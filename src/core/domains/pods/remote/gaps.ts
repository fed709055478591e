import { type Amounts, amountOf, mapAmounts, plus } from "../../../ledger/amounts.ts";

/** So many pods of one size. */
type Batch = Readonly<{ size: Amounts; count: number }>;

export function covers(room: Amounts, need: Amounts): boolean {
  for (const it in need) if (amountOf(need, it) > amountOf(room, it)) return false;
  return true;
}

const keys = new WeakMap<Amounts, string>();

function keyOf(size: Amounts): string {
  let key = keys.get(size);
  if (key === undefined) {
    const taken = Object.entries(size).filter(([, amount]) => amount > 0);
    key = taken.sort().join(" ");
    keys.set(size, key);
  }
  return key;
}

/** The sizes, counted, without those of `less`. The order does not depend on that of the sizes. */
export function batchesOf(sizes: Iterable<Amounts>, less: readonly Batch[] = []): Batch[] {
  const batches = new Map<string, { size: Amounts; count: number }>();
  for (const size of sizes) {
    const batch = batches.get(keyOf(size));
    if (batch) batch.count++;
    else batches.set(keyOf(size), { size, count: 1 });
  }
  for (const { size, count } of less) {
    const batch = batches.get(keyOf(size));
    if (batch) batch.count -= count;
  }
  const inOrder = [...batches.keys()].sort().flatMap((key) => batches.get(key) ?? []);
  return inOrder.filter(({ count }) => count > 0);
}

/** How many times `room` holds `size`, for each resource that it takes. */
const ratios = (room: Amounts, size: Amounts) =>
  Object.entries(size).flatMap(([it, need]) => (need > 0 ? amountOf(room, it) / need : []));

const placesIn = (gap: Amounts, size: Amounts) => Math.floor(Math.min(...ratios(gap, size)));

/**
 * Whether a pod finds a gap wherever the others are put before it. Either one gap holds them all,
 * or the gaps have more places of its size than the others can spoil.
 */
function isSureOfGap(size: Amounts, others: readonly Batch[], gaps: readonly Amounts[]): boolean {
  const places = gaps.map((gap) => placesIn(gap, size));
  const mostInOne = Math.max(0, ...places);
  let left = places.reduce((sum, it) => sum + it, 0);
  let all = size;
  for (const { size: other, count } of others) {
    const together = mapAmounts(other, (amount) => amount * count);
    all = plus(all, together);
    left -= count * Math.min(Math.ceil(Math.max(...ratios(other, size))), mostInOne);
  }
  return left > 0 || gaps.some((gap) => covers(gap, all));
}

/**
 * Whether one more pod can be sent without stranding itself or a pod that is on its way. The remote
 * scheduler chooses the nodes and the order, so this has to hold for every choice.
 */
export function canJoin(size: Amounts, onTheirWay: readonly Batch[], gaps: readonly Amounts[]) {
  // A pod that fits nowhere takes nothing, and must not hold up the rest.
  const rivals = onTheirWay.filter((it) => gaps.some((gap) => covers(gap, it.size)));
  if (!isSureOfGap(size, rivals, gaps)) return false;
  return rivals.every((rival) => {
    const others = rivals.map((it) => (it === rival ? { ...it, count: it.count - 1 } : it));
    const joined = [...others, { size, count: 1 }];
    return isSureOfGap(rival.size, joined, gaps) || !isSureOfGap(rival.size, others, gaps);
  });
}
