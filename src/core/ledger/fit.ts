import {
  type Amounts,
  amountOf,
  dedicatedCpu,
  isPool,
  mapAmounts,
  nothing,
  ordinaryMemory,
  plus,
} from "./amounts.ts";
import {
  type Guest,
  hasDedicatedCpus,
  hasPools,
  needsPool,
  type Seat,
  seatOn,
} from "./cell-fit.ts";
import type { Claim } from "./holds.ts";
import type { Cell, Host } from "./host.ts";
import { match } from "./matching.ts";
import { arePlain, emptiestFirst, plainSeating } from "./plain-cells.ts";
import { graver, nearer, shortfall, shortfallReasons } from "./shortfall.ts";
import { never, type Reasons, type Rejection, type Unchecked, unchecked } from "./verdict.ts";
import type { GuestCell, Workload } from "./workload.ts";

export const fitReasons: Reasons = {
  ...shortfallReasons,
  "too-few-cells": "has {hostCells} NUMA cells, and needs {guestCells}",
  "no-page-pool": "has no {pool} pool",
  "not-whole-pages": "cannot make {memoryBytes} out of {pageBytes} pages",
  "no-cell-data": "reports no NUMA cells, so it was judged on totals",
  "no-pool-data": "reports no huge page pools, so the page size was not checked",
  "no-resource-data": "does not report {resource}, so it was not checked",
  "no-pinning-data": "does not say which CPUs are for pinning, so any counted",
};

/** How a workload goes onto a host. */
export type Fit = Pick<Claim, "charge" | "cells"> &
  Readonly<{ kind: "fit"; caveat: Unchecked | undefined }>;

type Demand = Pick<Workload, "resources" | "storage" | "cells" | "vetted"> &
  Readonly<{ reservation?: string | undefined }>;

/**
 * The one test of room: totals, cells and page pools. With `copies`, the totals must take
 * that many such workloads.
 */
export function fitting(demand: Demand, copies = 1): (host: Host) => Fit | Rejection {
  const { cpu: _cpu, memory: _memory, ...others } = demand.resources;
  const doubtful = demand.vetted ? Object.keys(others) : [];
  // A caller that has judged storage knows its pools, which no host reports.
  const storage = demand.vetted ? [] : Object.keys(demand.storage ?? nothing);
  if (doubtful.length + storage.length === 0) return fittingKnown(demand, copies);
  const tests = new Map<string, (host: Host) => Fit | Rejection>();
  return (host) => {
    const unknown = doubtful.filter((resource) => !(resource in host.capacity));
    const local = storage.filter((resource) => resource in host.capacity);
    const key = `${unknown}/${local}`;
    const test = tests.get(key) ?? fittingSome(demand, copies, unknown, local);
    tests.set(key, test);
    return test(host);
  };
}

/** Leaves out the `unknown` resources, and takes in the `local` storage. */
function fittingSome(demand: Demand, copies: number, unknown: string[], local: string[]) {
  const resources = Object.fromEntries([
    ...Object.entries(demand.resources).filter(([resource]) => !unknown.includes(resource)),
    ...Object.entries(demand.storage ?? nothing).filter(([resource]) => local.includes(resource)),
  ]);
  const test = fittingKnown({ ...demand, resources }, copies);
  if (unknown.length === 0) return test;
  const caveat = unchecked("no-resource-data", { resource: unknown.join(", ") });
  return (host: Host) => {
    const fit = test(host);
    return fit.kind === "fit" ? { ...fit, caveat } : fit;
  };
}

