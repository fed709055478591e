// Try: berth serve --plugin examples/plugins/site-rules.mjs
//      berth apply -f examples/plugins/pipeline.yaml
import { defineFilter, defineWeigher, notNow, pass, z } from "berth-scheduler";

export const maxVms = defineFilter({
  name: "max_vms",
  summary: "Limits how many VMs one host's failure can take down.",
  params: z.strictObject({ limit: z.int().min(1) }),
  reasons: { "too-many-vms": "has {count} VMs, and the limit is {limit}" },
  prepare({ limit }, vm) {
    // A rebuilt VM stays where it is, so it adds to no host.
    if (vm.intent === "rebuild") return undefined;
    return (host) => {
      // VMs that are on their way count too, or a burst would overshoot.
      const count = host.workloads.size + host.openClaims;
      return count < limit ? pass : notNow("too-many-vms", { count, limit });
    };
  },
});

export const preferLabel = defineWeigher({
  name: "prefer_label",
  summary: "Prefers hosts that carry a label.",
  params: z.strictObject({ label: z.string(), value: z.string() }),
  prepare({ label, value }) {
    return (host) => (host.labels.get(label) === value ? 1 : 0);
  },
});
