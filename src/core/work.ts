/** Long work that can be put down: it yields wherever its runner may let others go first. */
export type Work<T> = Generator<undefined, T, undefined>;

/** Items between two yields. A few hundred take well under a millisecond. */
const stride = 512;

/** Does all of it at once, for work that is known to be small. */
export function finish<T>(work: Work<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* each<T>(items: Iterable<T>, visit: (item: T) => unknown): Work<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % stride === 0) yield;
  }
}

/** Like `map`, without the items that give nothing. */
export function* mapped<T, R>(items: Iterable<T>, make: (item: T) => R | undefined): Work<R[]> {
  const results: R[] = [];
  yield* each(items, (item) => {
    const result = make(item);
    if (result !== undefined) results.push(result);
  });
  return results;
}

type KeyOf<T> = (item: T) => string | null | undefined;

/** Items with no key are left out. Of two with one key, the later counts. */
export function* indexed<T>(items: Iterable<T>, keyOf: KeyOf<T>): Work<Map<string, T>> {
  const index = new Map<string, T>();
  yield* each(items, (item) => {
    const key = keyOf(item);
    if (key) index.set(key, item);
  });
  return index;
}

/** Items with no key are left out. */
export function* grouped<T>(items: Iterable<T>, keyOf: KeyOf<T>): Work<Map<string, T[]>> {
  const groups = new Map<string, T[]>();
  yield* each(items, (item) => {
    const key = keyOf(item);
    if (key && !groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
}

/** A stable merge sort. The built-in one cannot be interrupted. */
export function* sorted<T extends object>(
  items: readonly T[],
  compare: (a: T, b: T) => number,
): Work<T[]> {
  yield;
  if (items.length <= stride) return items.toSorted(compare);
  const half = items.length >> 1;
  const left = yield* sorted(items.slice(0, half), compare);
  const right = yield* sorted(items.slice(half), compare);
  const merged: T[] = [];
  for (let l = 0, r = 0; ; ) {
    const a = left[l];
    const b = right[r];
    if (!a || !b) return merged.concat(left.slice(l), right.slice(r));
    const isLeftFirst = compare(a, b) <= 0;
    if (isLeftFirst) l++;
    else r++;
    if (merged.push(isLeftFirst ? a : b) % stride === 0) yield;
  }
}
