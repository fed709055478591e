import { never, pass } from "../../../ledger/verdict.ts";
import { describeRequirements } from "../../../selector.ts";
import { unmetNodeTerms } from "../node-terms.ts";
import { anyParams, defineFilter } from "../pod.ts";

export const nodeAffinity = defineFilter({
  name: "nodeaffinity",
  summary: "Needs the pod's `nodeSelector`, and one term of its required node affinity.",
  params: anyParams,
  reasons: {
    "not-selected": "lacks the label {label} of the pod's node selector",
    "no-node-affinity": "does not meet the pod's node affinity: {terms}",
  },
  prepare(_, pod) {
    const unmetOn = unmetNodeTerms(pod);
    if (!unmetOn) return undefined;
    const terms = (pod.nodeAffinity?.nodeSelectorTerms ?? []).map(
      ({ matchExpressions = [], matchFields = [] }) =>
        describeRequirements([...matchExpressions, ...matchFields]) || "an empty term",
    );
    const noAffinity = never("no-node-affinity", { terms: terms.join(" or ") });
    return (node) => {
      const unmet = unmetOn(node);
      if (unmet === undefined) return pass;
      if (unmet === "affinity") return noAffinity;
      return never("not-selected", { label: `${unmet.key}=${unmet.values?.[0]}` });
    };
  },
});
