import { z } from "zod";
import { decision, decisionSummary } from "../../core/engine/decision.ts";
import { finding, rankedHost, reading } from "../../core/engine/explanation.ts";
import { reconstruction } from "../../core/engine/reconstruction.ts";
import { schedulingDomain } from "../../core/resources/pipeline.ts";

// What the placement routes answer. The commands parse with the same schemas.

export const decisionHeader = "berth-decision-id";

export const schedulerAnswer = z.object({ hosts: z.array(z.string()).describe("Best first.") });

export const placementAnswer = schedulerAnswer.extend({
  id: z.string().describe("The workload's id, which releases its claim."),
  decisionId: z.string(),
});

export const releaseAnswer = z.object({ id: z.string(), host: z.string() });

export const decisionList = z.object({
  items: z.array(decisionSummary),
  newest: z.string().optional().describe("Of all decisions. As `after`, it gives what came since."),
});
export type DecisionList = z.output<typeof decisionList>;

const hostVerdict = z.object({
  name: z.string(),
  basis: z.enum(["journal", "today"]).describe("The journal keeps only some hosts of a success."),
  accepted: z.boolean(),
  rank: z.int().optional(),
  scored: rankedHost.optional(),
  readings: z.array(reading.extend({ step: z.string() })).optional(),
  findings: z.array(finding),
});
export type HostVerdict = z.output<typeof hostVerdict>;

export const explained = decision.extend({
  earlier: z.array(decisionSummary).describe("This workload's earlier decisions, oldest first."),
  loop: z.array(z.string()).optional().describe("Hosts from one that it left to its return."),
  batch: z.array(decisionSummary).describe("The other workloads of the same request."),
  claimIsOpen: z.boolean().optional().describe("Whether its claim still holds room now."),
  hostVerdict: hostVerdict.optional(),
  reconstruction: reconstruction.optional().describe("Set if this decision was never made."),
});
export type Explained = z.output<typeof explained>;

const domainStatus = z.object({
  name: schedulingDomain,
  route: z.string().optional().describe("Absent for a domain that Berth binds by itself."),
  problem: z.string().optional(),
  hosts: z.object({ live: z.int(), stale: z.int(), unknown: z.int(), closed: z.int() }),
  claims: z.int(),
  drift: z.object({
    overfullHosts: z.int().describe("Hosts that use or hold more than they have."),
    examples: z.array(z.string()),
    expiredClaims: z.int().describe("Since the start: claims whose workload never showed up."),
  }),
  pipelines: z.array(z.object({ name: z.string(), builtIn: z.boolean(), ready: z.boolean() })),
});
export type DomainStatus = z.output<typeof domainStatus>;

export const serverStatus = z.object({
  version: z.string(),
  mode: z.string(),
  shadow: z.boolean(),
  namespace: z.string().describe("Where it looks for heartbeats."),
  ready: z.boolean(),
  data: z.array(
    z.object({
      kind: z.string(),
      synced: z.boolean(),
      objects: z.int(),
      lastChange: z.string().optional(),
      problem: z.string().optional(),
    }),
  ),
  domains: z.array(domainStatus),
});
export type ServerStatus = z.output<typeof serverStatus>;
