import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { samplesIn, valuesOf } from "../../../../test/support/metrics.ts";
import { aHypervisor, aReservation } from "../../../../test/support/resources.ts";
import { hostReportOf } from "../../../core/domains/vms/host-report.ts";
import { KnowledgeBase } from "../../../core/knowledge/knowledge-base.ts";
import { GiB, MiB } from "../../../core/quantity.ts";
import { hypervisorKind } from "../../../core/resources/hypervisor.ts";
import { reservationKind } from "../../../core/resources/reservation.ts";
import { finish } from "../../../core/work.ts";
import { RowStore } from "../../../runtime/row-store.ts";
import { standingOf } from "../standing.ts";
import { impls } from "./catalog.ts";
import { kvmHostOf, slotOf } from "./kvm-digests.ts";

const [kvm, vmware] = ["node001-bb07", "nova-compute-bb01"];

const flavors = [
  { name: "small", vcpus: 2, ram: 4096, disk: 10, extra_specs: {} },
  { name: "hana_big_v2", vcpus: 8, ram: 1024, disk: 1, extra_specs: {} },
  {
    name: "hana_k_big",
    vcpus: 4,
    ram: 2048,
    disk: 0,
    extra_specs: { "capabilities:hypervisor_type": "ch" },
  },
];

function aServer(id, host, flavor, more = {}) {
  return {
    ...{ id, status: "ACTIVE", tenant_id: "p", "OS-EXT-SRV-ATTR:host": host },
    "OS-EXT-AZ:availability_zone": "az",
    flavor: { ...flavors.find((it) => it.name === flavor), original_name: flavor },
    ...more,
  };
}

const aCommitment = (resource_name, amount, more = {}) => ({
  ...{ service_type: "compute", resource_name, amount, availability_zone: "az" },
  ...{ status: "confirmed", project_id: "p", ...more },
});

const awkward = 'say "no"\\\nto x';

const tables = {
  openstack_flavors_v2: flavors,
  openstack_projects: [{ id: "p", name: awkward, domain_id: "d" }],
  openstack_domains: [{ id: "d", name: "Shops" }],
  openstack_migrations: [1, 2].map(() => ({
    migration_type: "resize",
    source_compute: "a",
    dest_compute: "b",
  })),
  openstack_servers_v4: [
    aServer("1", vmware, "small"),
    aServer("2", vmware, "small"),
    aServer("3", vmware, "hana_big_v2"),
    aServer("4", kvm, "hana_k_big"),
    aServer("5", kvm, "small", { "OS-EXT-AZ:availability_zone": "other" }),
    aServer("vm-6", kvm, "hana_k_big", {
      status: "ERROR",
      fault: { code: 500, message: "vm-6 broke" },
    }),
  ],
  openstack_limes_commitments_v2: [
    aCommitment("cores", 10),
    aCommitment("cores", 50, { status: "planned" }),
    aCommitment("ram", 8, { unit: "GiB" }),
    aCommitment("instances_hana_big_v2", 3),
    aCommitment("instances_hana_k_big", 2),
    aCommitment("instances_gone", 1),
    aCommitment("cores", 99, { service_type: "other" }),
  ],
};

const aHost = (ComputeHost, HypervisorFamily, HypervisorType = "x") => ({
  ...{ ComputeHost, HypervisorFamily, HypervisorType, RunningVMs: 3, AvailabilityZone: "az" },
  ...{ CPUArchitecture: "cascade-lake", WorkloadType: "hana", Enabled: true },
  ...{ Decommissioned: false, ExternalCustomer: false, PinnedProjects: "shop (Shops)" },
});

const use = (computeHost) => ({
  ...{
    computeHost,
    totalVCPUsAllocatable: 100,
    totalRAMAllocatableMB: 1000,
    totalDiskAllocatableGB: 10,
  },
  ...{ vcpusUsed: 25, ramUsedMB: 500, diskUsedGB: 1 },
  ...{ vcpusUtilizedPct: 25, ramUtilizedPct: 50, diskUtilizedPct: 10 },
});

const buckets = [100, 5].map((Bucket) => ({
  FlavorName: "all",
  Bucket,
  Value: Bucket > 5 ? 2 : 1,
  Count: 3,
  Sum: 900,
  Deleted: true,
}));

const knowledges = {
  sap_host_details_extractor: [
    aHost(vmware, "vmware"),
    aHost(kvm, "kvm"),
    aHost("nova-compute-empty", "vmware"),
    aHost("nova-compute-ironic-1", "vmware", "ironic"),
  ],
  host_utilization_extractor: [vmware, kvm, "nova-compute-ironic-1"].map(use),
  vrops_hostsystem_contention_long_term_extractor: [5, 99].map((it) => ({
    AvgCPUContention: it,
    MaxCPUContention: 100,
  })),
  vrops_project_noisiness_extractor: [{ AvgCPUOfProject: 12 }],
  netapp_storage_pool_cpu_usage_extractor: [{ AvgCPUUsagePct: 1, MaxCPUUsagePct: 7 }],
  vm_life_span_histogram_extractor: buckets,
  vm_host_residency_extractor: buckets,
};

