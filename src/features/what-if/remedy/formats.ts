import { z } from "zod";
import { plannedMove } from "../../../core/planner/plan.ts";

export const remedyPath = (id: string) => `/v1/decisions/${id}/remedy`;

export const mostMoves = 20;
export const longestHoldSeconds = 7 * 86_400;

export const remedyBody = z.strictObject({
  maxMoves: z.int().min(1).max(mostMoves).default(5),
  apply: z.boolean().default(false).describe("Hold the room, and carry the moves out."),
  holdSeconds: z
    .number()
    .min(1)
    .max(longestHoldSeconds)
    .default(3600)
    .describe("From now, how long the room is kept for the workload."),
});
export type RemedyWish = z.output<typeof remedyBody>;

export const remedyAnswer = z.object({
  workload: z.string(),
  outcome: z
    .enum(["fits", "found", "under-way", "not-found", "impossible"])
    .describe("`fits` needs no move. Only `impossible` says that no moves would do."),
  host: z.string().optional().describe("Where it fits, once the moves are done."),
  moves: z.array(plannedMove).describe("In order. If `under-way`, those that are still open."),
  why: z.string().optional().describe("Why there is none."),
  staying: z
    .record(z.string(), z.int())
    .describe("By cause, how many of the VMs that it looked at must stay."),
  plan: z.string().optional().describe("If applied: the berth/plan label of its Deschedulings."),
  heldUntil: z.iso.datetime().optional().describe("Set while the room is held."),
});
export type RemedyAnswer = z.output<typeof remedyAnswer>;

export const withdrawalAnswer = z.object({
  workload: z.string(),
  released: z.boolean().describe("Whether room was still held."),
  cancelled: z.int(),
  running: z.int().describe("These moves had started. They run out, and are not retried."),
});
export type WithdrawalAnswer = z.output<typeof withdrawalAnswer>;
