import type { Taint } from "../../resources/node.ts";
import type { Toleration } from "../../resources/pod.ts";
import { meets, type Requirement, requirementsOf, selectsNode } from "../../selector.ts";
import type { NodeHost, PodWorkload } from "./pod.ts";

export function tolerates(tolerations: readonly Toleration[], taint: Taint): boolean {
  return tolerations.some(
    ({ key, effect, operator, value = "" }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === "Exists" ||
        ((operator || "Equal") === "Equal" && value === (taint.value ?? ""))),
  );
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
