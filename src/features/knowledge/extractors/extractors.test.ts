import { afterEach, describe, expect, test, vi } from "vitest";
import { aSeries, aStock, syncTime } from "../../../../test/support/extraction.ts";
import { featureSchemas } from "../../../core/knowledge/features.ts";
import { extractors } from "./catalog.ts";

const aHypervisor = (id, host, { reason = null, ...more } = {}) => ({
  ...{ id, hypervisor_hostname: `${host}.example`, hypervisor_type: "QEMU", running_vms: 2 },
  ...{ state: "up", status: "enabled", service: { host, disabled_reason: reason }, ...more },
});
const aServer = (id, host, more = {}) => ({
  ...{ id, tenant_id: "p1", created: "2029-12-31T23:00:00Z", flavor: { original_name: "big" } },
  "OS-EXT-SRV-ATTR:host": host,
  "OS-EXT-SRV-ATTR:hypervisor_hostname": `${host}.example`,
  "OS-EXT-SRV-ATTR:instance_name": `instance-${id}`,
  ...more,
});
const stockOf = (uuid, resource_class, total, used, reserved = 0, allocation_ratio = 1) => ({
  ...{ resource_provider_uuid: uuid, resource_class, total, used, reserved, allocation_ratio },
});
const traitsOf = (uuid, ...names) => names.map((name) => ({ resource_provider_uuid: uuid, name }));
const aFlavor = (name, vcpus, ram, type = "QEMU", version = "v1") => ({
  ...{ name, vcpus, ram, disk: 10, "OS-FLV-EXT-DATA:ephemeral": 0 },
  extra_specs: { "capabilities:hypervisor_type": type, "quota:hw_version": version },
});
const [kvm, vmware] = ["node001-bb1", "nova-compute-bb2"];

const tables = {
  hypervisors: [
    aHypervisor("1", kvm),
    aHypervisor("2", vmware, { state: "down" }),
    aHypervisor("3", "metal", { hypervisor_type: "ironic", status: "disabled", reason: "repair" }),
    aHypervisor("4", "metal", { hypervisor_type: "ironic", status: "disabled", reason: "repair" }),
  ],
  resource_provider_inventory_usages: [
    ...[stockOf("1", "VCPU", 100, 48, 4, 2), stockOf("1", "MEMORY_MB", 1000, 1500)],
    ...[stockOf("1", "DISK_GB", 0, 5), stockOf("2", "VCPU", 8, 1)],
  ],
  resource_provider_traits: [
    ...traitsOf("1", "CUSTOM_HW_SAPPHIRE_RAPIDS", "CUSTOM_HANA_EXCLUSIVE_HOST"),
    ...traitsOf("2", "CUSTOM_DECOMMISSIONING", "CUSTOM_EXTERNAL_CUSTOMER_SUPPORTED"),
  ],
  aggregates_v2: [
    { uuid: "z", name: "zone", compute_host: kvm, availability_zone: "az-a", metadata: {} },
    { uuid: "t", name: "pins", compute_host: kvm, metadata: { filter_tenant_id: "p1, gone,,p1" } },
  ],
  projects: [{ id: "p1", name: "shop", domain_id: "d1" }],
  domains: [{ id: "d1", name: "retail" }],
  servers_v4: [
    aServer("a", vmware),
    aServer("b", vmware),
    aServer("c", vmware),
    aServer("moved", kvm),
  ],
  deleted_servers: [aServer("x", kvm, { updated: "2029-12-31T23:00:05Z", flavor: {} })],
  migrations: [
    { instance_uuid: "a", created_at: "2029-12-31T23:10:00.000000" },
    { instance_uuid: "a", created_at: "2029-12-31T23:01:00.000000" },
    { instance_uuid: "gone", created_at: "2029-12-31T23:01:00.000000" },
  ],
  flavors_v2: [
    ...[aFlavor("small", 2, 4096), aFlavor("big", 4, 8193, "ch"), aFlavor("odd", 0, 1)],
    ...[aFlavor("lean", 2, 2048, "qemu", "v2"), aFlavor("fat", 1, 2048, "qemu", "v2")],
    ...[aFlavor("esx", 2, 4096, "VMware vCenter Server"), aFlavor("plain", 2, 4096, "qemu", "")],
  ],
  manila_storage_pools: [
    { name: "m@netapp#aggr1", pool: "aggr1" },
    { name: "m@lvm#x", pool: "x" },
  ],
  cinder_storage_pools: [
    { name: "c@netapp#group", capabilities: { netapp_aggregate: ["aggr2", "aggr1"] } },
    { name: "c@netapp#192.0.2.1:/vol1", capabilities: {} },
  ],
};

