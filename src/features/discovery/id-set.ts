import { quote } from "../../core/problems.ts";

/** Ids of CPUs or of cells, as one bit each. */
export type IdSet = bigint;

/** libvirt's own masks end here. */
export const maxId = 16_383;

export const only = (id: number): IdSet => 1n << BigInt(id);

export const firstIds = (count: number): IdSet => only(count) - 1n;

export const has = (set: IdSet, id: number) => (set & only(id)) !== 0n;

export const union = (sets: readonly IdSet[]): IdSet => sets.reduce((all, set) => all | set, 0n);

export const isSingle = (set: IdSet) => set !== 0n && (set & (set - 1n)) === 0n;

export function idsIn(set: IdSet): number[] {
  return [...set.toString(2)].reverse().flatMap((bit, id) => (bit === "1" ? id : []));
}

/** Reads `0-3,8,^2`. Parts apply from left to right, so `^5,4-7` keeps 5. */
export function parseIdSet(text: string): IdSet {
  let set = 0n;
  for (const part of text.split(",")) {
    const [, without, from, to = from] = /^(\^)?(\d+)(?:-(\d+))?$/.exec(part.trim()) ?? [];
    const [first, last] = [Number(from), Number(to)];
    if (!(first <= last)) throw new Error(`must be a set such as 0-3,8,^2, not ${quote(text)}`);
    if (last > maxId) throw new Error(`must have no id above ${maxId}, not ${quote(text)}`);
    const range = firstIds(last + 1) - firstIds(first);
    set = without ? set & ~range : set | range;
  }
  return set;
}
