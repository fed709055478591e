import { never, notNow, pass } from "../../../ledger/verdict.ts";
import { selects } from "../../../selector.ts";
import { describePods } from "../neighbours.ts";
import { defineFilter } from "../pod.ts";
import { type Spread, spreadsOf } from "../spread.ts";

/** With too few domains, the missing ones count as empty. */
function fewestIn({ domains, minDomains = 1 }: Spread): number {
  if (domains.size < minDomains) return 0;
  let fewest = Number.POSITIVE_INFINITY;
  for (const count of domains.values()) if (count < fewest) fewest = count;
  return fewest;
}

export const topologySpread = defineFilter({
  name: "topologyspread",
  summary: "Upholds the `maxSkew` of each spread constraint that says `DoNotSchedule`.",
  reasons: {
    "no-topology-key": "lacks the label {key}, which the pod spreads over",
    skewed: "would put {key}={domain} {skew} pods with {pods} ahead, and {maxSkew} is allowed",
  },
  prepare(_, pod, scene) {
    if (!pod.spread) return undefined;
    const limits = spreadsOf(pod, "DoNotSchedule", scene).map((spread) => ({
      key: spread.topologyKey,
      maxSkew: spread.maxSkew,
      domains: spread.domains,
      pods: describePods(spread),
      offset: Number(selects(spread.labelSelector, pod.footprint.labels)) - fewestIn(spread),
    }));
    if (limits.length === 0) return undefined;
    return ({ labels }) => {
      for (const { key } of limits) if (!labels.has(key)) return never("no-topology-key", { key });
      for (const { key, maxSkew, domains, pods, offset } of limits) {
        const domain = labels.get(key) ?? "";
        const skew = (domains.get(domain) ?? 0) + offset;
        if (skew > maxSkew) return notNow("skewed", { key, domain, skew, pods, maxSkew });
      }
      return pass;
    };
  },
});