function fittingKnown(demand: Demand, copies: number): (host: Host) => Fit | Rejection {
  if (demand.cells.length === 0) {
    const fit: Fit = { kind: "fit", charge: demand.resources, cells: [], caveat: undefined };
    const lacking = totalsTest(demand.resources, copies);
    return (host) => lacking(host) ?? fit;
  }
  const matched = fittingMatched(demand, copies);
  const [guest] = demand.cells;
  if (!guest || !arePlain(demand.cells) || dedicatedCpu in demand.resources) return matched;

  const count = demand.cells.length;
  const { cpu: _cpu, memory: _memory, ...unbound } = demand.resources;
  const charge = { cpu: guest.sharedCpus * count, memory: guest.memoryBytes * count, ...unbound };
  const seat = plainSeating(guest, count);
  const [lacking, lackingUnbound] = [totalsTest(charge, copies), totalsTest(unbound, copies)];
  return (host) => {
    if (host.isFromCaller || host.cells.length < count) return matched(host);
    const cells = seat(host.cells);
    if ("kind" in cells) return graver(cells, lackingUnbound(host)) ?? cells;
    return lacking(host) ?? { kind: "fit", charge, cells, caveat: undefined };
  };
}

function fittingMatched(demand: Demand, copies: number): (host: Host) => Fit | Rejection {
  const { cpu: _cpu, memory: _memory, ...unbound } = demand.resources;
  const attempt = (host: Host, cells: readonly GuestCell[]): Fit | Rejection => {
    // The workload that a reservation is for will be seated by the caller too.
    const isLeftToCaller = (demand.vetted || demand.reservation) && host.isFromCaller;
    const fit = isLeftToCaller ? onTotals(host, demand) : fitCells(host, cells, demand.vetted);
    if (fit.kind !== "fit") return graver(fit, totalsTest(unbound, copies)(host)) ?? fit;
    const charge = plus(fit.charge, unbound);
    // Without a set of CPUs for pinning there is no such total, and the cells have decided.
    const { [dedicatedCpu]: _pinned, ...shared } = charge;
    const totals = hasDedicatedCpus(host) ? charge : shared;
    return totalsTest(totals, copies)(host) ?? { ...fit, charge };
  };
  const takesAnyPages = demand.cells.some((guest) => guest.pageSize === "any");
  return (host) => {
    const fit = attempt(host, demand.cells);
    if (fit.kind === "fit" || !takesAnyPages) return fit;
    for (const cells of otherPages(host, demand.cells, String(fit.facts.resource))) {
      const other = attempt(host, cells);
      if (other.kind === "fit") return other;
    }
    return fit;
  };
}

/** Rules for cells, applied to totals, would refuse guests that the caller has seated. */
function onTotals(host: Host, { resources, cells }: Demand): Fit {
  const { sharedCpus, dedicatedCpus } = cells.reduce(merged);
  const pinnedApart = hasDedicatedCpus(host) ? dedicatedCpus : 0;
  const charge = {
    cpu: Math.min(sharedCpus + dedicatedCpus - pinnedApart, amountOf(resources, "cpu")),
    memory: amountOf(resources, "memory"),
    ...(dedicatedCpus > 0 && { [dedicatedCpu]: dedicatedCpus }),
  };
  return { kind: "fit", charge, cells: [], caveat: unchecked("no-cell-data") };
}

const ordinaryName = "ordinary memory";

/**
 * Reservations and unbound guests take memory from the host but from no cell, and a cell's pool
 * may be overdrawn. So guests that take any pages can fail the totals on the emptiest cells, and
 * pass on others, where they get another kind than the `short` one.
 */
function otherPages(host: Host, guests: readonly GuestCell[], short: string) {
  if (!hasPools(host) || (short !== ordinaryName && !isPool(short))) return [];
  const change = short === ordinaryName ? ({ pageSize: "large" } as const) : { shuns: short };
  const ways: (readonly Guest[])[] = [];
  const largestFirst = [...guests.entries()].sort(([, a], [, b]) => b.memoryBytes - a.memoryBytes);
  for (const [at, guest] of largestFirst) {
    if (guest.pageSize !== "any") continue;
    const way = (ways.at(-1) ?? guests).with(at, { ...guest, ...change });
    if (fitCells(host, way, false).kind === "fit") ways.push(way);
  }
  return ways;
}

