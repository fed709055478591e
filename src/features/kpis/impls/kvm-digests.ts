import { traitsOf, zoneOf } from "../../../core/domains/vms/host-facts.ts";
import { beyond, nothing, plus } from "../../../core/ledger/amounts.ts";
import { findCondition } from "../../../core/resources/fields.ts";
import {
  type Hypervisor,
  hostNameOf,
  serviceCondition,
} from "../../../core/resources/hypervisor.ts";
import type { Reservation } from "../../../core/resources/reservation.ts";
import { labels } from "../families.ts";

export function kvmHostOf(hypervisor: Hypervisor) {
  const { spec, status } = hypervisor;
  const name = hostNameOf(hypervisor);
  const traits = traitsOf(hypervisor).join();
  return {
    name,
    labelText: labels({
      compute_host: name,
      availability_zone: zoneOf(hypervisor) ?? "unknown",
      building_block: name.split("-")[1] || "unknown",
      cpu_architecture: traits.includes("CUSTOM_HW_SAPPHIRE_RAPIDS")
        ? "sapphire-rapids"
        : "cascade-lake",
      workload_type: traits.includes("CUSTOM_HANA_EXCLUSIVE_HOST") ? "hana" : "general-purpose",
      enabled: findCondition(status, serviceCondition)?.status !== "False",
      decommissioned: traits.includes("CUSTOM_DECOMMISSIONING"),
      external_customer: /CUSTOM_EXTERNAL_CUSTOMER_(EXCLUSIVE|SUPPORTED)/.test(traits),
      maintenance: Boolean(spec?.maintenance),
    }),
    osLabel: labels({ os_version: status?.operatingSystem?.version || "unknown" }),
  };
}

export function slotOf({ spec, status }: Reservation) {
  const allocations = Object.values(spec.committedResourceReservation?.allocations ?? {});
  const taken = allocations.reduce((sum, { resources }) => plus(sum, resources), nothing);
  const host = status?.host || spec.targetHost;
  return { type: spec.type, host, unused: beyond(spec.resources ?? nothing, taken) };
}
