import { nothing } from "../../ledger/amounts.ts";
import type { Occupant, Slot } from "../../ledger/holds.ts";
import { findCondition } from "../../resources/fields.ts";
import type { Reservation } from "../../resources/reservation.ts";
import type { Vm } from "./vm.ts";

const key = (...parts: string[]) => JSON.stringify(parts);

/** Every ready failover slot has this key. */
export const failoverKey = key("failover");

export const evacuationKey = (vmId: string) => key("evacuation", vmId);

/** Names the failover slots of one resource group. No VM carries it. */
export const failoverGroupKey = (group: string) => key("failover-group", group);

/** The flavor group that the VM's commitments are in. */
export function flavorGroupOf({ extraSpecs }: Vm): string | undefined {
  return extraSpecs["quota:hw_version"] || undefined;
}

/** The keys to the committed slots that are meant for this VM. */
export function commitmentKeys(vm: Vm, group = flavorGroupOf(vm)): string[] {
  const { project, flavor } = vm;
  if (!project) return [];
  return [
    ...(group ? [key("group", project, group)] : []),
    ...(flavor ? [key("flavor", project, flavor)] : []),
    key("project", project),
  ];
}

export function slotKeysOf(vm: Vm, lockSlots: boolean): string[] {
  // A new slot must not be placed in the room of its siblings.
  const keys =
    lockSlots || vm.intent === "reserve_for_committed_resource" ? [] : commitmentKeys(vm);
  if (vm.intent === "evacuate") keys.push(evacuationKey(vm.id));
  if (vm.intent === "reuse_failover_reservation") keys.push(failoverKey);
  return keys;
}

/** Nothing for a reservation of another domain. */
export function slotOf(reservation: Reservation): Slot | undefined {
  const { metadata, spec, status } = reservation;
  if (spec.schedulingDomain && spec.schedulingDomain !== "nova") return undefined;
  const isReady = findCondition(status, "Ready")?.status === "True";
  return {
    id: metadata.name,
    type: spec.type,
    // The weighers rely on the actual host coming last.
    hosts: [...new Set([spec.targetHost, status?.host])].flatMap((host) => host || []),
    size: spec.resources ?? nothing,
    keys: isReady ? keysOf(reservation) : [],
    occupants: spec.type === "CommittedResourceReservation" ? occupantsOf(reservation) : [],
    standby: spec.type === "FailoverReservation",
    workloadId: spec.type === "InFlightReservation" ? spec.inFlightReservation?.vmID : undefined,
    startsAt: spec.startTime ? Date.parse(spec.startTime) : Number.NEGATIVE_INFINITY,
    endsAt: spec.endTime ? Date.parse(spec.endTime) : Number.POSITIVE_INFINITY,
  };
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
  return [resourceName ? key("flavor", projectID, resourceName) : key("project", projectID)];
}

function occupantsOf({ spec, status }: Reservation): Occupant[] {
  const listed = status?.committedResourceReservation?.allocations ?? [];
  const confirmed = new Set(Array.isArray(listed) ? listed : Object.keys(listed));
  return Object.entries(spec.committedResourceReservation?.allocations ?? {}).map(
    ([id, { resources }]) => ({ id, size: resources, confirmed: confirmed.has(id) }),
  );
}
