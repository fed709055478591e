import type { Domain } from "../../engine/domain.ts";
import { hostMetric } from "../../knowledge/own-metric.ts";
import { builtInPipelines } from "./built-in-pipelines.ts";
import { highSteal, vmMetric } from "./detectors/load.ts";
import { capabilities, computeCapabilities } from "./filters/capabilities.ts";
import { enoughCapacity } from "./filters/capacity.ts";
import { requestedDestination } from "./filters/destination.ts";
import { imageProperties } from "./filters/image.ts";
import { liveMigratable } from "./filters/live-migration.ts";
import { excludeHosts, hostInstructions } from "./filters/named-hosts.ts";
import { quotaEnforcement } from "./filters/quota.ts";
import { affinity, antiAffinity } from "./filters/server-groups.ts";
import { closedHosts, disabled, maintenance, statusConditions } from "./filters/service.ts";
import { aggregateMetadata, allowedProjects, projectAggregates } from "./filters/tenants.ts";
import {
  accelerators,
  externalCustomer,
  packedVirtqueue,
  requestedTraits,
} from "./filters/traits.ts";
import { correctZone } from "./filters/zone.ts";
import { blankFacts } from "./host-facts.ts";
import { slotKeysOf } from "./slots.ts";
import { isInternal, type VmTerms, vm } from "./vm.ts";
import {
  generalPurposeBalancing,
  hanaBinpacking,
  resourceBalancing,
  vmwareBinpack,
} from "./weighers/balancing.ts";
import { callerPenalty, concurrentBuilds } from "./weighers/builds.ts";
import { spareDevices } from "./weighers/devices.ts";
import { contendedHosts, noisyProjects, overloadedCpu, overloadedMemory } from "./weighers/load.ts";
import {
  committedReservation,
  failoverConsolidation,
  failoverEvacuation,
} from "./weighers/reservations.ts";
import { softAffinity } from "./weighers/soft-groups.ts";
import { leastStranding } from "./weighers/stranding.ts";
import { bestFit, binpack, mostFree, preferSmallerHosts } from "./weighers/utilisation.ts";

const guards = [affinity, antiAffinity, closedHosts, enoughCapacity];

export const vmDomain: Domain<VmTerms> = {
  name: "nova",
  filters: [
    ...guards,
    statusConditions,
    correctZone,
    hostInstructions,
    excludeHosts,
    imageProperties,
    capabilities,
    requestedTraits,
    accelerators,
    externalCustomer,
    allowedProjects,
    aggregateMetadata,
    liveMigratable,
    requestedDestination,
    quotaEnforcement,
    maintenance,
    packedVirtqueue,
    disabled,
    computeCapabilities,
    projectAggregates,
  ],
  weighers: [
    binpack,
    preferSmallerHosts,
    softAffinity,
    failoverEvacuation,
    failoverConsolidation,
    committedReservation,
    leastStranding,
    spareDevices,
    bestFit,
    mostFree,
    concurrentBuilds,
    callerPenalty,
    hostMetric(),
    overloadedCpu,
    overloadedMemory,
    resourceBalancing,
    vmwareBinpack,
    generalPurposeBalancing,
    hanaBinpacking,
    ...contendedHosts,
    noisyProjects,
  ],
  detectors: [highSteal, vmMetric],
  builtIns: builtInPipelines,
  workload: vm,
  blankFacts,
  guardsFor(vm) {
    if (vm.reservation) return [correctZone, ...guards];
    return isInternal(vm) ? [closedHosts] : guards;
  },
  learnsSizes: true,
  isUrgent: ({ intent }) => intent === "evacuate",
  keysOf: slotKeysOf,
  matchesWorkload: ({ value }, { flavor, vmware }) =>
    typeof value === "string" ? flavor.includes(value) : vmware === value,
  matchesHost({ subject, value }, { traits, facts }) {
    if (subject !== "trait")
      return facts.capabilities.get("hypervisor_type")?.includes(value) ?? false;
    for (const trait of traits) if (trait.includes(value)) return true;
    return false;
  },
};
