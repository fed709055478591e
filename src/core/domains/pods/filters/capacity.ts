import { fitReasons, fitting } from "../../../ledger/fit.ts";
import { pass } from "../../../ledger/verdict.ts";
import { anyParams, defineFilter } from "../pod.ts";

export const nodeCapacity = defineFilter({
  name: "nodecapacity",
  summary: "Needs room for the pod's requests in `allocatable`, once pods and claims are off.",
  params: anyParams,
  withoutData: "drop",
  reasons: fitReasons,
  prepare(_, pod) {
    const fitOn = fitting(pod);
    return (node) => {
      const fit = fitOn(node);
      return fit.kind === "fit" ? pass : fit;
    };
  },
});
