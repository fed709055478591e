import { own } from "../../json.ts";
import type { SpreadConstraint } from "../../resources/pod.ts";
import { type LabelSelector, requirementsOf, selects } from "../../selector.ts";
import type { Counts } from "./census.ts";
import { censusFor, type PodScene } from "./neighbours.ts";
import { barringTaint, unmetNodeTerms } from "./node-terms.ts";
import type { PodWorkload } from "./pod.ts";

/** One constraint, with the pods that it selects in each domain that counts for it. */
export type Spread = SpreadConstraint & Readonly<{ domains: ReadonlyMap<string, number> }>;

function selectorOf(constraint: SpreadConstraint, { footprint }: PodWorkload) {
  const { labelSelector, matchLabelKeys = [] } = constraint;
  if (!labelSelector) return undefined;
  const ownValues = matchLabelKeys.flatMap((key) => {
    const value = own(footprint.labels, key);
    return value === undefined ? [] : { key, operator: "In", values: [value] };
  });
  const matchExpressions = [...(labelSelector.matchExpressions ?? []), ...ownValues];
  return { ...labelSelector, matchExpressions };
}

/** As in kube-scheduler, an empty selector counts no pod here. */
function peersOf(selector: LabelSelector | undefined, pod: PodWorkload, scene: PodScene): Counts {
  if (requirementsOf(selector ?? {}).length === 0) return new Map();
  const { namespace } = pod.footprint;
  return censusFor(pod, scene).count(
    `spread ${namespace} ${JSON.stringify(selector)}`,
    (other) =>
      other.namespace === namespace && !other.isTerminating && selects(selector, other.labels),
  );
}

/** A node counts only if it has the keys of all the constraints, and their policies admit it. */
export function spreadsOf(pod: PodWorkload, whenUnsatisfiable: string, scene: PodScene): Spread[] {
  const constraints = pod.spread?.filter((it) => it.whenUnsatisfiable === whenUnsatisfiable) ?? [];
  const unmet = unmetNodeTerms(pod);
  return constraints.map((constraint) => {
    const { topologyKey, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
    const labelSelector = selectorOf(constraint, pod);
    const peers = peersOf(labelSelector, pod, scene);
    const otherKeys = constraints.map((it) => it.topologyKey).filter((key) => key !== topologyKey);
    const domains = new Map<string, number>();
    for (const node of scene.fleet.hosts) {
      const domain = node.labels.get(topologyKey);
      if (domain === undefined || !otherKeys.every((key) => node.labels.has(key))) continue;
      if (nodeAffinityPolicy !== "Ignore" && unmet?.(node)) continue;
      if (nodeTaintsPolicy === "Honor" && barringTaint(pod, node)) continue;
      domains.set(domain, (domains.get(domain) ?? 0) + (peers.get(node.name) ?? 0));
    }
    return { ...constraint, labelSelector, domains };
  });
}
