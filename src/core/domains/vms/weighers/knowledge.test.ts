import { describe, expect, test } from "vitest";
import { paramProblems } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../../test/support/nova.ts";
import { aHypervisor, aPipeline } from "../../../../../test/support/resources.ts";
import { sampledAt } from "../../../knowledge/features.ts";

const line = (prefix, [lower, upper, from, to], unit = "") => ({
  [`${prefix}LowerBound${unit}`]: lower,
  [`${prefix}UpperBound${unit}`]: upper,
  [`${prefix}ActivationLowerBound`]: from,
  [`${prefix}ActivationUpperBound`]: to,
});
const pctLine = (prefix, bounds = [0, 100, 0, 1]) => line(prefix, bounds, "Pct");
const twoLines = (noun) => ({
  ...line(`avg${noun}`, [0, 10, 0, -0.75]),
  ...line(`max${noun}`, [0, 10, 0, -0.25]),
});

const use = (computeHost, pct, total = 1) => ({
  ...{ computeHost, vcpusUtilizedPct: pct, ramUtilizedPct: pct, diskUtilizedPct: pct },
  ...{ vcpusUsed: pct / 10, ramUsedMB: pct * 102.4, diskUsedGB: pct },
  ...{ totalVCPUsAllocatable: 10.9 * total, totalRAMAllocatableMB: 10_240 * total },
  totalDiskAllocatableGB: 100 * total,
});
const forA = (avg, max) => [{ ComputeHost: "a", [avg]: 4, [max]: 50 }];

const knowledge = {
  host_utilization_extractor: [use("a", 20), use("b", 50), use("c", 90), use("d", 0, 0)],
  host_capabilities_extractor: [
    { ComputeHost: "a", Traits: "COMPUTE_NODE" },
    ...["b", "c"].map((ComputeHost) => ({ ComputeHost, Traits: "A,CUSTOM_HANA_EXCLUSIVE_HOST" })),
  ],
  vrops_hostsystem_contention_long_term_extractor: forA("AvgCPUContention", "MaxCPUContention"),
  vrops_hostsystem_contention_short_term_extractor: [
    { ComputeHost: "b", AvgCPUContention: 4, MaxCPUContention: -1 },
  ],
  node_exporter_host_cpu_usage_extractor: forA("AvgCPUUsage", "MaxCPUUsage"),
  node_exporter_host_memory_active_extractor: forA("AvgMemoryActive", "MaxMemoryActive"),
  vrops_project_noisiness_extractor: [
    { Project: "ours", ComputeHost: "a", AvgCPUOfProject: 5 },
    { Project: "theirs", ComputeHost: "b", AvgCPUOfProject: 5 },
  ],
  metric_by_label: [{ key: "a", mean: 50, max: 100, last: 25 }],
};

/** None of the hosts has a Hypervisor, as is usual on VMware. */
function activationsOf(name, params) {
  const cloud = aCloud([aPipeline("it", { weighers: [{ name, params }] })]);
  for (const [extractor, features] of Object.entries(knowledge)) cloud.learn(extractor, features);
  const hosts = ["a", "b", "c", "d"];
  const vm = { pipeline: "it", spec: { project_id: "ours" }, vcpus: 2, memoryMb: 2048 };
  const { best } = cloud.nova(aNovaRequest(hosts, vm)).explanation;
  const shareOf = (host) =>
    best.find((it) => it.host === host).shares.find((it) => it.step === name);
  return hosts.map((host) => Math.round(shareOf(host).activation * 1e4) / 1e4 + 0);
}

const own = { knowledge: "metric_by_label", upperBound: 100 };

