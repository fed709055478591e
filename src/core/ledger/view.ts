import { type Amounts, beyond, nothing, plus } from "./amounts.ts";
import { countsFor, fillSlots, outsider, unlocked, type Viewpoint } from "./charge.ts";
import type { Fleet, Member, Vacancy } from "./fleet.ts";
import type { Move } from "./holds.ts";
import type { Host } from "./host.ts";
import type { Shelves } from "./shelves.ts";
import { type ZoneRooms, zoneTest } from "./zone-room.ts";

/** The fleet from one viewpoint. Only the hosts that look different from there are rebuilt. */
export function viewOf<Facts>(shelves: Shelves<Facts>, viewpoint: Viewpoint): Fleet<Facts> {
  const { roster, whereabouts, holds, slots } = shelves;
  const { hosts: shared, indexes, edition } = roster.inOrder();
  const personal = hostsAffectedBy(shelves, viewpoint);

  function vacantOn(host: string): ReadonlyMap<string, Amounts> {
    if (personal.has(host)) return vacantSlots(shelves, host, viewpoint);
    const known = shelves.vacancies.get(host) ?? vacantSlots(shelves, host, outsider);
    shelves.vacancies.set(host, known);
    return known;
  }

  function vacanciesFor(key: string, only?: string): Vacancy[] {
    const found: Vacancy[] = [];
    for (const [host, here] of slots.withKey(key, only)) {
      if (!indexes.has(host)) continue;
      const vacant = vacantOn(host);
      for (const slot of here) found.push({ slot, host, vacant: vacant.get(slot.id) ?? nothing });
    }
    return found;
  }

  /** By host, what is vacant in the slots that the keys open. */
  const ownRoom = new Map<string, Amounts>();
  const opened = new Set<string>();
  for (const { slot, host, vacant } of viewpoint.keys.flatMap((key) => vacanciesFor(key))) {
    const place = `${slot.hosts.indexOf(host)}/${slot.id}`;
    if (opened.has(place)) continue;
    opened.add(place);
    ownRoom.set(host, plus(ownRoom.get(host) ?? nothing, vacant));
  }

  let ownCopy: Host<Facts>[] | undefined;
  for (const name of ownRoom.size > 0 ? new Set([...personal, ...ownRoom.keys()]) : personal) {
    const index = indexes.get(name) ?? -1;
    const asShared = shared[index];
    if (!asShared) continue;
    ownCopy ??= [...shared];
    ownCopy[index] = personal.has(name)
      ? (shelves.charge(name, viewpoint) ?? asShared)
      : unlocked(asShared, ownRoom.get(name) ?? nothing);
  }

  return {
    hosts: ownCopy ?? shared,
    edition,
    indexOf: (name) => indexes.get(name),
    membersOf: (groupId, listed) => membersOf(shelves, viewpoint, groupId, listed),
    vacanciesFor,
    zoneRooms: () => zoneRoomsFor(shelves, viewpoint, ownRoom),
    zoneTest(size) {
      const rooms = zoneRoomsFor(shelves, viewpoint, ownRoom);
      return rooms && zoneTest(size, rooms);
    },
    scarcity: () =>
      shelves.survey.current({
        reports: shelves.reports,
        hostNamed: (name) => shared[indexes.get(name) ?? -1],
      }),
    hostsRunning: (id) => whereabouts.of(id),
    holdsOf: (id) => holds.of(id),
  };
}

/** Those that differ by more than the slots that the keys open. */
function hostsAffectedBy(
  { reports, whereabouts, holds, slots }: Shelves<unknown>,
  { workload, ignoredSlotTypes, emptyHosts, overridesPlans }: Viewpoint,
): ReadonlySet<string> {
  if (emptyHosts) return new Set(reports.keys());
  const names = new Set(ignoredSlotTypes.length > 0 ? slots.heldHosts : undefined);
  if (overridesPlans) for (const move of holds.moves.values()) names.add(move.host);
  if (!workload) return names;
  for (const slot of slots.naming(workload.id)) for (const host of slot.hosts) names.add(host);
  for (const host of whereabouts.of(workload.id)) names.add(host);
  for (const hold of holds.of(workload.id)) names.add(hold.host);
  return names;
}

export function vacantSlots(shelves: Shelves<unknown>, host: string, viewpoint: Viewpoint) {
  const books = shelves.booksOf(host, viewpoint);
  if (!books) return new Map<string, Amounts>();
  const slots = books.slots.filter((slot) => slot.workloadId === undefined);
  const { unused, awaited } = fillSlots({ ...books, slots }, viewpoint);
  for (const [id, promised] of awaited) unused.set(id, beyond(unused.get(id) ?? nothing, promised));
  return unused;
}

function membersOf(
  { holds, whereabouts }: Shelves<unknown>,
  viewpoint: Viewpoint,
  groupId: string,
  listed: readonly string[],
): Member[] {
  const targetOf = (move: Move | undefined) =>
    move && countsFor(viewpoint, move) ? move.host : undefined;
  const placed = holds.inGroup(groupId).map((hold) => hold.workloadId);
  return [...new Set([...listed, ...placed])].map((id) => ({
    id,
    runsOn: whereabouts.of(id),
    claimedOn: holds.claims.get(id)?.host ?? targetOf(holds.moves.get(id)),
    requestId: holds.of(id)[0]?.requestId,
  }));
}

function zoneRoomsFor<Facts>(
  shelves: Shelves<Facts>,
  viewpoint: Viewpoint,
  ownRoom: ReadonlyMap<string, Amounts>,
): ZoneRooms | undefined {
  const { zones } = shelves;
  const { keys, emptyHosts, ignoredSlotTypes } = viewpoint;
  if (!zones.isHolding || emptyHosts) return undefined;
  if (ignoredSlotTypes.some((type) => zones.holdsAny(type))) return undefined;
  const keyless = { ...viewpoint, keys: [], ignoredSlotTypes: [] };
  const own = [...hostsAffectedBy(shelves, keyless)].flatMap((name) => {
    const share = zones.shareOf(name);
    const without = shelves.zoneShareOf(shelves.charge(name, keyless), keyless);
    return share && without ? [[share, without] as const] : [];
  });
  return { spare: zones.roomFor(keys, own), ownSlotsOn: (host) => ownRoom.get(host) ?? nothing };
}
