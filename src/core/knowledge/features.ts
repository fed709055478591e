import { z } from "zod";

// What each extractor gives, under Cortex's keys.

const text = z.string();
const number = z.number();
const maybeText = z.string().nullish();

const contention = z.object({
  ComputeHost: text,
  AvgCPUContention: number,
  MaxCPUContention: number,
});

/** One bound of a cumulative histogram, in seconds. */
const bucket = z.object({
  FlavorName: text,
  Bucket: number,
  Value: number,
  Count: number,
  Sum: number,
});

const flavor = z.object({
  name: text,
  vcpus: number,
  memoryMB: number,
  diskGB: number,
  ephemeralGB: number.optional(),
  extraSpecs: z.record(text, text).optional(),
});

const schemas = {
  host_utilization_extractor: z.object({
    computeHost: text,
    vcpusUsed: number,
    vcpusUtilizedPct: number,
    totalVCPUsAllocatable: number,
    ramUsedMB: number,
    ramUtilizedPct: number,
    totalRAMAllocatableMB: number,
    diskUsedGB: number,
    diskUtilizedPct: number,
    totalDiskAllocatableGB: number,
  }),
  host_capabilities_extractor: z.object({ ComputeHost: text, HypervisorType: text, Traits: text }),
  host_az_extractor: z.object({ ComputeHost: text, AvailabilityZone: maybeText }),
  host_pinned_projects_extractor: z.object({
    AggregateName: maybeText,
    AggregateUUID: maybeText,
    ComputeHost: maybeText,
    ProjectID: maybeText,
    DomainID: maybeText,
    Label: maybeText,
  }),
  sap_host_details_extractor: z.object({
    ComputeHost: text,
    HypervisorType: text,
    RunningVMs: number,
    AvailabilityZone: text,
    CPUArchitecture: text,
    HypervisorFamily: text,
    WorkloadType: text,
    Decommissioned: z.boolean(),
    ExternalCustomer: z.boolean(),
    Enabled: z.boolean(),
    DisabledReason: maybeText,
    PinnedProjects: maybeText,
  }),
  vrops_hostsystem_resolver: z.object({ VROpsHostsystem: text, NovaComputeHost: text }),
  vrops_hostsystem_contention_long_term_extractor: contention,
  vrops_hostsystem_contention_short_term_extractor: contention,
  vrops_project_noisiness_extractor: z.object({
    Project: text,
    ComputeHost: text,
    AvgCPUOfProject: number,
  }),
  kvm_libvirt_domain_cpu_steal_pct_extractor: z.object({
    InstanceUUID: text,
    Host: text,
    MaxStealTimePct: number,
  }),
  netapp_storage_pool_cpu_usage_extractor: z.object({
    StoragePoolName: text,
    AvgCPUUsagePct: number,
    MaxCPUUsagePct: number,
  }),
  node_exporter_host_cpu_usage_extractor: z.object({
    ComputeHost: text,
    AvgCPUUsage: number,
    MaxCPUUsage: number,
  }),
  node_exporter_host_memory_active_extractor: z.object({
    ComputeHost: text,
    AvgMemoryActive: number,
    MaxMemoryActive: number,
  }),
  vm_life_span_histogram_extractor: bucket.extend({ Deleted: z.boolean() }),
  vm_host_residency_extractor: bucket,
  flavor_groups: z.object({
    name: text,
    flavors: z.array(flavor),
    largestFlavor: flavor,
    smallestFlavor: flavor,
    ramCoreRatio: number.optional(),
    ramCoreRatioMin: number.optional(),
    ramCoreRatioMax: number.optional(),
  }),
  metric_by_label: z.object({ key: text, mean: number, max: number, last: number }),
};

export type ExtractorName = keyof typeof schemas;

/** When a feature's newest sample was taken. As a symbol it stays out of `status.raw`. */
export const sampledAt = Symbol("sampledAt");

/** The type of a feature, by extractor. */
export type Features = {
  [E in ExtractorName]: Readonly<z.output<(typeof schemas)[E]> & { [sampledAt]?: number }>;
};

export const featureSchemas: { [E in ExtractorName]: z.ZodType<Features[E]> } = schemas;

export const isExtractor = (name: string): name is ExtractorName => Object.hasOwn(schemas, name);

type Keys<F> = Readonly<{ keyOf(feature: F): string; scopeOf?(feature: F): string }>;

const byHost = { keyOf: (feature: Readonly<{ ComputeHost: string }>) => feature.ComputeHost };

/** How steps look features up. */
export const featureKeys: { [E in ExtractorName]?: Keys<Features[E]> } = {
  host_utilization_extractor: { keyOf: (it) => it.computeHost },
  host_capabilities_extractor: byHost,
  vrops_hostsystem_contention_long_term_extractor: byHost,
  vrops_hostsystem_contention_short_term_extractor: byHost,
  vrops_project_noisiness_extractor: { ...byHost, scopeOf: (it) => it.Project },
  netapp_storage_pool_cpu_usage_extractor: { keyOf: (it) => it.StoragePoolName },
  node_exporter_host_cpu_usage_extractor: byHost,
  node_exporter_host_memory_active_extractor: byHost,
  metric_by_label: { keyOf: (it) => it.key },
};
