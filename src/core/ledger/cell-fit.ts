import {
  type Amounts,
  amountOf,
  dedicatedCpu,
  isPool,
  ordinaryMemory,
  pageBytesOf,
  poolName,
} from "./amounts.ts";
import type { Room } from "./host.ts";
import { graver, nearer, shortfall } from "./shortfall.ts";
import { never, type Rejection } from "./verdict.ts";
import type { GuestCell } from "./workload.ts";

/** What a guest cell would take from a host cell. */
export type Seat = Readonly<{ kind: "seat"; charge: Amounts }>;

/** With `shuns`, it takes no cell in which it would be given pages of that pool. */
export type Guest = GuestCell & Readonly<{ shuns?: string }>;

type Place = Room & Readonly<{ id?: number }>;

/** No architecture's base page is larger, and a guest that asks for the base page needs no pool. */
const largestBasePageBytes = 64 * 1024;

export const hasPools = ({ capacity }: Room) => Object.keys(capacity).some(isPool);

export const hasDedicatedCpus = ({ capacity }: Room) => Object.hasOwn(capacity, dedicatedCpu);

export function needsPool({ pageSize = "small" }: GuestCell): boolean {
  return typeof pageSize === "number" ? pageSize > largestBasePageBytes : pageSize === "large";
}

/** Nova's rules for one guest cell on one host cell. */
export function seatOn(place: Place, guest: Guest): Seat | Rejection {
  const { sharedCpus, dedicatedCpus, memoryBytes } = guest;
  // Where nothing says which CPUs are for pinning, any may be, but none of them twice.
  const cpu = hasDedicatedCpus(place) ? sharedCpus : sharedCpus + dedicatedCpus;
  const pool = poolFor(place, guest);
  const rejection = graver(
    graver(cpuShortfall(place, cpu), pinningShortfall(place, dedicatedCpus)),
    typeof pool === "object" ? pool : undefined,
  );
  if (rejection) return rejection;
  if (typeof pool === "string" && pool === guest.shuns) return never("no-page-pool", { pool });
  const charge: Record<string, number> = { cpu, memory: memoryBytes };
  if (dedicatedCpus > 0) charge[dedicatedCpu] = dedicatedCpus;
  if (typeof pool === "string") charge[pool] = memoryBytes;
  return { kind: "seat", charge };
}

function lack(place: Place, resource: string, need: number, free: number, capacity: number) {
  const fits = need === 0 || (need <= free && need <= capacity);
  return fits ? undefined : shortfall(resource, need, free, capacity, place.id);
}

/** A guest is never overcommitted against itself, whatever the ratio. */
function cpuShortfall(place: Place, need: number): Rejection | undefined {
  return lack(place, "cpu", need, amountOf(place.free, "cpu"), amountOf(place.physical, "cpu"));
}

function pinningShortfall(place: Place, need: number): Rejection | undefined {
  if (need === 0) return undefined;
  const configured = hasDedicatedCpus(place);
  const capacity = amountOf(place.physical, configured ? dedicatedCpu : "cpu");
  const taken = amountOf(place.used, dedicatedCpu) + amountOf(place.held, dedicatedCpu);
  return lack(place, dedicatedCpu, need, capacity - taken, capacity);
}

/** The pool that the guest's memory comes from: undefined for ordinary memory. */
function poolFor(place: Place, guest: GuestCell): string | Rejection | undefined {
  const { pageSize = "small", memoryBytes } = guest;
  if (!needsPool(guest) && pageSize !== "any") return ordinaryShortfall(place, guest);

  let closest: Rejection | undefined;
  for (const { pool, pageBytes } of poolsBiggestFirst(place)) {
    if (typeof pageSize === "number" && pageSize !== pageBytes) continue;
    const rejection =
      memoryBytes % pageBytes === 0
        ? lack(place, pool, memoryBytes, amountOf(place.free, pool), amountOf(place.capacity, pool))
        : never("not-whole-pages", { memoryBytes, pageBytes });
    if (!rejection) return pool;
    closest = nearer(closest, rejection);
  }
  if (pageSize === "any") {
    const rejection = ordinaryShortfall(place, guest);
    return rejection && nearer(closest, rejection);
  }
  const pool = typeof pageSize === "number" ? poolName(pageSize) : "huge page";
  return closest ?? never("no-page-pool", { pool });
}

function poolsBiggestFirst({ capacity }: Place) {
  return Object.keys(capacity)
    .map((pool) => ({ pool, pageBytes: pageBytesOf(pool) ?? 0 }))
    .filter(({ pool, pageBytes }) => pageBytes > 0 && amountOf(capacity, pool) > 0)
    .sort((a, b) => b.pageBytes - a.pageBytes);
}

/** Only a guest with neither a page size nor pinned CPUs may use overcommitted memory. */
function ordinaryShortfall(place: Place, guest: GuestCell): Rejection | undefined {
  const physical = ordinaryMemory(place.physical);
  const mayOvercommit = guest.pageSize === undefined && guest.dedicatedCpus === 0;
  const overcommit = Math.max(ordinaryMemory(place.capacity) - physical, 0);
  const free = ordinaryMemory(place.free) - (mayOvercommit ? 0 : overcommit);
  return lack(place, "memory", guest.memoryBytes, free, physical);
}
