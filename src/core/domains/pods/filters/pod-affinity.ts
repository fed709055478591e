import { never, notNow, pass } from "../../../ledger/verdict.ts";
import type { PodAffinityTerm } from "../../../resources/pod.ts";
import type { Counts } from "../census.ts";
import { byDomain, describePods, isAbout, podsMatching, stancesOn } from "../neighbours.ts";
import { defineFilter, type NodeFleet } from "../pod.ts";

function domainsOf(term: PodAffinityTerm, counts: Counts, fleet: NodeFleet) {
  const key = term.topologyKey;
  return { key, pods: describePods(term), occupied: byDomain(counts, key, fleet) };
}

export const podAffinity = defineFilter({
  name: "podaffinity",
  summary: "Needs a pod that matches all required affinity terms in the node's domain of each.",
  reasons: {
    "no-topology-key": "lacks the label {key}, which the pod's affinity needs",
    "no-pod-near": "has no pod with {pods} in {key}={domain}",
  },
  prepare(_, pod, scene) {
    const { needsNear, footprint } = pod;
    if (!needsNear) return undefined;
    const counts = podsMatching(needsNear, pod, scene);
    const terms = needsNear.map((term) => domainsOf(term, counts, scene.fleet));
    // Else the first of a group that keeps together could never start.
    const isFirst =
      terms.every(({ occupied }) => occupied.size === 0) &&
      needsNear.every((term) => isAbout(term, footprint, scene.knowledge));
    return ({ labels }) => {
      const keyless = terms.find(({ key }) => !labels.has(key));
      if (keyless) return never("no-topology-key", { key: keyless.key });
      if (isFirst) return pass;
      for (const { key, pods, occupied } of terms) {
        const domain = labels.get(key) ?? "";
        if (!occupied.has(domain)) return notNow("no-pod-near", { pods, key, domain });
      }
      return pass;
    };
  },
});

export const podAntiAffinity = defineFilter({
  name: "podantiaffinity",
  summary: "Upholds required anti-affinity: the pod's own, and that of the pods already placed.",
  reasons: {
    "pod-too-near": "has a pod with {pods} in {key}={domain}, which this one must avoid",
    repelled: "has a pod in {key}={domain} whose anti-affinity keeps away pods with {pods}",
  },
  prepare(_, pod, scene) {
    const { fleet } = scene;
    const own = (pod.footprint.repels ?? []).map((term) => ({
      code: "pod-too-near",
      ...domainsOf(term, podsMatching([term], pod, scene), fleet),
    }));
    const others = stancesOn(pod, scene)
      .filter(({ weight }) => weight === undefined)
      .map(({ term, holders }) => ({ code: "repelled", ...domainsOf(term, holders, fleet) }));
    const terms = [...own, ...others];
    if (terms.length === 0) return undefined;
    return ({ labels }) => {
      for (const { code, key, pods, occupied } of terms) {
        const domain = labels.get(key);
        if (domain !== undefined && occupied.has(domain))
          return notNow(code, { pods, key, domain });
      }
      return pass;
    };
  },
});
