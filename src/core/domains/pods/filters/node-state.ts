import { never, notNow, pass } from "../../../ledger/verdict.ts";
import { describeTaint, isPassing } from "../../../taints.ts";
import { barringClosure, barringTaint } from "../node-terms.ts";
import { anyParams, defineFilter } from "../pod.ts";

const reasons = { closed: "is closed: {why}" };

export const nodeUnschedulable = defineFilter({
  name: "nodeunschedulable",
  summary: "Drops a cordoned node, unless the pod tolerates that, and one that Berth is emptying.",
  reasons,
  prepare: (_, pod) => (node) => {
    const why = barringClosure(pod, node);
    return why === undefined ? pass : notNow("closed", { why });
  },
});

export const nodeAvailable = defineFilter({
  name: "nodeavailable",
  summary: "Needs `Ready`, no pressure, a network and no cordon, whatever the pod tolerates.",
  params: anyParams,
  reasons,
  prepare:
    () =>
    ({ closed, facts }) => {
      const why = closed ?? facts.failingCondition;
      return why === undefined ? pass : notNow("closed", { why });
    },
});

export const taints = defineFilter({
  name: "taint",
  summary: "Needs a toleration for each `NoSchedule` and `NoExecute` taint.",
  params: anyParams,
  reasons: { tainted: "has the taint {taint}, which the pod does not tolerate" },
  prepare: (_, pod) => (node) => {
    const barring = barringTaint(pod, node);
    if (!barring) return pass;
    return (isPassing(barring) ? notNow : never)("tainted", { taint: describeTaint(barring) });
  },
});