test.each([
  ["vmware_binpack", { resourceWeights: { cpu: 1, memory: 3 } }, [0.4, 0.7, 1.1, 0]],
  ["vmware_general_purpose_balancing", pctLine("ramUtilized", [0, 100, 1, 0]), [0.8, 0, 0, 0]],
  ["vmware_hana_binpacking", pctLine("ramUtilizedAfter"), [0, 0.7, 0, 0]],
  [
    "shared_resource_balancing",
    { diskEnabled: true, ...pctLine("diskUtilized"), ...pctLine("cpuUtilized") },
    [0.2, 0.5, 0.9, 0],
  ],
  [
    "shared_resource_balancing",
    { ramAfterEnabled: true, ...pctLine("ramUtilizedAfter") },
    [0.4, 0.7, 1, 1],
  ],
  ["vmware_avoid_long_term_contended_hosts", twoLines("CPUContention"), [-0.55, 0, 0, 0]],
  ["vmware_avoid_short_term_contended_hosts", twoLines("CPUContention"), [0, -0.3, 0, 0]],
  ["kvm_avoid_overloaded_hosts_cpu", twoLines("CPUUsage"), [-0.55, 0, 0, 0]],
  ["kvm_avoid_overloaded_hosts_memory", twoLines("MemoryUsage"), [-0.55, 0, 0, 0]],
  ["vmware_anti_affinity_noisy_projects", line("avgCPUUsage", [0, 10, 0, -1]), [-0.5, 0, 0, 0]],
  ["vmware_anti_affinity_noisy_projects", line("avgCPUUsage", [0, 10, 1, 1]), [0, 0, 0, 0]],
  ["host_metric", own, [-0.5, 0, 0, 0]],
  ["host_metric", { ...own, statistic: "last", activationUpperBound: 2 }, [0.5, 0, 0, 0]],
])("%s: %#", (name, params, want) => {
  expect(activationsOf(name, params)).toEqual(want);
});

test.each([
  ["kvm_avoid_overloaded_hosts_cpu", line("avgCPUUsage", [0, 1, 0, 1]), "maxCPUUsageUpperBound"],
  ["shared_resource_balancing", { cpuAfterEnabled: true }, "cpuUtilizedAfterUpperBoundPct"],
  ["host_metric", { ...own, lowerBound: 100 }, "upperBound"],
  ["host_metric", { ...own, statistic: "median" }, "statistic"],
])("%s names a bad param: %#", (name, params, want) => {
  expect(paramProblems(name, params)).toEqual([want]);
});

describe("explanations", () => {
  const hosts = Array.from({ length: 15 }, (_, at) => `host-${at}`);
  function aSite(features, name = "load") {
    const weighers = [{ name: "host_metric", params: { knowledge: "load", upperBound: 100 } }];
    const cloud = aCloud([...hosts.map((it) => aHypervisor(it)), aPipeline("it", { weighers })]);
    cloud.learn("metric_by_label", features(cloud.board().now), { name, metric: "cpu" });
    return { ...cloud, ask: () => cloud.nova(aNovaRequest(hosts, { pipeline: "it" })) };
  }
  const hot = (now) => [
    { key: "host-0", mean: 90, [sampledAt]: now - 40_000 },
    { key: "host-1", mean: 0 },
  ];

  test("give the metric, its value and its age, also for a favourite that sank out of sight", () => {
    const { hosts, explanation } = aSite(hot).ask();
    expect(hosts.at(-1)).toBe("host-0");
    const readings = [{ metric: "mean of cpu", value: 90, ageSeconds: 40 }];
    expect(explanation.decidedBy).toEqual([{ step: "host_metric", otherwise: "host-0", readings }]);
    expect(explanation.best[0].shares[1].readings).toMatchObject([{ value: 0, ageSeconds: 0 }]);
  });

  test("say that a weigher is left out from the moment that its knowledge is stale", () => {
    const site = aSite(hot);
    site.wait(599_999);
    expect(site.ask().hosts[0]).toBe("host-1");
    site.wait(1);
    const { hosts, explanation } = site.ask();
    expect(hosts[0]).toBe("host-0");
    expect(explanation.steps.at(-1).failure).toMatch(
      /load is stale: .*00:00:00Z, more than 10m ago/,
    );
  });

  test.each([
    [() => [], "load", "the Knowledge load has no features"],
    [hot, "other", "there is no Knowledge load with the extractor metric_by_label"],
  ])("name what else is lacking: %#", (features, name, failure) => {
    expect(aSite(features, name).ask().explanation.steps.at(-1)).toMatchObject({ failure });
  });

  test("point out keys that are no host's name", () => {
    const { notes } = aSite(() => [{ key: "host-0:9100", mean: 1 }]).ask().explanation;
    expect(notes).toEqual([expect.stringContaining("its keys are such as host-0:9100")]);
  });
});
