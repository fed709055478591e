import type { Features } from "../../../core/knowledge/features.ts";
import { compareText, splitCommas } from "../../../core/text.ts";
import { each, grouped, indexed, mapped, type Work } from "../../../core/work.ts";
import type { Inputs } from "../../../runtime/inputs.ts";
import type { Rows } from "../../../runtime/row-store.ts";
import { by, type Extractor } from "./extractor.ts";

type Hypervisor = Rows["openstack_hypervisors"];

function* distinct<T>(features: readonly T[]): Work<T[]> {
  return [...(yield* indexed(features, (it) => JSON.stringify(it))).values()];
}

/** Gives a hypervisor's traits, in order and joined by commas. */
function* traitsIn(inputs: Inputs) {
  const rows = inputs.rows("openstack_resource_provider_traits");
  const byProvider = yield* grouped(rows, (it) => it.resource_provider_uuid);
  return (...hypervisors: readonly Hypervisor[]) => {
    const traits = hypervisors.flatMap(({ id }) => byProvider.get(id) ?? []);
    return [...new Set(traits.map((it) => it.name))].sort().join(",");
  };
}

export const hostUtilization: Extractor<"host_utilization_extractor"> = {
  order: by(
    (it) => it.computeHost,
    (it) => it.ramUtilizedPct,
  ),
  *extract(inputs) {
    const hypervisors = inputs.rows("openstack_hypervisors");
    const rows = inputs.rows("openstack_resource_provider_inventory_usages");
    const byProvider = yield* grouped(rows, (it) => it.resource_provider_uuid);
    return yield* mapped(hypervisors, ({ id, service }) => {
      const [cpu, ram, disk] = ["VCPU", "MEMORY_MB", "DISK_GB"].map((name) => {
        const row = byProvider.get(id)?.find((it) => it.resource_class === name);
        if (!row) return undefined;
        const total = (row.total - row.reserved) * row.allocation_ratio;
        return { total, used: row.used, pct: total > 0 ? (100 * row.used) / total : 0 };
      });
      if (!cpu || !ram || !disk) return undefined;
      return {
        computeHost: service.host,
        vcpusUsed: cpu.used,
        vcpusUtilizedPct: cpu.pct,
        totalVCPUsAllocatable: cpu.total,
        ramUsedMB: ram.used,
        ramUtilizedPct: ram.pct,
        totalRAMAllocatableMB: ram.total,
        diskUsedGB: disk.used,
        diskUtilizedPct: disk.pct,
        totalDiskAllocatableGB: disk.total,
      };
    });
  },
};

export const hostCapabilities: Extractor<"host_capabilities_extractor"> = {
  order: by(
    (it) => it.ComputeHost,
    (it) => it.HypervisorType,
  ),
  *extract(inputs) {
    const hypervisors = inputs.rows("openstack_hypervisors");
    const traitsOf = yield* traitsIn(inputs);
    const alike = yield* grouped(hypervisors, (it) => `${it.service.host} ${it.hypervisor_type}`);
    return yield* mapped(alike.values(), (group) => {
      const [first] = group;
      const Traits = traitsOf(...group);
      if (!first || !Traits) return undefined;
      return {
        ComputeHost: first.service.host,
        HypervisorType: first.hypervisor_type ?? "",
        Traits,
      };
    });
  },
};

export const hostZones: Extractor<"host_az_extractor"> = {
  order: by((it) => it.ComputeHost),
  *extract(inputs) {
    const hypervisors = inputs.rows("openstack_hypervisors");
    const byHost = yield* grouped(inputs.rows("openstack_aggregates_v2"), (it) => it.compute_host);
    return yield* mapped(hypervisors, ({ service: { host } }) => {
      const zones = (byHost.get(host) ?? []).flatMap((it) => it.availability_zone || []);
      return { ComputeHost: host, AvailabilityZone: zones.sort()[0] ?? null };
    });
  },
};

const unpinned = {
  AggregateName: null,
  AggregateUUID: null,
  ProjectID: null,
  DomainID: null,
  Label: null,
};