function totalsTest(charge: Amounts, copies: number): (host: Host) => Rejection | undefined {
  const need = mapAmounts(charge, (amount) => amount * copies);
  const cpuCount = amountOf(need, "cpu");
  const bytes = amountOf(need, "memory");
  const ordinaryBytes = ordinaryMemory(need);
  const others = Object.entries(need)
    .map(([resource, amount]) => ({ resource, amount }))
    .filter(({ resource, amount }) => resource !== "cpu" && resource !== "memory" && amount > 0);
  return (host) => {
    let rejection: Rejection | undefined;
    if (bytes > host.freeBytes && bytes > 0) {
      rejection = shortfall("memory", bytes, host.freeBytes, host.memoryBytes);
    }
    if (ordinaryBytes > host.freeOrdinaryBytes && ordinaryBytes > 0) {
      const capacity = ordinaryMemory(host.capacity);
      if (!rejection || ordinaryBytes > capacity) {
        const free = host.freeOrdinaryBytes;
        rejection = graver(rejection, shortfall(ordinaryName, ordinaryBytes, free, capacity));
      }
    }
    if (cpuCount > host.freeCpuCount && cpuCount > 0) {
      rejection = graver(rejection, shortfall("cpu", cpuCount, host.freeCpuCount, host.cpuCount));
    }
    for (const { resource, amount } of others) {
      // A read of its own: `amountOf` sees so many kinds of record that it is slow for all.
      if (amount <= (host.free[resource] ?? 0)) continue;
      const free = amountOf(host.free, resource);
      const capacity = amountOf(host.capacity, resource);
      rejection = graver(rejection, shortfall(resource, amount, free, capacity));
    }
    return rejection;
  };
}

function fitCells(host: Host, cells: readonly GuestCell[], vetted: boolean): Fit | Rejection {
  let guests = cells;
  let caveat: Unchecked | undefined;
  if (guests.some((guest) => guest.dedicatedCpus > 0) && !hasDedicatedCpus(host)) {
    caveat = unchecked("no-pinning-data");
  }
  if (vetted && guests.some(needsPool) && !hasPools(host)) {
    guests = guests.map((guest) => ({ ...guest, pageSize: "small" }));
    caveat = unchecked("no-pool-data");
  }
  if (host.cells.length === 0) {
    const seat = seatOn(host, guests.reduce(merged));
    if (seat.kind !== "seat") return seat;
    return { kind: "fit", charge: seat.charge, cells: [], caveat: unchecked("no-cell-data") };
  }
  if (guests.length > host.cells.length) {
    return never("too-few-cells", { hostCells: host.cells.length, guestCells: guests.length });
  }
  const seated = seatAll(guests, emptiestFirst(host.cells));
  if (!Array.isArray(seated)) return seated;
  const charge = seated.reduce((sum, cell) => plus(sum, cell.charge), nothing);
  return { kind: "fit", charge, cells: seated, caveat };
}

const merged = (a: GuestCell, b: GuestCell): GuestCell => ({
  sharedCpus: a.sharedCpus + b.sharedCpus,
  dedicatedCpus: a.dedicatedCpus + b.dedicatedCpus,
  memoryBytes: a.memoryBytes + b.memoryBytes,
  pageSize: a.pageSize,
});

function seatAll(guests: readonly GuestCell[], cells: readonly Cell[]) {
  const seats = guests.map((guest) => cells.map((cell) => seatOn(cell, guest)));
  const matchWhere = (allows: (seat: Seat | Rejection | undefined) => boolean) =>
    match(guests.length, cells.length, (guest, place) => allows(seats[guest]?.[place]));

  const today = matchWhere((seat) => seat?.kind === "seat");
  if (today.ok) {
    return today.places.flatMap((place, guest) => {
      const [seat, cell] = [seats[guest]?.[place], cells[place]];
      return seat?.kind === "seat" && cell ? [{ id: cell.id, charge: seat.charge }] : [];
    });
  }
  // The nearest miss is the best of the cells that the crowded guests cannot take.
  const ever = matchWhere((seat) => seat?.kind !== "never");
  const { guests: crowded, contested } = ever.ok ? today : ever;
  return crowded
    .flatMap((guest) => seats[guest]?.filter((_, place) => !contested.has(place)) ?? [])
    .filter((seat) => seat.kind !== "seat")
    .reduce(nearer);
}