const onEsx = (instance_uuid, hostsystem, ...rest) =>
  aSeries({ instance_uuid, hostsystem, project: "p1" }, ...rest);
const contention = [
  ...[aSeries({ hostsystem: "esx1" }, [2, 4]), aSeries({ hostsystem: "esx2" }, [9])],
  aSeries({ hostsystem: "unmapped" }, [99]),
];
const byNode = [
  aSeries({ node: "n1" }, [10, 20, 30]),
  aSeries({ node: "n1", b: "" }, [60]),
  aSeries({ node: "n2" }, [5]),
];
const metrics = {
  vrops_virtualmachine_cpu_demand_ratio: [
    ...[onEsx("a", "esx1", [1, 1]), onEsx("b", "esx1"), onEsx("c", "esx2"), onEsx("moved", "esx1")],
    onEsx("c", "left-long-ago", [7], syncTime - 1),
  ],
  vrops_hostsystem_cpu_contention_long_term_percentage: contention,
  vrops_hostsystem_cpu_contention_short_term_percentage: contention,
  kvm_libvirt_domain_steal_pct: [
    aSeries({ domain: "instance-moved" }, [30, 5]),
    aSeries({ domain: "?" }),
  ],
  node_exporter_cpu_usage_pct: byNode,
  node_exporter_memory_active_pct: byNode,
  netapp_node_cpu_busy: byNode,
  netapp_aggr_labels: [
    aSeries({ aggr: "aggr1", node: "n1" }),
    aSeries({ aggr: "aggr2", node: "n2" }),
  ],
  netapp_volume_aggr_labels: [aSeries({ volume: "vol1", aggr: "aggr2" })],
};
const own = { datasources: ["node_exporter_cpu_usage_pct"], config: { label: "node" } };

function extractAll(arrange = (rows) => rows) {
  vi.setSystemTime(syncTime);
  const arranged = (all) =>
    Object.fromEntries(Object.entries(all).map(([key, rows]) => [key, arrange(rows)]));
  const { run } = aStock(arranged(tables), arranged(metrics));
  return Object.fromEntries(Object.keys(extractors).map((name) => [name, run(name, own).features]));
}
afterEach(() => vi.useRealTimers());

const contended = [{ ComputeHost: vmware, AvgCPUContention: 6, MaxCPUContention: 9 }];
const details = { RunningVMs: 2, Decommissioned: false, ExternalCustomer: false, Enabled: false };

test.each(
  Object.entries({
    host_utilization_extractor: [
      {
        ...{ computeHost: kvm, vcpusUsed: 48, vcpusUtilizedPct: 25, totalVCPUsAllocatable: 192 },
        ...{ ramUsedMB: 1500, ramUtilizedPct: 150, totalRAMAllocatableMB: 1000 },
        ...{ diskUsedGB: 5, diskUtilizedPct: 0, totalDiskAllocatableGB: 0 },
      },
    ],
    host_capabilities_extractor: [
      { ComputeHost: kvm, Traits: "CUSTOM_HANA_EXCLUSIVE_HOST,CUSTOM_HW_SAPPHIRE_RAPIDS" },
      { ComputeHost: vmware, HypervisorType: "QEMU" },
    ],
    host_az_extractor: [null, null, "az-a", null].map((AvailabilityZone) => ({ AvailabilityZone })),
    host_pinned_projects_extractor: [
      { ComputeHost: kvm, ProjectID: "gone", DomainID: null, Label: "unknown (unknown)" },
      { AggregateName: "pins", ProjectID: "p1", DomainID: "d1", Label: "shop (retail)" },
      { ComputeHost: vmware, AggregateUUID: null, Label: null },
    ],
    sap_host_details_extractor: [
      { ...details, HypervisorFamily: "unknown", DisabledReason: "[disabled] repair" },
      {
        ...{ ...details, Enabled: true, DisabledReason: null, HypervisorFamily: "kvm" },
        ...{ AvailabilityZone: "az-a", CPUArchitecture: "sapphire-rapids", WorkloadType: "hana" },
        PinnedProjects: "shop (retail),unknown (unknown)",
      },
      {
        ...{ ...details, Decommissioned: true, ExternalCustomer: true, HypervisorFamily: "vmware" },
        ...{ AvailabilityZone: "unknown", DisabledReason: "[down] --", PinnedProjects: null },
      },
    ],
    // Neither an old sample nor a VM that has moved credits a hostsystem to the wrong host.
    vrops_hostsystem_resolver: ["esx1", "esx2"].map((it) => ({
      VROpsHostsystem: it,
      NovaComputeHost: vmware,
    })),
    vrops_hostsystem_contention_long_term_extractor: contended,
    vrops_hostsystem_contention_short_term_extractor: contended,
    vrops_project_noisiness_extractor: [kvm, vmware].map((ComputeHost) => ({
      ...{ Project: "p1", ComputeHost, AvgCPUOfProject: expect.closeTo(2, 9) },
    })),
    kvm_libvirt_domain_cpu_steal_pct_extractor: [
      { InstanceUUID: "moved", Host: kvm, MaxStealTimePct: 30 },
    ],
    node_exporter_host_cpu_usage_extractor: [
      { ComputeHost: "n1", AvgCPUUsage: 30, MaxCPUUsage: 60 },
      {},
    ],
    node_exporter_host_memory_active_extractor: [{ AvgMemoryActive: 30, MaxMemoryActive: 60 }, {}],
    netapp_storage_pool_cpu_usage_extractor: [
      { StoragePoolName: "m@netapp#aggr1", AvgCPUUsagePct: 30, MaxCPUUsagePct: 60 },
    ],
    flavor_groups: [
      {
        ...{
          name: "v1",
          ramCoreRatio: 2048,
          flavors: ["big", "small", "odd"].map((name) => ({ name })),
        },
        ...{ largestFlavor: { name: "big", memoryMB: 8193 }, smallestFlavor: { name: "odd" } },
      },
      { name: "v2", ramCoreRatioMin: 1024, ramCoreRatioMax: 2048, largestFlavor: { name: "lean" } },
    ],
    metric_by_label: [{ key: "n1", mean: 30, max: 60, last: 60 }, { key: "n2" }],
  }),
)("%s", (name, want) => {
  expect(extractAll()[name]).toMatchObject(want);
});

