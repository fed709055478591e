import { ordinaryMemory } from "./amounts.ts";
import type { Seating } from "./holds.ts";
import type { Cell } from "./host.ts";
import { graver, nearer, shortfall } from "./shortfall.ts";
import type { Rejection } from "./verdict.ts";
import type { GuestCell } from "./workload.ts";

/** Equal cells that ask for neither pinning nor a page size, as most guests' do. */
export function arePlain(guests: readonly GuestCell[]): boolean {
  return guests.every(
    ({ sharedCpus, dedicatedCpus, memoryBytes, pageSize }) =>
      dedicatedCpus === 0 &&
      pageSize === undefined &&
      sharedCpus > 0 &&
      memoryBytes > 0 &&
      sharedCpus === guests[0]?.sharedCpus &&
      memoryBytes === guests[0]?.memoryBytes,
  );
}

/**
 * Seats `count` plain guest cells on a host that has at least as many. Any cell with room serves
 * for any of them, so this needs no matching, and answers as that would in a tenth of the time.
 */
export function plainSeating(
  { sharedCpus, memoryBytes }: GuestCell,
  count: number,
): (cells: readonly Cell[]) => Seating["cells"] | Rejection {
  const charge = { cpu: sharedCpus, memory: memoryBytes };

  function lackOn({ id, free, physical }: Cell): Rejection | undefined {
    const freeCpus = free.cpu ?? 0;
    const cpus = physical.cpu ?? 0;
    const freeBytes = ordinaryMemory(free);
    const bytes = ordinaryMemory(physical);
    return graver(
      sharedCpus > freeCpus || sharedCpus > cpus
        ? shortfall("cpu", sharedCpus, freeCpus, cpus, id)
        : undefined,
      memoryBytes > freeBytes || memoryBytes > bytes
        ? shortfall("memory", memoryBytes, freeBytes, bytes, id)
        : undefined,
    );
  }

  return (cells) => {
    const seats: Seating["cells"][number][] = [];
    let notNow: Rejection | undefined;
    let never: Rejection | undefined;
    let largeEnough = cells.length;
    for (const cell of emptiestFirst(cells)) {
      const lack = lackOn(cell);
      if (!lack && seats.push({ id: cell.id, charge }) === count) return seats;
      if (lack?.kind === "not-now") notNow = nearer(notNow, lack);
      if (lack?.kind !== "never") continue;
      never = nearer(never, lack);
      largeEnough--;
    }
    return (largeEnough < count ? never : notNow) ?? seats;
  };
}

const byFreeMemory = (a: Cell, b: Cell) =>
  (b.free.memory ?? 0) - (a.free.memory ?? 0) || a.id - b.id;

export function emptiestFirst(cells: readonly Cell[]): readonly Cell[] {
  const a = cells[0];
  const b = cells[1];
  // Most hosts have two, and a sort costs more than all the rest of the test.
  if (a && b && cells.length === 2) return byFreeMemory(a, b) <= 0 ? cells : [b, a];
  return cells.toSorted(byFreeMemory);
}
