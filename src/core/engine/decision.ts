import { z } from "zod";
import { workload } from "../ledger/workload.ts";
import { schedulingDomain } from "../resources/pipeline.ts";
import { explanation, finding } from "./explanation.ts";

const shadowRecord = z.object({
  source: z.enum(["caller", "peer"]),
  /** The host that was taken in place of Berth's. */
  choice: z.string().optional(),
  /** `other` is acceptable but not Berth's first. `room` is a host where the peer found none. */
  verdict: z.enum(["same", "other", "veto", "room"]),
  /** Why a veto. */
  findings: z.array(finding),
});
export type ShadowRecord = z.output<typeof shadowRecord>;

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
  shadow: shadowRecord.optional(),
});
export type DecisionSummary = z.output<typeof decisionSummary>;

/** Where the workload was really sent. */
export function targetOf({ shadow, host }: DecisionSummary): string | undefined {
  return shadow ? shadow.choice : host;
}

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