test("the histograms are cumulative, by flavor and for all", () => {
  const all = extractAll();
  const pick = (features, FlavorName, Deleted?) =>
    features.filter((it) => it.FlavorName === FlavorName && it.Deleted === Deleted);
  const living = pick(all.vm_life_span_histogram_extractor, "big", false);
  expect(living).toHaveLength(30);
  expect(living.at(-1)).toMatchObject({ Bucket: 31_536_000, Value: 4, Count: 4, Sum: 4 * 3600 });
  for (const { Bucket, Value } of living) expect(Value).toBe(Bucket >= 3600 ? 4 : 0);
  const [ended] = pick(all.vm_life_span_histogram_extractor, "unknown", true);
  expect(ended).toMatchObject({ Bucket: 5, Value: 1, Sum: 5 });
  expect(pick(all.vm_host_residency_extractor, "big")[0]).toMatchObject({
    Value: 0,
    Count: 2,
    Sum: 600,
  });
  expect(pick(all.vm_host_residency_extractor, "all")[0]).toMatchObject({ Value: 1, Count: 3 });
});

test("features do not depend on the order of the rows, and read back from a status", () => {
  const all = extractAll();
  const rounded = (it) => JSON.stringify(it, (_, n) => (typeof n === "number" ? +n.toFixed(9) : n));
  expect(rounded(extractAll((rows) => rows.toReversed()))).toBe(rounded(all));
  for (const [name, features] of Object.entries(all)) {
    expect(featureSchemas[name].array().min(1).parse(features)).toEqual(features);
  }
});

test("a Cinder pool is found by its aggregates or its volume, and has its busiest node's load", () => {
  const { run } = aStock(tables, metrics);
  const { known } = run("netapp_storage_pool_cpu_usage_extractor", { schedulingDomain: "cinder" });
  expect([...known.byKey()].map(([name, it]) => [name, it.AvgCPUUsagePct])).toEqual([
    ["c@netapp#192.0.2.1:/vol1", 5],
    ["c@netapp#group", 30],
  ]);
});

describe("metric_by_label", () => {
  const series = [
    aSeries({ domain: "instance-a", node: `${kvm}.example` }),
    aSeries({ domain: "instance-b" }, [9], syncTime - 600_000),
  ];
  const keysBy = (config) =>
    aStock(tables, { load: series })
      .run("metric_by_label", { datasources: ["servers_v4", "load"], config })
      .features.map((it) => it.key);

  test("translates names, and leaves out what has fallen silent", () => {
    expect(keysBy({ label: "domain", translate: "instanceName" })).toEqual(["a"]);
    expect(keysBy({ label: "node", translate: "hypervisorHostname" })).toEqual([kvm]);
  });

  test.each(["host", "constructor"])("names the labels that there are in place of %s", (label) => {
    expect(() => keysBy({ label })).toThrow(`the label ${label}; the first has domain, node`);
  });
});
