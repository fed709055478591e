import { traitsOf } from "../../../core/domains/vms/host-facts.ts";
import { beyond, nothing, plus } from "../../../core/ledger/amounts.ts";
import { findCondition } from "../../../core/resources/fields.ts";
import {
  type Hypervisor,
  novaAnnotations,
  serviceCondition,
  zoneLabel,
} from "../../../core/resources/hypervisor.ts";
import type { Reservation } from "../../../core/resources/reservation.ts";
import { labels } from "../families.ts";

export function kvmHostOf(hypervisor: Hypervisor) {
  const { metadata, spec, status } = hypervisor;
  const name = metadata.annotations?.[novaAnnotations.host] || metadata.name;
  const traits = traitsOf(hypervisor).join();
  const zone = metadata.annotations?.[novaAnnotations.zone] || metadata.labels?.[zoneLabel];
  return {
    name,
    labelText: labels({
      compute_host: name,
      availability_zone: zone || "unknown",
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
