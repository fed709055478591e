import { termSelects } from "../../../selector.ts";
import { tolerates } from "../../../taints.ts";
import type { Counts } from "../census.ts";
import { byDomain, censusFor, podsMatching, stancesOn } from "../neighbours.ts";
import { defineWeigher, type NodeHost, zoneLabel } from "../pod.ts";
import { spreadsOf } from "../spread.ts";

type Measure = (node: NodeHost) => number;

/** 1 for the best of the acceptable nodes and 0 for the worst, or nothing if all are alike. */
function relative(survivors: readonly NodeHost[], measure: Measure): Measure | undefined {
  let low = Number.POSITIVE_INFINITY;
  let high = Number.NEGATIVE_INFINITY;
  for (const node of survivors) {
    const value = measure(node);
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return high > low ? (node) => (measure(node) - low) / (high - low) : undefined;
}

/** Pods by domain, and what each of them is worth. A node without the label has `otherwise`. */
type Pull = Readonly<{ key: string; domains: Counts; weight: number; otherwise: number }>;

function sumOf(pulls: readonly Pull[]): Measure {
  return ({ labels }) => {
    let sum = 0;
    for (const { key, domains, weight, otherwise } of pulls) {
      const domain = labels.get(key);
      sum += weight * (domain === undefined ? otherwise : (domains.get(domain) ?? 0));
    }
    return sum;
  };
}

export const preferredNodes = defineWeigher({
  name: "preferrednodes",
  summary: "By the weights of the preferred node affinity terms that the node meets.",
  prepare: (_, { nodePreferences }, { survivors }) =>
    nodePreferences &&
    relative(survivors, (node) =>
      nodePreferences.reduce(
        (sum, it) => sum + (termSelects(it.preference, node) ? it.weight : 0),
        0,
      ),
    ),
});

export const avoidTaints = defineWeigher({
  name: "avoidtaints",
  summary: "By how few `PreferNoSchedule` taints the node has that the pod does not tolerate.",
  prepare: (_, { tolerations }, { survivors }) =>
    relative(survivors, ({ facts }) => {
      let count = 0;
      for (const taint of facts.taints) {
        if (taint.effect === "PreferNoSchedule" && !tolerates(tolerations, taint)) count++;
      }
      return -count;
    }),
});

export const preferredPods = defineWeigher({
  name: "preferredpods",
  summary: "By preferred pod affinity and anti-affinity: the pod's own, and that of others to it.",
  prepare(_, pod, scene) {
    const own = (pod.footprint.leanings ?? []).map(({ term, weight }) => ({
      term,
      weight,
      holders: podsMatching([term], pod, scene),
    }));
    const pulls = [...own, ...stancesOn(pod, scene)].flatMap(({ term, weight, holders }) => {
      if (weight === undefined) return [];
      const key = term.topologyKey;
      return { key, domains: byDomain(holders, key, scene.fleet), weight, otherwise: 0 };
    });
    return pulls.length > 0 ? relative(scene.survivors, sumOf(pulls)) : undefined;
  },
});

/** A node that is in no domain is worse than one in the fullest. */
function pushFrom(key: string, domains: Counts): Pull {
  let most = 0;
  for (const count of domains.values()) if (count > most) most = count;
  return { key, domains, weight: -1, otherwise: most + 1 };
}

export const preferredSpread = defineWeigher({
  name: "preferredspread",
  summary: "By how few selected pods the node's domains have, for `ScheduleAnyway` constraints.",
  prepare(_, pod, scene) {
    if (!pod.spread) return undefined;
    const spreads = spreadsOf(pod, "ScheduleAnyway", scene);
    const pulls = spreads.map(({ topologyKey, domains }) => pushFrom(topologyKey, domains));
    return pulls.length > 0 ? relative(scene.survivors, sumOf(pulls)) : undefined;
  },
});

export const spreadReplicas = defineWeigher({
  name: "spreadreplicas",
  summary: "For a replica with no spread constraint: by how few siblings its node and zone have.",
  prepare(_, pod, scene) {
    const { replicaOf } = pod.footprint;
    if (!replicaOf || pod.spread) return undefined;
    const siblings = censusFor(pod, scene).count(
      `replicas ${replicaOf}`,
      (other) => other.replicaOf === replicaOf && !other.isTerminating,
    );
    if (siblings.size === 0) return undefined;
    const zones = byDomain(siblings, zoneLabel, scene.fleet);
    return relative(
      scene.survivors,
      ({ name, zone }) => -2 * (siblings.get(name) ?? 0) - (zones.get(zone ?? "") ?? 0),
    );
  },
});