export const pinnedProjects: Extractor<"host_pinned_projects_extractor"> = {
  order: by(
    (it) => it.ComputeHost,
    (it) => it.AggregateUUID,
    (it) => it.ProjectID,
  ),
  *extract(inputs) {
    const hypervisors = inputs.rows("openstack_hypervisors");
    const aggregates = inputs.rows("openstack_aggregates_v2");
    const projects = yield* indexed(inputs.optionalRows("openstack_projects"), (it) => it.id);
    const domains = yield* indexed(inputs.optionalRows("openstack_domains"), (it) => it.id);
    const features: Features["host_pinned_projects_extractor"][] = [];
    const filtered = new Set<string | null>();
    yield* each(aggregates, ({ name, uuid, compute_host, metadata }) => {
      // As in Nova, a long list goes on under suffixed keys.
      const lists = Object.entries(metadata).filter(([key]) => key.startsWith("filter_tenant_id"));
      if (lists.length > 0) filtered.add(compute_host);
      for (const id of lists.flatMap(([, list]) =>
        list === "[]" ? [] : splitCommas(list ?? ""),
      )) {
        const project = projects.get(id);
        const domain = domains.get(project?.domain_id ?? "");
        features.push({
          AggregateName: name,
          AggregateUUID: uuid,
          ComputeHost: compute_host,
          ProjectID: id,
          DomainID: project?.domain_id ?? null,
          Label: `${project?.name ?? "unknown"} (${domain?.name ?? "unknown"})`,
        });
      }
    });
    yield* each(hypervisors, ({ hypervisor_type, service: { host } }) => {
      if (hypervisor_type === "ironic" || filtered.has(host)) return;
      features.push({ ...unpinned, ComputeHost: host });
    });
    return yield* distinct(features);
  },
};

function familyOf(host: string): string {
  if (host.startsWith("nova-compute-")) return "vmware";
  return /^node.*-bb/.test(host) ? "kvm" : "unknown";
}

function outageOf({ status, state, service }: Hypervisor, traits: string): string | null {
  const reason = service.disabled_reason || "--";
  if (status !== "enabled" || traits.includes("COMPUTE_STATUS_DISABLED")) {
    return `[disabled] ${reason}`;
  }
  return state === "up" ? null : `[down] ${reason}`;
}

export const hostDetails: Extractor<"sap_host_details_extractor"> = {
  order: by(
    (it) => it.ComputeHost,
    (it) => JSON.stringify(it),
  ),
  *extract(inputs) {
    const hypervisors = inputs.rows("openstack_hypervisors");
    const traitsOf = yield* traitsIn(inputs);
    const zones = inputs.optionalFeatures("host_az_extractor", "host-az");
    const pins = inputs.optionalFeatures("host_pinned_projects_extractor", "host-pinned-projects");
    const zoneByHost = yield* indexed(zones, (it) => it.ComputeHost);
    const pinsByHost = yield* grouped(pins, (it) => it.ComputeHost);
    const features = yield* mapped(hypervisors, (hypervisor) => {
      const { host } = hypervisor.service;
      const traits = traitsOf(hypervisor);
      const has = (trait: string) => traits.includes(trait);
      const labels = new Set((pinsByHost.get(host) ?? []).flatMap((it) => it.Label ?? []));
      const outage = outageOf(hypervisor, traits);
      return {
        ComputeHost: host,
        HypervisorType: hypervisor.hypervisor_type ?? "",
        RunningVMs: hypervisor.running_vms ?? 0,
        AvailabilityZone: zoneByHost.get(host)?.AvailabilityZone ?? "unknown",
        CPUArchitecture: has("CUSTOM_HW_SAPPHIRE_RAPIDS") ? "sapphire-rapids" : "cascade-lake",
        HypervisorFamily: familyOf(host),
        WorkloadType: has("CUSTOM_HANA_EXCLUSIVE_HOST") ? "hana" : "general-purpose",
        Decommissioned: has("CUSTOM_DECOMMISSIONING"),
        ExternalCustomer:
          has("CUSTOM_EXTERNAL_CUSTOMER_EXCLUSIVE") || has("CUSTOM_EXTERNAL_CUSTOMER_SUPPORTED"),
        Enabled: outage === null,
        DisabledReason: outage,
        PinnedProjects: [...labels].sort(compareText).join(",") || null,
      };
    });
    return yield* distinct(features);
  },
};
