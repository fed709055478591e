import { z } from "zod";
import { amountOf } from "../../../ledger/amounts.ts";
import type { Fleet, Vacancy } from "../../../ledger/fleet.ts";
import {
  commitmentKeys,
  evacuationKey,
  failoverGroupKey,
  failoverKey,
  flavorGroupOf,
} from "../slots.ts";
import { defineWeigher } from "../vm.ts";

/** A slot that is moving holds two hosts, and counts on the last of them, or on a plan's target. */
function standing(fleet: Fleet, key: string): Vacancy[] {
  return fleet
    .vacanciesFor(key)
    .filter(({ slot, host }) => host === (slot.ahead ?? slot.hosts.at(-1)));
}

function countByHost(vacancies: readonly Vacancy[]): ReadonlyMap<string, number> {
  const counts = new Map<string, number>();
  for (const { host } of vacancies) counts.set(host, (counts.get(host) ?? 0) + 1);
  return counts;
}

export const failoverEvacuation = defineWeigher({
  name: "kvm_failover_evacuation",
  summary: "Steers an evacuation to the failover reservations that cover the VM.",
  params: z.strictObject({
    failoverHostWeight: z.number().default(1),
    defaultHostWeight: z.number().default(0.1),
  }),
  prepare({ failoverHostWeight, defaultHostWeight }, { id, intent }, { fleet }) {
    if (intent !== "evacuate") return undefined;
    const hosts = countByHost(standing(fleet, evacuationKey(id)));
    if (hosts.size === 0 && defaultHostWeight === 0) return undefined;
    return ({ name }) => (hosts.has(name) ? failoverHostWeight : defaultHostWeight);
  },
});

export const failoverConsolidation = defineWeigher({
  name: "kvm_failover_reservation_consolidation",
  summary: "Puts a new failover reservation beside others, though less so beside its own group's.",
  params: z
    .strictObject({
      totalCountWeight: z.number().min(0).default(1),
      sameSpecPenalty: z.number().min(0).default(0.1),
    })
    .refine((it) => it.sameSpecPenalty < it.totalCountWeight || it.sameSpecPenalty === 0, {
      path: ["sameSpecPenalty"],
      error: "must be below totalCountWeight",
    }),
  prepare({ totalCountWeight, sameSpecPenalty }, { intent, resourceGroup }, { fleet }) {
    if (intent !== "reserve_for_failover") return undefined;
    const slots = standing(fleet, failoverKey);
    if (slots.length === 0) return undefined;
    const all = countByHost(slots);
    const alike = countByHost(
      resourceGroup ? standing(fleet, failoverGroupKey(resourceGroup)) : [],
    );
    return ({ name }) =>
      (totalCountWeight * (all.get(name) ?? 0) - sameSpecPenalty * (alike.get(name) ?? 0)) /
      slots.length;
  },
});

export const committedReservation = defineWeigher({
  name: "kvm_committed_resource_reservation",
  summary: "Steers a VM to a slot of its project that has the memory for it.",
  params: z.strictObject({
    reservationHostWeight: z.number().default(1),
    defaultHostWeight: z.number().default(0.1),
    skipSoftGroups: z.boolean().default(false),
  }),
  prepare({ reservationHostWeight, defaultHostWeight, skipSoftGroups }, vm, { fleet }) {
    if (vm.intent === "reserve_for_failover" || vm.reservation) return undefined;
    if (skipSoftGroups && vm.group?.policy.startsWith("soft-")) return undefined;
    const group = vm.resourceGroup ?? flavorGroupOf(vm);
    const needBytes = amountOf(vm.resources, "memory");
    const hosts = countByHost(
      commitmentKeys(vm, group)
        .flatMap((key) => standing(fleet, key))
        .filter(({ vacant }) => amountOf(vacant, "memory") >= needBytes),
    );
    if (hosts.size === 0)
      return group && defaultHostWeight !== 0 ? () => defaultHostWeight : undefined;
    return ({ name }) => (hosts.has(name) ? reservationHostWeight : defaultHostWeight);
  },
});
