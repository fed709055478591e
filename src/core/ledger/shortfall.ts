import { amountOf, formatAmount } from "./amounts.ts";
import type { Room } from "./host.ts";
import { type Facts, never, notNow, type Reasons, type Rejection } from "./verdict.ts";

export const shortfallReasons: Reasons = {
  "no-room": "{resource} is short by {short}: needs {need}, {free} free",
  "too-small": "has {capacity} of {resource} in all, and needs {need}",
  "no-room-on-cell": "{resource} is short by {short} on cell {cell}: needs {need}, {free} free",
  "cell-too-small":
    "{resource} is short by {short} on cell {cell}, even when empty: needs {need} of {capacity}",
};

/** Why `need` does not go into `free`, on a host or on one of its cells. */
export function shortfall(
  resource: string,
  need: number,
  free: number,
  capacity: number,
  cell?: number,
): Rejection {
  if (need > capacity) {
    const short = need - capacity;
    return cell === undefined
      ? never("too-small", { resource, need, capacity, short }, short / need)
      : never("cell-too-small", { resource, need, capacity, short, cell }, short / need);
  }
  const short = need - free;
  const gap = Math.min(short / need, 1);
  return cell === undefined
    ? notNow("no-room", { resource, need, free, short }, gap)
    : notNow("no-room-on-cell", { resource, need, free, short, cell }, gap);
}

/** Says where the room is, if a host that looks empty is short of it. */
export function heldRemark({ held }: Room, code: string, facts: Facts): string {
  const resource = String(facts.resource);
  const amount = code === "no-room" ? amountOf(held, resource) : 0;
  if (amount <= 0) return "";
  return `; ${formatAmount(resource, amount)} is held by claims, reservations or moves`;
}

/** Of two reasons that both hold, the one to report: a lasting one, else the first. */
export function graver(a: Rejection | undefined, b: Rejection | undefined): Rejection | undefined {
  return !a || (a.kind === "not-now" && b?.kind === "never") ? b : a;
}

/** Of two ways that both fail, the one that is closer to working. */
export function nearer(a: Rejection | undefined, b: Rejection): Rejection {
  if (!a) return b;
  if (a.kind !== b.kind) return a.kind === "not-now" ? a : b;
  return b.gap < a.gap ? b : a;
}
