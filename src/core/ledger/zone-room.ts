import { type Amounts, amountOf, beyond, mapAmounts, nothing, plus } from "./amounts.ts";
import { type Books, fillSlots, type Viewpoint } from "./charge.ts";
import type { Host } from "./host.ts";
import { asRequested } from "./slot-draws.ts";
import { notNow, type Reasons, type Rejection } from "./verdict.ts";
import type { ZoneShare } from "./zone-book.ts";

export const zoneReasons: Reasons = {
  "zone-reserved":
    "is in {zone}, whose {resource} is reserved for other projects: needs {need}, {free} left",
};

/**
 * What a host adds to its zone. A stale one counts with its last figures, since nothing is refused
 * on a guess. What a slot covers has been promised once, and is no use of a zone hold.
 */
export function zoneShareOf(host: Host, books: Books, viewpoint: Viewpoint): ZoneShare | undefined {
  if (host.zone === undefined) return undefined;
  const { report, holds } = books;
  const { covered } = fillSlots(books, viewpoint);
  const use = new Map<string, Amounts>();
  const counted = new Set([viewpoint.workload?.id]);
  function count(id: string, account: string | undefined, size: Amounts | undefined): void {
    if (account === undefined || !size || counted.has(id)) return;
    counted.add(id);
    const rest = beyond(asRequested(size), covered.get(id) ?? nothing);
    use.set(account, plus(use.get(account) ?? nothing, rest));
  }
  for (const [id, owner] of report.owners ?? []) count(id, owner.account, report.workloads.get(id));
  for (const hold of holds) {
    const { workloadId: id, account, size } = hold;
    if (report.workloads.has(id)) count(id, account, report.workloads.get(id) ?? size);
    // One that is moving counts where it runs.
    else if (hold.kind === "claim" && hold.sources.length === 0) count(id, account, size);
  }
  const free = host.closed ? nothing : mapAmounts(host.free, (amount) => Math.max(amount, 0));
  return { zone: host.zone, free, use };
}

/** Says whether a host's zone can spare a charge. */
export type ZoneTest = (host: Host, charge: Amounts) => Rejection | undefined;

/** What one workload may take of the zones that have holds. Its own slots cost a zone nothing. */
export type ZoneRooms = Readonly<{
  /** By zone, of each resource that is owed there. */
  spare: ReadonlyMap<string, Amounts>;
  ownSlotsOn(host: string): Amounts;
}>;

/** Nothing if every zone can spare the whole size. */
export function zoneTest(size: Amounts, { spare, ownSlotsOn }: ZoneRooms): ZoneTest | undefined {
  const tight = new Map([...spare].filter(([zone, room]) => lack(zone, size, room)));
  if (tight.size === 0) return undefined;
  return ({ name, zone = "" }, charge) => {
    const room = tight.get(zone);
    return room && lack(zone, beyond(charge, ownSlotsOn(name)), room);
  };
}

function lack(zone: string, size: Amounts, room: Amounts): Rejection | undefined {
  for (const resource in room) {
    const [need, free] = [amountOf(size, resource), amountOf(room, resource)];
    if (need > free)
      return notNow("zone-reserved", { zone, resource, need, free }, 1 - free / need);
  }
  return undefined;
}
