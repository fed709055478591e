import { z } from "zod";
import { defineWeigher } from "../vm.ts";

export const concurrentBuilds = defineWeigher({
  name: "avoid_concurrent_builds",
  summary: "Minus one for each VM on its way to the host beyond `allowed`, counting this one.",
  params: z.strictObject({ allowed: z.int().min(1).default(8) }),
  prepare:
    ({ allowed }) =>
    ({ openClaims }) =>
      openClaims < allowed ? 0 : allowed - openClaims - 1,
});

/** Nova's multiplier for failed builds and for other cells. */
const novaPenalty = 1e6;

export const callerPenalty = defineWeigher({
  name: "respect_caller_penalty",
  summary: "Marks down a host that the caller weighs more than `threshold` below its best one.",
  params: z.strictObject({ threshold: z.number().positive().default(1000) }),
  prepare({ threshold }, { vetted }, { bestCallerWeight }) {
    if (!vetted) return undefined;
    return (_, weight) => {
      const lag = bestCallerWeight - weight;
      return lag > threshold ? -Math.min(lag, Number.MAX_VALUE) / novaPenalty : 0;
    };
  },
});
