import type { ExtractorName } from "../../../core/knowledge/features.ts";
import type { Extractor } from "./extractor.ts";
import { flavorGroups } from "./flavor-groups.ts";
import {
  hostCapabilities,
  hostDetails,
  hostUtilization,
  hostZones,
  pinnedProjects,
} from "./hosts.ts";
import { lifeSpans, residencies } from "./lifetimes.ts";
import { cpuSteal, metricByLabel, nodeCpu, nodeMemory } from "./metrics.ts";
import { poolCpu } from "./netapp.ts";
import { contention, hostsystems, noisiness } from "./vmware.ts";

/** They run in this order, so each stands after those whose features it reads. */
export const extractors: { [E in ExtractorName]: Extractor<E> } = {
  metric_by_label: metricByLabel,
  node_exporter_host_cpu_usage_extractor: nodeCpu,
  node_exporter_host_memory_active_extractor: nodeMemory,
  netapp_storage_pool_cpu_usage_extractor: poolCpu,
  host_utilization_extractor: hostUtilization,
  host_capabilities_extractor: hostCapabilities,
  host_az_extractor: hostZones,
  host_pinned_projects_extractor: pinnedProjects,
  sap_host_details_extractor: hostDetails,
  vrops_hostsystem_resolver: hostsystems,
  vrops_hostsystem_contention_long_term_extractor: contention("long"),
  vrops_hostsystem_contention_short_term_extractor: contention("short"),
  vrops_project_noisiness_extractor: noisiness,
  kvm_libvirt_domain_cpu_steal_pct_extractor: cpuSteal,
  flavor_groups: flavorGroups,
  vm_life_span_histogram_extractor: lifeSpans,
  vm_host_residency_extractor: residencies,
};
