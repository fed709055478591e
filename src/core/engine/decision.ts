import { z } from "zod";
import { workload } from "../ledger/workload.ts";
import { schedulingDomain } from "../resources/pipeline.ts";
import { explanation } from "./explanation.ts";

/** A line in a list of decisions. */
export const decisionSummary = z.object({
  id: z.string(),
  time: z.iso.datetime(),
  domain: schedulingDomain,
  workloadId: z.string(),
  requestId: z.string(),
  intent: z.string(),
  pipeline: z.string(),
  mode: z.enum(["claim", "preview", "probe"]),
  /** `failed` is a refusal because a filter broke. */
  outcome: z.enum(["placed", "refused", "failed"]),
  host: z.string().optional(),
});
export type DecisionSummary = z.output<typeof decisionSummary>;

const claimReport = z.object({
  /** `kept` is for a repeat. */
  state: z.enum(["made", "kept"]),
  host: z.string(),
  cells: z.array(z.int()).optional(),
  slots: z.array(z.string()).readonly().optional(),
  expires: z.iso.datetime().optional(),
});
export type ClaimReport = z.output<typeof claimReport>;

/** A decision as the journal keeps it. */
export const decision = decisionSummary.extend({
  workload: workload.loose(),
  claim: claimReport.optional(),
  /** Workloads of the same batch whose claims this refusal ended. */
  released: z.array(z.string()).optional(),
  explanation,
});
export type Decision = z.output<typeof decision>;
