import { z } from "zod";
import { blocker, plannedMove } from "../../core/planner/plan.ts";
import { drainSpec } from "../../core/resources/node-maintenance.ts";

export const drainPath = "/v1/drain";
export const machinesPath = "/v1/drain/hosts";

export const longestPreviewMs = 600_000;

export const selection = z.strictObject({
  selector: z.string().optional().describe("Nodes and Hypervisors with these labels, as in a=b."),
});

export const drainBody = selection
  .extend({
    hosts: z.array(z.string().min(1)).default([]).describe("Nodes or Hypervisors."),
    inTurn: z.boolean().default(false).describe("Each is open again before the next is emptied."),
    drainSpec: drainSpec.default({}),
    allowCold: z.boolean().optional(),
  })
  .refine(({ hosts, selector }) => hosts.length > 0 !== Boolean(selector), {
    error: "give either hosts or a selector",
  });
export type DrainWish = z.output<typeof drainBody>;

export const drainAnswer = z.object({
  feasible: z.boolean(),
  hosts: z.array(z.string()),
  inTurn: z.boolean().describe("The plan counts on each host being open again before the next."),
  moves: z.array(plannedMove),
  blockers: z.array(blocker),
  passing: z.array(blocker).describe("What ends by itself, and would be waited for."),
  namespace: z.string().describe("Berth's own, for the requests."),
  granting: z.boolean().describe("Whether this server grants requests at all."),
  warnings: z.array(z.string()).describe("Why Berth would not move some of the VMs itself."),
});
export type DrainAnswer = z.output<typeof drainAnswer>;

export const machineList = z.object({ items: z.array(z.object({ name: z.string() })) });

export const machineHealth = z.object({
  name: z.string(),
  problem: z.string().optional().describe("Why it is not up. A maintenance itself is no reason."),
  heartbeat: z.string().optional().describe("Changes whenever its compute service reports."),
});
export type MachineHealth = z.output<typeof machineHealth>;