const hypervisor = hypervisorKind.schema.parse(
  aHypervisor(kvm, {
    spec: { overcommit: { cpu: 2 }, customTraits: ["CUSTOM_HANA_EXCLUSIVE_HOST"] },
    status: { capacity: { cpu: 32, memory: "128Gi" }, allocation: { cpu: 10, memory: "120Gi" } },
  }),
);
const resources = { cpu: 8, memory: "16Gi" };
const slots = [
  [
    "True",
    {
      committedResourceReservation: {
        allocations: { vm: { resources: { cpu: 2, memory: "20Gi" } } },
      },
    },
  ],
  ["True", { type: "FailoverReservation", committedResourceReservation: undefined }],
  ["False", {}],
].map(([ready, spec]) => ({
  ready,
  ...slotOf(
    reservationKind.schema.parse(aReservation("r", { host: kvm, spec: { resources, ...spec } })),
  ),
}));

function aStock({ without = "", maxAgeMs = 1000 } = {}) {
  const [rows, extracted] = [new RowStore(), new KnowledgeBase()];
  for (const [table, held] of Object.entries(tables)) {
    if (table !== without) rows.put({ table, datasource: table, rows: held, asOf: 0, maxAgeMs });
  }
  for (const [extractor, features] of Object.entries(knowledges)) {
    extracted.put({
      name: extractor,
      extractor,
      known: { extractor, features, staleAt: maxAgeMs },
    });
  }
  const shelves = { hypervisors: { all: [kvmHostOf(hypervisor)] }, reservations: { all: slots } };
  return { rows, extracted, shelves, fleet: () => [hostReportOf(hypervisor)] };
}

function samplesOf(impl, edition = undefined) {
  const { task, ready } = standingOf(
    { impl, opts: edition && { berth: { edition } } },
    aStock(),
    0,
  );
  expect(ready).toMatchObject({ status: "True" });
  return samplesIn(
    finish(task.work)
      .map((it) => finish(it.render("")).samples)
      .join(""),
  );
}

const sizes = (prefix, cpu, ram, disk = undefined) => ({
  ...{ [`${prefix}cpu`]: cpu, [`${prefix}ram`]: ram },
  ...(disk !== undefined && { [`${prefix}disk`]: disk }),
});

