import type { Features } from "../../../core/knowledge/features.ts";
import { each, indexed, type Work } from "../../../core/work.ts";
import { Histogram, labels, Sums } from "../families.ts";
import { defineImpl, type KpiInputs, olderEdition } from "../impl.ts";
import {
  addSize,
  type HostDetails,
  hostDetailsIn,
  hostLabels,
  inBytes,
  isVmware,
  tenancyLabels,
  vmwareLabels,
} from "./common.ts";

// Hosts as Nova and Placement count them.

const read = (from: KpiInputs) => ({
  details: hostDetailsIn(from),
  utilization: from.features("host_utilization_extractor", "host-utilization"),
});

/** In vCPUs, MiB and GiB, and in percent. */
function useOf(it: Features["host_utilization_extractor"] | undefined) {
  const total = {
    cpu: it?.totalVCPUsAllocatable ?? 0,
    ram: it?.totalRAMAllocatableMB ?? 0,
    disk: it?.totalDiskAllocatableGB ?? 0,
  };
  return {
    total,
    used: { cpu: it?.vcpusUsed ?? 0, ram: it?.ramUsedMB ?? 0, disk: it?.diskUsedGB ?? 0 },
    percent: {
      cpu: it?.vcpusUtilizedPct ?? 0,
      ram: it?.ramUtilizedPct ?? 0,
      disk: it?.diskUtilizedPct ?? 0,
    },
    hasCapacity: Object.values(total).every((amount) => amount > 0),
  };
}

/** Leaves out bare metal. */
function* eachHost(
  { details, utilization }: ReturnType<typeof read>,
  visit: (host: HostDetails, use: ReturnType<typeof useOf>) => void,
): Work<void> {
  const byHost = yield* indexed(utilization, (it) => it.computeHost);
  yield* each(details, (host) => {
    if (host.HypervisorType !== "ironic") visit(host, useOf(byHost.get(host.ComputeHost)));
  });
}

const vmwareCapacity = defineImpl({
  name: "vmware_host_capacity_kpi",
  options: olderEdition("2026-02"),
  read,
  *measure(hosts, isOlder) {
    const totals = new Sums("vmware_host_capacity_total", "What a host may hand out.");
    const usage = new Sums("vmware_host_capacity_usage", "What a host has handed out.");
    const available = new Sums("vmware_host_capacity_available", "What a host has left.");
    yield* eachHost(hosts, (host, { total, used, hasCapacity }) => {
      if (!isVmware(host) || !hasCapacity) return;
      const text = hostLabels(host, vmwareLabels);
      if (isOlder) {
        const left = {
          cpu: total.cpu - used.cpu,
          ram: total.ram - used.ram,
          disk: total.disk - used.disk,
        };
        addSize(totals, total, hostLabels(host, [...tenancyLabels, "pinned_project_ids"]));
        addSize(available, left, text);
      } else {
        addSize(totals, inBytes(total), text);
        addSize(usage, inBytes(used), text);
      }
    });
    return [totals, usage, available];
  },
});

const runningVms = defineImpl({
  name: "host_running_vms_kpi",
  read,
  *measure(hosts) {
    const counts = new Sums("running_vms_per_host", "VMs on a host.");
    yield* eachHost(hosts, (host, { hasCapacity }) => {
      if (hasCapacity)
        counts.add(host.RunningVMs, hostLabels(host, ["hypervisor_family", ...tenancyLabels]));
    });
    return [counts];
  },
});

const earlyRunningVms = defineImpl({
  name: "sap_host_running_vms_kpi",
  read: (from) => ({ details: hostDetailsIn(from), utilization: [] }),
  *measure(hosts) {
    const counts = new Sums("sap_host_running_vms_per_host_pct", "VMs on a host, as a count.");
    yield* eachHost(hosts, (host) =>
      counts.add(host.RunningVMs, hostLabels(host, ["hypervisor_family"])),
    );
    return [counts];
  },
});

const earlyCapacity = defineImpl({
  name: "sap_host_total_capacity_kpi",
  read,
  *measure(hosts) {
    const totals = new Sums("sap_total_capacity_per_host", "What a host may hand out.");
    yield* eachHost(hosts, (host, { total }) =>
      addSize(totals, total, hostLabels(host, ["hypervisor_family"])),
    );
    return [totals];
  },
});

const earlyUtilization = defineImpl({
  name: "sap_host_utilization_kpi",
  read,
  *measure(hosts) {
    const shares = new Sums("sap_host_utilization_per_host_pct", "How full a host is.");
    const spread = new Histogram("sap_host_utilization_pct", "Hosts by how full they are.");
    yield* eachHost(hosts, (host, { percent }) => {
      addSize(shares, percent, hostLabels(host, ["hypervisor_family", "disabled_reason"]));
      const { cpu, ram: memory, disk } = percent;
      for (const [resource, share] of Object.entries({ cpu, memory, disk })) {
        spread.observePercent(share, labels({ resource }));
      }
    });
    return [shares, spread];
  },
});

export const hostImpls = [
  vmwareCapacity,
  runningVms,
  earlyRunningVms,
  earlyCapacity,
  earlyUtilization,
];
