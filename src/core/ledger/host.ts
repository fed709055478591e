import { type Amounts, amountOf, nothing } from "./amounts.ts";
import type { Seating } from "./holds.ts";

/** The size and use of a host or of one of its NUMA cells, as reported. */
export type Extent = Readonly<{
  physical: Amounts;
  /** After overcommit. */
  capacity: Amounts;
  used: Amounts;
}>;

/** An extent with the ledger's holds taken off. An overfull one has negative free amounts. */
export type Room = Extent & Readonly<{ held: Amounts; free: Amounts }>;

export type Cell = Room & Readonly<{ id: number }>;

/**
 * - `live`: the figures are current.
 * - `stale`: it had figures, but they can no longer be trusted.
 * - `unknown`: it has never reported any, or is just a name that a caller offered.
 */
export type HostState = "live" | "stale" | "unknown";

type Identity<Facts> = Readonly<{
  name: string;
  state: HostState;
  /** Why the host takes no new workloads. */
  closed: string | undefined;
  zone: string | undefined;
  labels: ReadonlyMap<string, string>;
  traits: ReadonlySet<string>;
  /** By id, each with its share of `used` where the host reports that. */
  workloads: ReadonlyMap<string, Amounts | undefined>;
  /** Its figures are the caller's own books, which keep totals and say nothing of cells. */
  isFromCaller?: boolean | undefined;
  /**
   * Whatever else the host's domain knows. Hosts may share one such record only if they also
   * agree in zone, traits and `closed`.
   */
  facts: Facts;
}>;

/** Whose a running workload is: the keys that it carries, and that of its zone holds. */
export type Owner = Readonly<{ project: string; account: string; keys: readonly string[] }>;

/** What a resource says about a host. */
export type HostReport<Facts> = Identity<Facts> &
  Extent &
  Readonly<{
    cells: readonly (Extent & Readonly<{ id: number }>)[];
    /** For the workloads whose host says so: their use by cell id. */
    seats?: ReadonlyMap<string, ReadonlyMap<number, Amounts>> | undefined;
    /** For the workloads whose owner is known. */
    owners?: ReadonlyMap<string, Owner> | undefined;
  }>;

/** A report with every hold folded in. It never changes: the ledger replaces it. */
export type Host<Facts = unknown> = Identity<Facts> &
  Room &
  Readonly<{
    cells: readonly Cell[];
    /** Workloads that were sent here and have not shown up yet. */
    openClaims: number;
    /** Their claims, and the planned moves that hold room here. */
    promised: readonly Seating[];
    // Copies of the figures that every decision reads for every host.
    cpuCount: number;
    freeCpuCount: number;
    memoryBytes: number;
    freeBytes: number;
    /** Free memory outside the huge page pools. */
    freeOrdinaryBytes: number;
    /**
     * A small number that is the host's own while the ledger has it, for tables to go by.
     * It is -1 in a record that shows the host in some other way than the ledger does.
     */
    ordinal: number;
  }>;

/** Every host record is made here, so that all have one layout, with the busiest fields first. */
export function hostRecord<Facts>(
  report: Omit<HostReport<Facts>, "used" | "cells">,
  room: Omit<Host<Facts>, keyof typeof report | "ordinal">,
  name = report.name,
  ordinal = -1,
): Host<Facts> {
  return {
    state: report.state,
    facts: report.facts,
    cpuCount: room.cpuCount,
    freeCpuCount: room.freeCpuCount,
    memoryBytes: room.memoryBytes,
    freeBytes: room.freeBytes,
    freeOrdinaryBytes: room.freeOrdinaryBytes,
    openClaims: room.openClaims,
    ordinal,
    name,
    closed: report.closed,
    zone: report.zone,
    traits: report.traits,
    labels: report.labels,
    workloads: report.workloads,
    physical: report.physical,
    capacity: report.capacity,
    used: room.used,
    held: room.held,
    free: room.free,
    cells: room.cells,
    isFromCaller: report.isFromCaller,
    promised: room.promised,
  };
}

/** What a host uses or holds beyond its capacity. A claim that waits for moves is no such fault. */
export function deficitOf({ free, capacity, promised }: Host): Amounts {
  let deficit = nothing;
  for (const resource in free) {
    let short = -amountOf(free, resource);
    if (short <= 0 || !(resource in capacity)) continue;
    for (const seating of promised)
      if ("plan" in seating) short -= amountOf(seating.charge, resource);
    if (short > 0) deficit = { ...deficit, [resource]: short };
  }
  return deficit;
}

/** Whether a record is of the same host, report and promises. The ledger also makes mere copies. */
export function isUnchanged(before: Host | undefined, now: Host): boolean {
  return (
    before === now ||
    (before?.workloads === now.workloads &&
      before.facts === now.facts &&
      before.promised === now.promised &&
      before.labels === now.labels &&
      before.closed === now.closed &&
      before.name === now.name)
  );
}

const noEntries: ReadonlyMap<string, never> = new Map<string, never>();
const noTraits: ReadonlySet<string> = new Set();

export function unknownHostReport<Facts>(name: string, facts: Facts): HostReport<Facts> {
  return {
    name,
    state: "unknown",
    closed: undefined,
    zone: undefined,
    labels: noEntries,
    traits: noTraits,
    workloads: noEntries,
    facts,
    physical: nothing,
    capacity: nothing,
    used: nothing,
    cells: [],
  };
}
