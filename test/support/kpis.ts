import { hostReportOf } from "../../src/core/domains/vms/host-report.ts";
import { KnowledgeBase } from "../../src/core/knowledge/knowledge-base.ts";
import { hypervisorKind } from "../../src/core/resources/hypervisor.ts";
import { reservationKind } from "../../src/core/resources/reservation.ts";
import { finish } from "../../src/core/work.ts";
import { merged } from "../../src/features/kpis/families.ts";
import { kvmHostOf, slotOf } from "../../src/features/kpis/impls/kvm-digests.ts";
import { standingOf } from "../../src/features/kpis/standing.ts";
import { RowStore } from "../../src/runtime/row-store.ts";
import { aHypervisor, aReservation } from "./resources.ts";

/** Cortex knows VMware by this prefix, but a Hypervisor is a KVM host whatever its name. */
export const [kvm, vmware] = ["nova-compute-kvm01", "nova-compute-bb01"];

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

export const awkward = 'say "no"\\\nto x';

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

/** A small cloud, with some of all that KPIs read. */
export function aStock({ without = "", maxAgeMs = 1000 } = {}) {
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

/** What one impl exports of that cloud. */
export function exportOf(impl: string, edition = undefined, prefix = "") {
  const { task, ready } = standingOf(
    { impl, opts: edition && { berth: { edition } } },
    aStock(),
    0,
  );
  if (!task) throw new Error(ready.message);
  return finish(task.work)
    .flatMap((it) => finish(merged([finish(it.render(prefix))])))
    .join("");
}
