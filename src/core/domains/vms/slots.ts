import { type Amounts, nothing } from "../../ledger/amounts.ts";
import type { Occupant, Slot, ZoneHold } from "../../ledger/holds.ts";
import type { Owner } from "../../ledger/host.ts";
import { accountOf } from "../../ledger/workload.ts";
import { chargeOf, isSettled, type Reservation, termOf } from "../../resources/reservation.ts";
import type { Vm } from "./vm.ts";

const key = (...parts: string[]) => JSON.stringify(parts);

/** Every ready failover slot has this key. */
export const failoverKey = key("failover");

export const evacuationKey = (vmId: string) => key("evacuation", vmId);

/** Names the failover slots of one resource group. No VM carries it. */
export const failoverGroupKey = (group: string) => key("failover-group", group);

/** Opens one slot, so that it does not stand in its own way. */
const ownKey = (reservation: string) => key("reservation", reservation);

/** The flavor group that the VM's commitments are in. */
export function flavorGroupOf({ extraSpecs }: Pick<Vm, "extraSpecs">): string | undefined {
  return extraSpecs["quota:hw_version"] || undefined;
}

type Tenant = Readonly<{
  project: string;
  flavor?: string | undefined;
  flavorGroup?: string | undefined;
}>;

/** Its keys go from the narrowest to the widest. */
export function ownerOf({ project, flavor, flavorGroup }: Tenant): Owner {
  const account = accountOf(project);
  const keys = [
    ...(flavor ? [key("flavor", project, flavor)] : []),
    ...(flavorGroup ? [key("group", project, flavorGroup)] : []),
    account,
  ];
  return { project, account, keys };
}

/** The keys to the committed slots that are meant for this VM. */
export function commitmentKeys(vm: Vm, flavorGroup = flavorGroupOf(vm)): readonly string[] {
  const { project, flavor } = vm;
  return project ? ownerOf({ project, flavor, flavorGroup }).keys : [];
}

export function slotKeysOf(vm: Vm, lockSlots: boolean): string[] {
  if (vm.reservation) return [ownKey(vm.reservation)];
  // A new slot must not be placed in the room of its siblings.
  const isLocked = lockSlots || vm.intent === "reserve_for_committed_resource";
  const keys = isLocked ? [] : [...commitmentKeys(vm)];
  if (vm.intent === "evacuate") keys.push(evacuationKey(vm.id));
  if (vm.intent === "reuse_failover_reservation") keys.push(failoverKey);
  return keys;
}

export function isForVms({ spec }: Reservation): boolean {
  return !spec.schedulingDomain || spec.schedulingDomain === "nova";
}

/** Where a reservation has been decided to go, before its object says so. */
export type Seat = Readonly<{ host: string; charge: Amounts | undefined }>;

/** Nothing for a reservation of another domain, or of a whole zone. */
export function slotOf(reservation: Reservation, seat?: Seat): Slot | undefined {
  const { metadata, spec, status } = reservation;
  if (!isForVms(reservation) || spec.berth?.scope === "zone") return undefined;
  const keys = keysOf(reservation);
  const hosts = [seat?.host, spec.targetHost, status?.host].flatMap((host) => host || []);
  return {
    id: metadata.name,
    type: spec.type,
    // The weighers rely on the actual host coming last.
    hosts: hosts.filter((host, at) => hosts.lastIndexOf(host) === at),
    size: seat?.charge ?? chargeOf(reservation) ?? spec.resources ?? nothing,
    keys: [...(isSettled(reservation) ? keys : []), ownKey(metadata.name)],
    absorbs: spec.berth?.countsRunning ? keys[0] : undefined,
    occupants: spec.type === "CommittedResourceReservation" ? occupantsOf(reservation) : [],
    standby: spec.type === "FailoverReservation",
    workloadId: spec.type === "InFlightReservation" ? spec.inFlightReservation?.vmID : undefined,
    ...termOf(reservation),
  };
}

export function zoneHoldOf(reservation: Reservation): ZoneHold | undefined {
  const { metadata, spec } = reservation;
  const { type, availabilityZone: zone, resources: size = nothing } = spec;
  const project = spec.committedResourceReservation?.projectID;
  if (!isForVms(reservation) || spec.berth?.scope !== "zone" || !zone || !project) return undefined;
  const account = accountOf(project);
  return { id: metadata.name, type, zone, account, size, ...termOf(reservation) };
}

function keysOf({ spec, status }: Reservation): string[] {
  if (spec.type === "FailoverReservation") {
    const members = Object.keys(status?.failoverReservation?.allocations ?? {});
    const group = spec.failoverReservation?.resourceGroup;
    return [
      failoverKey,
      ...(group ? [failoverGroupKey(group)] : []),
      ...members.map(evacuationKey),
    ];
  }
  const { projectID, resourceGroup, resourceName } = spec.committedResourceReservation ?? {};
  if (spec.type !== "CommittedResourceReservation" || !projectID) return [];
  if (resourceGroup) return [key("group", projectID, resourceGroup)];
  return [resourceName ? key("flavor", projectID, resourceName) : accountOf(projectID)];
}

function occupantsOf({ spec, status }: Reservation): Occupant[] {
  const listed = status?.committedResourceReservation?.allocations ?? [];
  const confirmed = new Set(Array.isArray(listed) ? listed : Object.keys(listed));
  return Object.entries(spec.committedResourceReservation?.allocations ?? {}).map(
    ([id, { resources }]) => ({ id, size: resources, confirmed: confirmed.has(id) }),
  );
}
