import type { ExtractorName, Features } from "../../../core/knowledge/features.ts";
import { each } from "../../../core/work.ts";
import { Histogram } from "../families.ts";
import { defineImpl } from "../impl.ts";

type Metric<F> = readonly [name: string, help: string, percentOf: (feature: F) => number];

/** Histograms of percentages, with one observation for each feature of a Knowledge. */
function percentages<E extends ExtractorName>(
  name: string,
  [extractor, knowledge]: readonly [E, string],
  ...metrics: readonly Metric<Features[E]>[]
) {
  return defineImpl({
    name,
    read: (from) => from.features(extractor, knowledge),
    *measure(features) {
      const families = [];
      for (const [name, help, percentOf] of metrics) {
        const histogram = new Histogram(name, help);
        yield* each(features, (it) => histogram.observePercent(percentOf(it)));
        families.push(histogram);
      }
      return families;
    },
  });
}

export const loadImpls = [
  percentages(
    "vmware_host_contention_kpi",
    ["vrops_hostsystem_contention_long_term_extractor", "vmware-long-term-contended-hosts"],
    [
      "vmware_host_cpu_contention_max",
      "Hosts by peak CPU contention.",
      (it) => it.MaxCPUContention,
    ],
    [
      "vmware_host_cpu_contention_avg",
      "Hosts by mean CPU contention.",
      (it) => it.AvgCPUContention,
    ],
  ),
  percentages(
    "vmware_project_noisiness_kpi",
    ["vrops_project_noisiness_extractor", "vmware-project-noisiness"],
    ["vmware_project_noisiness", "Projects on hosts, by CPU demand.", (it) => it.AvgCPUOfProject],
  ),
  percentages(
    "netapp_storage_pool_cpu_usage_kpi",
    ["netapp_storage_pool_cpu_usage_extractor", "netapp-storage-pool-cpu-usage-manila"],
    ["netapp_storage_pool_cpu_usage_max", "Pools by peak CPU use.", (it) => it.MaxCPUUsagePct],
    ["netapp_storage_pool_cpu_usage_avg", "Pools by mean CPU use.", (it) => it.AvgCPUUsagePct],
  ),
];
