import { scaledWeigher } from "../../../knowledge/weighing.ts";
import type { VmTerms } from "../vm.ts";

export const contendedHosts = (["long", "short"] as const).map((term) => {
  const extractor = `vrops_hostsystem_contention_${term}_term_extractor` as const;
  return scaledWeigher<VmTerms, typeof extractor>({
    name: `vmware_avoid_${term}_term_contended_hosts`,
    summary: `Scales the mean and the peak of a host's ${term}-term CPU contention.`,
    need: { extractor, name: `vmware-${term}-term-contended-hosts` },
    figures: {
      avgCPUContention: { label: "mean", of: (it) => it.AvgCPUContention },
      maxCPUContention: { label: "max", of: (it) => it.MaxCPUContention },
    },
  });
});

export const noisyProjects = scaledWeigher<VmTerms, "vrops_project_noisiness_extractor">({
  name: "vmware_anti_affinity_noisy_projects",
  summary: "Scales the project's mean CPU demand, for the hosts that already run its VMs.",
  need: { extractor: "vrops_project_noisiness_extractor", name: "vmware-project-noisiness" },
  figures: { avgCPUUsage: { label: "the project's mean", of: (it) => it.AvgCPUOfProject } },
  scopeOf: (vm) => vm.project,
});

export const overloadedCpu = scaledWeigher<VmTerms, "node_exporter_host_cpu_usage_extractor">({
  name: "kvm_avoid_overloaded_hosts_cpu",
  summary: "Scales the mean and the peak of a host's CPU use.",
  need: { extractor: "node_exporter_host_cpu_usage_extractor", name: "host-cpu-usage" },
  figures: {
    avgCPUUsage: { label: "mean", of: (it) => it.AvgCPUUsage },
    maxCPUUsage: { label: "max", of: (it) => it.MaxCPUUsage },
  },
});

export const overloadedMemory = scaledWeigher<
  VmTerms,
  "node_exporter_host_memory_active_extractor"
>({
  name: "kvm_avoid_overloaded_hosts_memory",
  summary: "Scales the mean and the peak of a host's active memory.",
  need: { extractor: "node_exporter_host_memory_active_extractor", name: "host-memory-active" },
  figures: {
    avgMemoryUsage: { label: "mean", of: (it) => it.AvgMemoryActive },
    maxMemoryUsage: { label: "max", of: (it) => it.MaxMemoryActive },
  },
});
