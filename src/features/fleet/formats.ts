import { z } from "zod";
import { amounts } from "../../core/ledger/amounts.ts";
import { reportedConditions } from "../../core/resources/fields.ts";

const room = z.object({
  capacity: amounts.describe("After overcommit. Memory is in bytes."),
  used: amounts.describe("As reported."),
  held: amounts.describe("Promised, and not yet seen in use."),
  free: amounts.describe("Below zero where it is overfull."),
});

const physical = amounts.describe("Before overcommit.");

const hostSummary = room.extend({
  name: z.string(),
  zone: z.string().optional(),
  state: z.enum(["live", "stale", "unknown"]),
  closed: z.string().optional().describe("Why it takes no new workloads."),
  workloadCount: z.int(),
});
export type HostSummary = z.output<typeof hostSummary>;

const runningWorkload = z.object({
  id: z.string(),
  resources: amounts.optional().describe("Where the host reports it."),
  cells: z.array(z.int()).optional(),
  project: z.string().optional(),
  group: z.string().optional().describe("Of a workload that Berth placed."),
});

const hostHold = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("claim"), id: z.string(), resources: amounts, expires: z.string() }),
  z.object({
    kind: z.literal("move"),
    id: z.string(),
    resources: amounts,
    source: z.string(),
    reason: z.string(),
  }),
  z.object({
    kind: z.literal("reservation"),
    id: z.string(),
    resources: amounts,
    type: z.string(),
    vacant: amounts.describe("What no workload has taken or been promised."),
  }),
]);
export type HostHold = z.output<typeof hostHold>;

const hostDetail = hostSummary.extend({
  physical,
  labels: z.record(z.string(), z.string()),
  traits: z.array(z.string()),
  cells: z.array(room.extend({ id: z.int(), physical })),
  workloads: z.array(runningWorkload),
  holds: z.array(hostHold),
});
export type HostDetail = z.output<typeof hostDetail>;

export const hostAnswer = hostDetail.extend({
  resource: z.object({ kind: z.string(), name: z.string() }).optional(),
  conditions: reportedConditions,
});
export type HostAnswer = z.output<typeof hostAnswer>;

export const hostList = z.object({
  version: z.string().describe("Pass it as `since` to get only what has changed."),
  complete: z.boolean().describe("Whether `items` is the whole fleet, and not just changes."),
  removed: z.array(z.string()),
  items: z.array(z.union([hostDetail, hostSummary])),
});
export type HostList = z.output<typeof hostList>;
