import { z } from "zod";
import { stepKit } from "../../engine/step.ts";
import type { Fleet } from "../../ledger/fleet.ts";
import type { Host } from "../../ledger/host.ts";
import { workload } from "../../ledger/workload.ts";
import type { Taint } from "../../resources/node.ts";
import {
  nodePreference,
  podAffinityTerm,
  spreadConstraint,
  toleration,
} from "../../resources/pod.ts";
import { nodeSelector } from "../../selector.ts";
import { type Footprint, footprint } from "./footprint.ts";
import type { PodKnowledge } from "./knowledge.ts";

/** A pod as the engine sees it. Its `id` is `namespace/name`, and its `requestId` the uid. */
export const podWorkload = workload.extend({
  footprint,
  nodeSelector: z.record(z.string(), z.string()).optional(),
  nodeAffinity: nodeSelector.optional(),
  nodePreferences: z.array(nodePreference).optional(),
  tolerations: z.array(toleration),
  /** Required pod affinity. */
  needsNear: z.array(podAffinityTerm).optional(),
  spread: z.array(spreadConstraint).optional(),
  /** Those of its volume claims that Kubernetes makes for this very pod. */
  ephemeralClaims: z.array(z.string()).optional(),
  gates: z.array(z.string()).optional(),
  resourceClaims: z.array(z.string()).optional(),
  /** Why it cannot run on a virtual node. */
  staysLocal: z.string().optional(),
});
export type PodWorkload = Readonly<z.output<typeof podWorkload>>;

/** What a Node says beyond its room and labels, and the pods that are bound to it. */
export type NodeFacts = Readonly<{
  taints: readonly Taint[];
  /** The condition that speaks against it, if any does. */
  failingCondition: string | undefined;
  pods: ReadonlyMap<string, Footprint>;
}>;

export type NodeHost = Host<NodeFacts>;
export type NodeFleet = Fleet<NodeFacts>;

export type PodTerms = Readonly<{
  workload: PodWorkload;
  facts: NodeFacts;
  knowledge: PodKnowledge;
}>;

export const { defineFilter, defineWeigher } = stepKit<PodTerms>();

/** Cortex's pod filters take any params, and ignore them. */
export const anyParams = z.looseObject({});

export const hostnameLabel = "kubernetes.io/hostname";
export const zoneLabel = "topology.kubernetes.io/zone";
