import type { Scene } from "../../engine/step.ts";
import { hostNamed } from "../../ledger/fleet.ts";
import type { PodAffinityTerm } from "../../resources/pod.ts";
import { describeRequirements, requirementsOf, selects } from "../../selector.ts";
import type { Census, Counts, Stance } from "./census.ts";
import type { Footprint } from "./footprint.ts";
import type { PodKnowledge } from "./knowledge.ts";
import type { NodeFleet, PodTerms, PodWorkload } from "./pod.ts";

export type PodScene = Scene<PodTerms>;

/** Every other pod, as this one sees them. */
export function censusFor({ id }: PodWorkload, { fleet, knowledge }: PodScene): Census {
  return knowledge.census.follow(fleet, id);
}

export function isAbout(term: PodAffinityTerm, pod: Footprint, knowledge: PodKnowledge): boolean {
  const { namespaces, namespaceSelector, labelSelector } = term;
  const isInScope =
    namespaces?.includes(pod.namespace) ||
    selects(namespaceSelector, knowledge.namespaces.get(pod.namespace)?.metadata.labels);
  return isInScope && selects(labelSelector, pod.labels);
}

/** Undefined for all of them. Resolved now, so that a tally does not depend on their labels. */
function namespacesOf(term: PodAffinityTerm, knowledge: PodKnowledge): string[] | undefined {
  const { namespaces = [], namespaceSelector } = term;
  if (!namespaceSelector) return namespaces;
  if (requirementsOf(namespaceSelector).length === 0) return undefined;
  const selected = [...knowledge.namespaces]
    .filter(([, { metadata }]) => selects(namespaceSelector, metadata.labels))
    .map(([name]) => name);
  return [...namespaces, ...selected];
}

/** The other pods that every one of these terms is about. */
export function podsMatching(terms: readonly PodAffinityTerm[], pod: PodWorkload, scene: PodScene) {
  const wanted = terms.map((it) => [namespacesOf(it, scene.knowledge), it.labelSelector] as const);
  return censusFor(pod, scene).count(JSON.stringify(wanted), ({ namespace, labels }) =>
    wanted.every(
      ([names, selector]) => (names?.includes(namespace) ?? true) && selects(selector, labels),
    ),
  );
}

/** The terms of other pods that are about this one. */
export function stancesOn(pod: PodWorkload, scene: PodScene): Stance[] {
  const stances = [...censusFor(pod, scene).stances];
  return stances.filter(({ term }) => isAbout(term, pod.footprint, scene.knowledge));
}

/** Adds counts up by the value of a node label. Nodes without it are left out. */
export function byDomain(counts: Counts, topologyKey: string, fleet: NodeFleet): Counts {
  const sums = new Map<string, number>();
  for (const [node, count] of counts) {
    const domain = hostNamed(fleet, node)?.labels.get(topologyKey);
    if (domain !== undefined) sums.set(domain, (sums.get(domain) ?? 0) + count);
  }
  return sums;
}

export function describePods({ labelSelector = {} }: Pick<PodAffinityTerm, "labelSelector">) {
  return describeRequirements(requirementsOf(labelSelector)) || "any labels";
}
