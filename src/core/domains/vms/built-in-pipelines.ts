import type { PipelineSpec, StepSpec } from "../../resources/pipeline.ts";

const filters = [
  "filter_host_instructions",
  "filter_correct_az",
  "filter_requested_destination",
  "filter_has_requested_traits",
  "filter_capabilities",
  "filter_allowed_projects",
  "filter_aggregate_metadata",
  "filter_instance_group_affinity",
  "filter_instance_group_anti_affinity",
  "filter_closed_hosts",
  "filter_has_enough_capacity",
].map((name) => ({ name }));

const common = {
  schedulingDomain: "nova",
  type: "filter-weigher",
  filters,
} as const;

/** Each multiplier lets its weigher outvote all those below it. */
const beforeFit: StepSpec[] = [
  { name: "respect_caller_penalty", multiplier: 1e7 },
  // So small a step keeps tanh linear, and the hundredth member counts like the first.
  { name: "kvm_instance_group_soft_affinity", multiplier: 4e5, params: { perMember: 1e-4 } },
  { name: "kvm_failover_evacuation", multiplier: 20, params: { defaultHostWeight: 0 } },
  { name: "kvm_committed_resource_reservation", multiplier: 10, params: { defaultHostWeight: 0 } },
];
const fewBuilds = { name: "avoid_concurrent_builds", multiplier: 2 };

function rankedBy(description: string, fit: StepSpec[]): PipelineSpec {
  const weighers = [...beforeFit, ...fit];
  return { ...common, description, weighers, berth: { trustCaller: true, callerWeights: "ties" } };
}

const pack = rankedBy("Takes the host that strands the least room.", [
  { name: "spare_gpu_hosts", multiplier: 4 },
  fewBuilds,
  { name: "least_stranding" },
]);

export const spread = rankedBy("Takes the emptiest host first.", [
  fewBuilds,
  { name: "most_free" },
]);

/** The caller knows nothing of reservations, so only they come before its order. */
const keepOrder: PipelineSpec = {
  ...common,
  description: "Ranks as the caller did, after the hosts with a reservation for the VM.",
  weighers: [
    { name: "kvm_failover_evacuation", multiplier: 2, params: { defaultHostWeight: 0 } },
    {
      name: "kvm_committed_resource_reservation",
      // The caller has weighed soft groups, and they are not to be outvoted.
      params: { defaultHostWeight: 0, skipSoftGroups: true },
    },
  ],
  berth: { trustCaller: true, callerWeights: "ties" },
};

export const builtInPipelines: ReadonlyMap<string, PipelineSpec> = new Map([
  ["keep-order", keepOrder],
  ["pack", pack],
  ["spread", spread],
]);
