import { z } from "zod";
import { metricNeed, metricParams } from "../../../knowledge/own-metric.ts";
import { formatNumber } from "../../../text.ts";
import { defineDetector } from "../vm.ts";

const steal = {
  extractor: "kvm_libvirt_domain_cpu_steal_pct_extractor",
  name: "kvm-libvirt-domain-cpu-steal-pct",
} as const;

export const highSteal = defineDetector({
  name: "avoid_high_steal_pct",
  summary: "VMs whose CPU steal rose above a percentage. 0 turns it off.",
  params: z.strictObject({ maxStealPctOverObservedTimeSpan: z.number().min(0).default(0) }),
  needs: ({ maxStealPctOverObservedTimeSpan: limit }) => (limit > 0 ? [steal] : []),
  detect({ maxStealPctOverObservedTimeSpan: limit }, { knowledge, now }) {
    if (limit === 0) return [];
    const { features } = knowledge.extracted.fresh(steal, now);
    return features
      .filter((it) => it.MaxStealTimePct > limit)
      .map(({ InstanceUUID, Host, MaxStealTimePct }) => ({
        workload: InstanceUUID,
        host: Host,
        reason: `CPU steal reached ${MaxStealTimePct.toFixed(2)}%, above ${limit.toFixed(2)}%`,
      }));
  },
});

export const vmMetric = defineDetector({
  name: "vm_metric",
  summary: "VMs whose value of the site's own query is above or below a limit.",
  params: metricParams
    .extend({ above: z.number().optional(), below: z.number().optional() })
    .refine((it) => (it.above ?? it.below) !== undefined, "needs above, below or both")
    .refine(({ above = Number.POSITIVE_INFINITY, below = above }) => below <= above, {
      path: ["below"],
      error: "must not exceed above, or every VM would be detected",
    }),
  needs: (params) => [metricNeed(params)],
  detect(params, { knowledge, fleet, now }) {
    const {
      statistic,
      above = Number.POSITIVE_INFINITY,
      below = Number.NEGATIVE_INFINITY,
    } = params;
    const { features, metric = params.knowledge } = knowledge.extracted.fresh(
      metricNeed(params),
      now,
    );
    return features
      .filter((it) => it[statistic] > above || it[statistic] < below)
      .flatMap(({ key: workload, [statistic]: value }) => {
        const breach = value > above ? `above ${above}` : `below ${below}`;
        const reason = `${statistic} of ${metric} is ${formatNumber(value)}, ${breach}`;
        return fleet.hostsRunning(workload).map((host) => ({ workload, host, reason }));
      });
  },
});
