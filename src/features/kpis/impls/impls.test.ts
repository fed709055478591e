import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { aStock, awkward, exportOf, kvm, vmware } from "../../../../test/support/kpis.ts";
import { samplesIn, valuesOf } from "../../../../test/support/metrics.ts";
import { GiB, MiB } from "../../../core/quantity.ts";
import { standingOf } from "../standing.ts";
import { impls } from "./catalog.ts";

const samplesOf = (impl, edition = undefined) => samplesIn(exportOf(impl, edition));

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
    sizes("compute hana unknown ", 64, 128 * GiB),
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
