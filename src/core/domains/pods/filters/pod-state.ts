import { never, notNow } from "../../../ledger/verdict.ts";
import { anyParams, defineFilter } from "../pod.ts";

export const noop = defineFilter({
  name: "noop",
  summary: "Keeps every node.",
  params: anyParams,
  prepare: () => undefined,
});

export const schedulingGates = defineFilter({
  name: "schedulinggates",
  summary: "Holds a pod back until its scheduling gates are removed.",
  reasons: { gated: "the pod waits at its scheduling gates: {gates}" },
  prepare(_, { gates }) {
    const verdict = gates && notNow("gated", { gates: gates.join(", ") });
    return verdict && (() => verdict);
  },
});

export const supported = defineFilter({
  name: "supported",
  summary: "Refuses a pod that needs what Berth cannot allocate: dynamic resource claims.",
  reasons: {
    "resource-claims": "Berth does not support dynamic resource claims, and the pod has {claims}",
  },
  prepare(_, { resourceClaims }) {
    const verdict =
      resourceClaims && never("resource-claims", { claims: resourceClaims.join(", ") });
    return verdict && (() => verdict);
  },
});
