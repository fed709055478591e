import type { Taint } from "../../resources/node.ts";
import { meets, type Requirement, requirementsOf, selectsNode } from "../../selector.ts";
import { tolerates } from "../../taints.ts";
import { cordoned } from "./node-book.ts";
import type { NodeHost, PodWorkload } from "./pod.ts";

const cordon = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };

/** Why the node is closed to the pod. A toleration excuses a cordon, but no maintenance. */
export function barringClosure({ tolerations }: PodWorkload, { closed }: NodeHost) {
  return closed === cordoned && tolerates(tolerations, cordon) ? undefined : closed;
}

/** The first of the node's taints that keeps the pod off it. */
export function barringTaint({ tolerations }: PodWorkload, { facts }: NodeHost): Taint | undefined {
  for (const taint of facts.taints) {
    if (taint.effect !== "PreferNoSchedule" && !tolerates(tolerations, taint)) return taint;
  }
  return undefined;
}

/** What a node lacks of the pod's node selector and required affinity. Nothing if there are none. */
export function unmetNodeTerms({ nodeSelector, nodeAffinity }: PodWorkload) {
  const selected = requirementsOf({ matchLabels: nodeSelector });
  if (selected.length === 0 && !nodeAffinity) return undefined;
  return (node: NodeHost): Requirement | "affinity" | undefined =>
    selected.find((it) => !meets(it, node.labels.get(it.key))) ??
    (nodeAffinity && !selectsNode(nodeAffinity, node) ? "affinity" : undefined);
}
