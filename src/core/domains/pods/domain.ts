import type { Domain } from "../../engine/domain.ts";
import type { PipelineSpec } from "../../resources/pipeline.ts";
import { nodeCapacity } from "./filters/capacity.ts";
import { diskConflicts, hostPorts } from "./filters/conflicts.ts";
import { nodeAffinity } from "./filters/node-affinity.ts";
import { nodeAvailable, nodeUnschedulable, taints } from "./filters/node-state.ts";
import { podAffinity, podAntiAffinity } from "./filters/pod-affinity.ts";
import { noop, schedulingGates, supported } from "./filters/pod-state.ts";
import { topologySpread } from "./filters/topology-spread.ts";
import { volumeLimits, volumes } from "./filters/volumes.ts";
import { type PodTerms, podWorkload } from "./pod.ts";
import { localFirst, offloading, remoteRoom } from "./remote/steps.ts";
import { volumePlanner } from "./volumes/plan.ts";
import { balancedAllocation, binpack, leastAllocated } from "./weighers/allocation.ts";
import {
  avoidTaints,
  preferredNodes,
  preferredPods,
  preferredSpread,
  spreadReplicas,
} from "./weighers/preferences.ts";

/** Cortex's name for it, so that a Pipeline written for Cortex takes the built-in's place. */
export const podPipeline = "pods-scheduler";

/** Every hard rule of Kubernetes. Those about the pod alone come first, to be the reason given. */
const guards = [
  supported,
  schedulingGates,
  nodeAffinity,
  offloading,
  nodeUnschedulable,
  taints,
  volumes,
  nodeCapacity,
  remoteRoom,
  hostPorts,
  diskConflicts,
  volumeLimits,
  podAffinity,
  podAntiAffinity,
  topologySpread,
];

/** The filters whose verdict on one node can change though that node gains no room. */
export const farSightedSteps: readonly string[] = [
  offloading,
  volumes,
  hostPorts,
  diskConflicts,
  volumeLimits,
  podAffinity,
  podAntiAffinity,
  topologySpread,
].map(({ name }) => name);

const builtIn: PipelineSpec = {
  schedulingDomain: "pods",
  type: "filter-weigher",
  description: "Follows the pod's preferences, then takes the emptiest node.",
  filters: guards.map(({ name }) => ({ name })),
  weighers: [
    { name: avoidTaints.name, multiplier: 3 },
    { name: preferredNodes.name, multiplier: 2 },
    { name: preferredPods.name, multiplier: 2 },
    { name: preferredSpread.name, multiplier: 2 },
    { name: spreadReplicas.name },
    { name: leastAllocated.name },
    { name: balancedAllocation.name },
  ],
};

export const podDomain: Domain<PodTerms> = {
  name: "pods",
  filters: [...guards, nodeAvailable, noop],
  weighers: [
    avoidTaints,
    preferredNodes,
    preferredPods,
    preferredSpread,
    spreadReplicas,
    leastAllocated,
    balancedAllocation,
    binpack,
    localFirst,
  ],
  // It outvotes all the others together.
  standingWeighers: [{ name: localFirst.name, multiplier: 100 }],
  builtIns: new Map([[podPipeline, builtIn]]),
  workload: podWorkload,
  blankFacts: { taints: [], failingCondition: undefined, pods: new Map() },
  guardsFor: () => guards,
  keysOf: () => [],
  footprintOf(pod, node, scene) {
    const bookings = pod.footprint.volumeClaims && volumePlanner(pod, scene)(node);
    return Array.isArray(bookings) ? { ...pod.footprint, bookings } : pod.footprint;
  },
  // Scopes select by a VM's flavor and a hypervisor's traits, which pods and nodes do not have.
  matchesWorkload: () => false,
  matchesHost: () => false,
};
