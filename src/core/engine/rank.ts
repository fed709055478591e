import { scratch } from "./scratch.ts";

type Order = (a: number, b: number) => number;

/** The first `size` of the items that it is offered, without sorting the rest. */
export class Shortlist<Item> {
  readonly items: Item[] = [];
  readonly #size: number;
  readonly #order: (a: Item, b: Item) => number;

  constructor(size: number, order: (a: Item, b: Item) => number) {
    this.#size = size;
    this.#order = order;
  }

  /** The item that a newcomer has to beat, once the list is full. */
  get bar(): Item | undefined {
    return this.items[this.#size - 1];
  }

  offer(item: Item): void {
    const place = this.items.findLastIndex((other) => this.#order(other, item) <= 0) + 1;
    this.items.splice(place, 0, item);
    if (this.items.length > this.#size) this.items.pop();
  }
}

/** By score, then by the caller's weight, then as the hosts came. */
function rankOrder(scores: Float64Array, weights: Float64Array): Order {
  return (a, b) =>
    (scores[b] ?? 0) - (scores[a] ?? 0) || (weights[b] ?? 0) - (weights[a] ?? 0) || a - b;
}

/** The indexes of the `count` best hosts, best first. */
export function rank(scores: Float64Array, weights: Float64Array, count: number): number[] {
  const order = rankOrder(scores, weights);
  return count <= 64 ? selectBest(scores, order, count) : sortAll(scores, order).slice(0, count);
}

/** The first of `rank`, in one tight pass. */
export function leader(scores: Float64Array, weights: Float64Array): number | undefined {
  let best = 0;
  let bestScore = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < scores.length; index++) {
    const score = scores[index] ?? 0;
    if (score < bestScore) continue;
    if (score === bestScore && (weights[index] ?? 0) <= (weights[best] ?? 0)) continue;
    best = index;
    bestScore = score;
  }
  return scores.length > 0 ? best : undefined;
}

function selectBest(scores: Float64Array, order: Order, count: number): number[] {
  const best = new Shortlist(count, order);
  let bar: number | undefined;
  let barScore = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < scores.length; index++) {
    if ((scores[index] ?? 0) < barScore || (bar !== undefined && order(bar, index) < 0)) continue;
    best.offer(index);
    bar = best.bar;
    if (bar !== undefined) barScore = scores[bar] ?? 0;
  }
  return best.items;
}

const indexSpan = 2 ** 20;
const scoreSpan = 2 ** 32;

/**
 * A native sort of plain numbers is several times faster than one with a comparator. So each
 * key packs a rounded score and an index, and only runs that round alike are compared exactly.
 */
function sortAll(scores: Float64Array, order: Order): number[] {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < scores.length; index++) {
    const score = scores[index] ?? 0;
    if (score < low) low = score;
    if (score > high) high = score;
  }
  const stretch = scoreSpan / (high - low);
  const usable = Number.isFinite(stretch) && stretch > 0;
  const keys = scratch.column(scores.length);
  for (let index = 0; index < keys.length; index++) {
    const rounded = usable ? Math.floor((high - (scores[index] ?? 0)) * stretch) : 0;
    keys[index] = rounded * indexSpan + index;
  }
  keys.sort();

  const ranking: number[] = [];
  let run = { start: 0, base: 0, inOrder: true };
  for (let place = 0; place < keys.length; place++) {
    const key = keys[place] ?? 0;
    if (key - run.base >= indexSpan) {
      if (!run.inOrder) sortTail(ranking, run.start, order);
      run = { start: place, base: Math.floor(key / indexSpan) * indexSpan, inOrder: true };
    }
    const index = (key - run.base) | 0;
    if (place > run.start && order(ranking[place - 1] ?? 0, index) > 0) run.inOrder = false;
    ranking.push(index);
  }
  if (!run.inOrder) sortTail(ranking, run.start, order);
  return ranking;
}

function sortTail(ranking: number[], start: number, order: Order): void {
  for (const index of ranking.splice(start).sort(order)) ranking.push(index);
}