test.each([
  ["vmware_host_contention_kpi", "vmware_host_cpu_contention_max_sum", "", { "": 200 }],
  ["vmware_project_noisiness_kpi", "vmware_project_noisiness_sum", "", { "": 12 }],
  ["netapp_storage_pool_cpu_usage_kpi", "netapp_storage_pool_cpu_usage_max_sum", "", { "": 7 }],
  [
    "vm_life_span_kpi",
    "vm_life_span_bucket",
    "deleted le",
    { "true 5": 1, "true 100": 2, "true +Inf": 3 },
  ],
  [
    "vm_migration_statistics_kpi",
    "vm_time_until_migration_sum",
    "type flavor_name",
    { "unknown all": 900 },
  ],
  ["vm_migration_statistics_kpi", "migrations_total", "", {}],
  [
    "vm_migration_statistics_kpi 2025-08",
    "migrations_total",
    "type source_host target_host",
    { "resize a b": 2 },
  ],
  [
    "vm_faults_kpi",
    "vm_faults",
    "az hvtype faultcode faultmsg faultyvm",
    {
      "az Unspecified 0 n/a no": 3,
      "other Unspecified 0 n/a no": 1,
      "az CH 0 n/a no": 1,
      "az CH 500 <vm_id> broke vm-6": 1,
    },
  ],
  [
    "flavor_running_vms_kpi",
    "flavor_running_vms",
    "flavor_name availability_zone",
    {
      "small az": 2,
      "small other": 1,
      "hana_big_v2 az": 1,
      "hana_k_big az": 2,
    },
  ],
  [
    "vm_commitments_kpi",
    "vm_commitments_cores_sum",
    "resource_name status",
    {
      "cores confirmed": 10,
      "cores planned": 50,
      "ram confirmed": 0,
      "instances_hana_big_v2 confirmed": 24,
      "instances_hana_k_big confirmed": 8,
    },
  ],
  [
    "vm_commitments_kpi",
    "vm_commitments_memory_sum",
    "resource_name",
    {
      cores: 0,
      ram: 8 * GiB,
      instances_hana_big_v2: 3 * GiB,
      instances_hana_k_big: 4 * GiB,
    },
  ],
  [
    "vmware_project_commitments_kpi",
    "vmware_unused_commitments_general_purpose",
    "domain_name resource",
    { "Shops cpu": 6 },
  ],
  [
    "vmware_project_commitments_kpi",
    "vmware_unused_commitments_hana_resources",
    "cpu_architecture resource",
    sizes("sapphire-rapids ", 16, 2 * GiB, 2 * GiB),
  ],
  [
    "vmware_host_capacity_kpi",
    "vmware_host_capacity_total",
    "compute_host resource",
    sizes(`${vmware} `, 100, 1000 * MiB, 10 * GiB),
  ],
  [
    "vmware_host_capacity_kpi",
    "vmware_host_capacity_usage",
    "disabled_reason pinned_projects resource",
    sizes("- true ", 25, 500 * MiB, GiB),
  ],
  [
    "vmware_host_capacity_kpi 2026-02",
    "vmware_host_capacity_total",
    "resource",
    sizes("", 100, 1000, 10),
  ],
  [
    "vmware_host_capacity_kpi 2026-02",
    "vmware_host_capacity_available",
    "resource",
    sizes("", 75, 500, 9),
  ],
  [
    "kvm_host_capacity_kpi",
    "kvm_host_capacity_total",
    "building_block workload_type os_version resource",
    sizes("bb07 hana unknown ", 64, 128 * GiB),
  ],
  [
    "kvm_host_capacity_kpi",
    "kvm_host_capacity_usage",
    "type resource",
    {
      ...sizes("utilized ", 10, 120 * GiB),
      ...sizes("reserved ", 6, 0),
      ...sizes("failover ", 8, 16 * GiB),
      ...sizes("available ", 40, 0),
    },
  ],
  ["kvm_host_capacity_kpi 2026-02", "kvm_host_capacity_payg", "resource", sizes("", 40, 0)],
  ["kvm_host_capacity_kpi 2026-02", "kvm_host_capacity_reserved", "resource", sizes("", 6, 0)],
  [
    "kvm_project_utilization_kpi",
    "kvm_project_instances",
    "compute_host flavor_name",
    { [`${kvm} small`]: 1, [`${kvm} hana_k_big`]: 1 },
  ],
  [
    "vmware_project_utilization_kpi",
    "vmware_project_capacity_usage",
    "project_name resource",
    sizes(`${awkward} `, 12, 9 * GiB, 21 * GiB),
  ],
  ["kvm_hana_stacking_kpi", "kvm_hana_stacking_ram_bytes", "project_id", { p: 2 * GiB }],
  ["host_running_vms_kpi", "running_vms_per_host", "hypervisor_family", { vmware: 3, kvm: 3 }],
  [
    "sap_host_running_vms_kpi",
    "sap_host_running_vms_per_host_pct",
    "compute_host",
    { [vmware]: 3, [kvm]: 3, "nova-compute-empty": 3 },
  ],
  [
    "sap_host_utilization_kpi",
    "sap_host_utilization_pct_sum",
    "resource",
    { cpu: 50, memory: 100, disk: 20 },
  ],
  [
    "sap_host_total_capacity_kpi",
    "sap_total_capacity_per_host",
    "compute_host resource",
    {
      ...sizes(`${vmware} `, 100, 1000, 10),
      ...sizes(`${kvm} `, 100, 1000, 10),
      ...sizes("nova-compute-empty ", 0, 0, 0),
    },
  ],
])("%s gives %s", (impl, metric, labels, want) => {
  expect(valuesOf(samplesOf(...impl.split(" ")), metric, ...labels.split(" "))).toEqual(want);
});

test("a percentage counts in every bucket from its own up", () => {
  const samples = samplesOf("vmware_host_contention_kpi");
  const counts = valuesOf(samples, "vmware_host_cpu_contention_avg_bucket", "le");
  expect(counts).toMatchObject({ 0: 0, 5: 1, 95: 1, "+Inf": 2 });
});

test.each([
  [{ impl: "vm_fault_kpi" }, {}, "UnsupportedImpl", 'did you mean "vm_faults_kpi"'],
  [
    { impl: "kpi_state_kpi", opts: { kpiSchedulingDomain: "nove" } },
    {},
    "InvalidOptions",
    "spec.opts.kpiSchedulingDomain",
  ],
  [
    { impl: "multicluster_object_count_kpi", opts: { gvks: ["v1/Secret"] } },
    {},
    "InvalidOptions",
    "spec.opts.gvks[0]",
  ],
  [{ impl: "vm_faults_kpi" }, { without: "openstack_flavors_v2" }, "DataLacking", "flavors"],
  [{ impl: "vm_faults_kpi" }, { maxAgeMs: 0 }, "DataStale", "the Datasource openstack_servers_v4"],
])("%j with %j exports nothing, for the reason %s", (spec, stock, reason, words) => {
  const { task, ready } = standingOf(spec, aStock(stock), 0);
  expect([task, ready.status, ready.reason]).toEqual([undefined, "False", reason]);
  expect(ready.message).toContain(words);
});

test("the reference has a row for each impl", () => {
  const page = readFileSync(new URL("../../../../docs/kpis.md", import.meta.url), "utf8");
  expect([...impls.keys()].filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});
