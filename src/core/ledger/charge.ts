import {
  type Amounts,
  amountOf,
  beyond,
  largest,
  minus,
  nothing,
  ordinaryMemory,
  plus,
  within,
} from "./amounts.ts";
import type { Move, Seating, Slot, WorkloadHold } from "./holds.ts";
import { type Cell, type Host, type HostReport, hostRecord } from "./host.ts";
import { afterDraws, drawsOf } from "./slot-draws.ts";

/** Whose eyes a host is seen through. Nothing of a workload's own counts against it. */
export type Viewpoint = Readonly<{
  workload?: Readonly<{ id: string; resources: Amounts }>;
  /** The unused part of the slots with these keys is free. */
  keys: readonly string[];
  ignoredSlotTypes: readonly string[];
  /** Hosts as they would be with no workload on them, or on the way to them. */
  emptyHosts: boolean;
  /** The room of the moves that have not started is free. */
  overridesPlans?: boolean | undefined;
}>;

export const outsider: Viewpoint = { keys: [], ignoredSlotTypes: [], emptyHosts: false };

/** Whether a hold stands in the way of one who looks from here. */
export function countsFor({ workload, overridesPlans }: Viewpoint, hold: WorkloadHold): boolean {
  if (hold.workloadId === workload?.id) return false;
  if (hold.kind !== "move" || hold.startedAt !== undefined) return true;
  return !overridesPlans && hold.after.length === 0;
}

const nobody: readonly Seating[] = [];

export type Books = Readonly<{
  report: HostReport<unknown>;
  holds: readonly WorkloadHold[];
  slots: readonly Slot[];
}>;

/** The one arithmetic: a report, less everything promised on that host. */
export function chargeHost<Facts>(
  report: HostReport<Facts>,
  holds: readonly WorkloadHold[],
  slots: readonly Slot[],
  viewpoint: Viewpoint,
): Host<Facts> {
  const { emptyHosts, ignoredSlotTypes, workload } = viewpoint;
  const books: Books = {
    report,
    holds: emptyHosts ? [] : holds.filter((hold) => countsFor(viewpoint, hold)),
    slots: slots.filter((slot) => !ignoredSlotTypes.includes(slot.type)),
  };
  const claims = books.holds.filter((hold) => hold.kind === "claim");
  const moves = books.holds.filter((hold) => hold.kind === "move").filter(takesRoom);
  const ownUse = ownUseOf(report, viewpoint);
  const used = emptyHosts ? nothing : beyond(report.used, ownUse);
  const held = plus(
    heldForWorkloads(books, claims, moves, viewpoint),
    heldInSlots(books, viewpoint, ownUse),
  );
  const seats = workload && report.seats?.get(workload.id);
  // Unless the host says which cells the workload is on, its use comes off each of them.
  const ownUseOn = (cell: number) => (seats ? (seats.get(cell) ?? nothing) : ownUse);
  const seated = moves.length === 0 ? claims : [...claims, ...unseated(moves, claims, report)];
  const free = minus(minus(report.capacity, used), held);
  return hostRecord(report, {
    cpuCount: amountOf(report.capacity, "cpu"),
    freeCpuCount: amountOf(free, "cpu"),
    memoryBytes: amountOf(report.capacity, "memory"),
    freeBytes: amountOf(free, "memory"),
    freeOrdinaryBytes: ordinaryMemory(free),
    openClaims: claims.length,
    promised: seated.length > 0 ? seated : nobody,
    used,
    held,
    free,
    cells: report.cells.map((cell) =>
      chargeCell(cell, emptyHosts ? nothing : beyond(cell.used, ownUseOn(cell.id)), seated),
    ),
  });
}

/** A host as one sees it who may use this much of what its slots hold. */
export function unlocked<Facts>(host: Host<Facts>, vacant: Amounts): Host<Facts> {
  const free = plus(host.free, vacant);
  return hostRecord(host, {
    ...host,
    freeCpuCount: amountOf(free, "cpu"),
    freeBytes: amountOf(free, "memory"),
    freeOrdinaryBytes: ordinaryMemory(free),
    held: minus(host.held, vacant),
    free,
  });
}

/** A slot holds the room on its move's target itself. */
const takesRoom = (move: Move) => move.subject === "workload";

/** A move's cells are a guess, which gives way to its claim's and then to the host's word. */
function unseated(
  moves: readonly Seating[],
  claims: readonly Seating[],
  { seats }: Books["report"],
) {
  const claimed = new Set(claims.map((claim) => claim.workloadId));
  return moves.filter(({ workloadId }) => !claimed.has(workloadId) && !seats?.has(workloadId));
}

