import { z } from "zod";
import { plannedMove } from "../../core/planner/plan.ts";

export const rebalancePath = "/v1/rebalance";

export const longestPlanningMs = 600_000;

/** A plan is held in one step, during which nothing is placed. */
const mostMovesApplied = 1000;

export const rebalanceBody = z
  .strictObject({
    goal: z
      .enum(["even", "empty"])
      .default("even")
      .describe("Even out load, or empty as many hosts as possible."),
    zone: z.string().min(1).optional().describe("Without one, each zone by itself."),
    minGain: z
      .number()
      .min(0.001)
      .max(1)
      .default(0.02)
      .describe("For even: the share of its capacity by which a move must relieve a host."),
    maxMoves: z.int().min(1).max(100_000).default(mostMovesApplied),
    cooldownSeconds: z
      .number()
      .min(0)
      .max(31_536_000)
      .default(3600)
      .describe("A VM stays if it was migrated, or failed to be, within this time."),
    apply: z.boolean().default(false).describe("Hold the room, and carry the moves out."),
  })
  .refine(({ apply, maxMoves }) => !apply || maxMoves <= mostMovesApplied, {
    path: ["maxMoves"],
    error: `must be at most ${mostMovesApplied} for a plan that is applied`,
  });
export type RebalanceWish = z.output<typeof rebalanceBody>;

const balance = z.object({
  highestLoad: z.number().describe("The share in use of a host's busiest resource."),
  lowestLoad: z.number(),
  hostsInUse: z.int(),
});

export const rebalanceAnswer = z.object({
  moves: z.array(plannedMove).describe("Each fits once those before it are done."),
  limited: z.boolean().describe("It stopped at maxMoves, and more may be gained."),
  before: balance.describe("Once the moves that are open already are done."),
  after: balance,
  staying: z
    .record(z.string(), z.int())
    .describe("By cause, how many of the VMs that it looked at must stay."),
  plan: z.string().optional().describe("If applied: the berth/plan label of its Deschedulings."),
});
export type RebalanceAnswer = z.output<typeof rebalanceAnswer>;

export const cancelAnswer = z.object({
  cancelled: z.int(),
  running: z.int().describe("These had started. They run out, and are not retried."),
});
export type CancelAnswer = z.output<typeof cancelAnswer>;