function chargeCell(
  { id, physical, capacity }: HostReport<unknown>["cells"][number],
  used: Amounts,
  claims: readonly Seating[],
): Cell {
  let held = nothing;
  for (const claim of claims) {
    for (const cell of claim.cells) if (cell.id === id) held = plus(held, cell.charge);
  }
  return { id, physical, capacity, used, held, free: minus(minus(capacity, used), held) };
}

/** A host that lists the workload without its size gets the benefit of the doubt. */
function ownUseOf({ workloads }: HostReport<unknown>, { workload }: Viewpoint): Amounts {
  if (!workload || !workloads.has(workload.id)) return nothing;
  return workloads.get(workload.id) ?? workload.resources;
}

/** Each workload is charged once: the largest of its use and of all that is held for it. */
function heldForWorkloads(
  { report, slots }: Books,
  claims: readonly Seating[],
  moves: readonly Seating[],
  { workload, emptyHosts }: Viewpoint,
): Amounts {
  const promised = new Map(claims.map((claim) => [claim.workloadId, claim.charge]));
  for (const { workloadId, charge } of moves) {
    promised.set(workloadId, largest(charge, promised.get(workloadId) ?? nothing));
  }
  for (const { workloadId, size } of slots) {
    if (workloadId === undefined || workloadId === workload?.id) continue;
    promised.set(workloadId, largest(size, promised.get(workloadId) ?? nothing));
  }
  if (promised.size === 0) return nothing;
  // Added up in place, since a host may have many claims and each new one comes through here.
  const held: Record<string, number> = {};
  for (const [id, amounts] of promised) {
    const use = emptyHosts ? undefined : report.workloads.get(id);
    const rest = use ? beyond(amounts, use) : amounts;
    for (const resource in rest)
      held[resource] = amountOf(held, resource) + amountOf(rest, resource);
  }
  return held;
}

/** A slot holds what its workloads leave of it, and at least what it has promised to others. */
function heldInSlots(books: Books, viewpoint: Viewpoint, ownUse: Amounts): Amounts {
  const slots = books.slots.filter((slot) => slot.workloadId === undefined);
  if (slots.length === 0) return nothing;
  const { unused, awaited } = fillSlots({ ...books, slots }, viewpoint, ownUse);
  let held = nothing;
  for (const { id, keys } of slots) {
    const isOpen = keys.some((key) => viewpoint.keys.includes(key));
    const rest = isOpen ? nothing : (unused.get(id) ?? nothing);
    held = plus(held, largest(rest, awaited.get(id) ?? nothing));
  }
  return held;
}

/**
 * By slot: what is not charged elsewhere yet, and what occupants still to come will take. By
 * workload: the part of it that slots have covered.
 */
export function fillSlots({ report, holds, slots }: Books, viewpoint: Viewpoint, ownUse = nothing) {
  const unused = new Map(slots.map((slot) => [slot.id, slot.size]));
  const awaited = new Map<string, Amounts>();
  const covered = new Map<string, Amounts>();
  const filling = { unused, awaited, covered };
  if (viewpoint.emptyHosts || slots.length === 0) return filling;

  const draw = (slotId: string, size: Amounts) =>
    unused.set(slotId, beyond(unused.get(slotId) ?? nothing, size));
  const claimed = new Set(holds.filter((it) => it.kind !== "tenancy").map((it) => it.workloadId));

  for (const slot of slots) {
    const ownHosts = slot.hosts.length - (slot.ahead === undefined ? 0 : 1);
    if (ownHosts > 1 || slot.ahead === report.name) continue;
    for (const { id, size, confirmed } of slot.occupants) {
      covered.set(id, size);
      // The viewer's use was taken off the host, so the slot covers that part again.
      if (id === viewpoint.workload?.id) draw(slot.id, confirmed ? beyond(size, ownUse) : nothing);
      else if (confirmed || claimed.has(id) || report.workloads.has(id)) draw(slot.id, size);
      else awaited.set(slot.id, plus(awaited.get(slot.id) ?? nothing, size));
    }
  }

  const counted = new Set([...covered.keys(), viewpoint.workload?.id]);
  const draws = drawsOf(report, holds, slots, counted);
  if (draws.length === 0) return filling;
  const promised = (id: string) => within(unused.get(id) ?? nothing, awaited.get(id) ?? nothing);
  const vacant = new Map([...unused].map(([id, left]) => [id, minus(left, promised(id))]));
  const { left, taken } = afterDraws(vacant, draws);
  for (const [id, rest] of left) unused.set(id, plus(rest, promised(id)));
  for (const [id, amounts] of taken) covered.set(id, amounts);
  return filling;
}
