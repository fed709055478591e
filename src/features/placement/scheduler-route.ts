import { z } from "zod";
import type { Terms } from "../../core/engine/step.ts";
import { parse } from "../../core/problems.ts";
import { queryFlag } from "../../runtime/http/query.ts";
import { assertMayClaim, type HttpCall, type Route } from "../../runtime/http/route.ts";
import type { Call, Scheduler, SchedulerReply } from "../../runtime/scheduler/scheduler.ts";
import { decisionHeader, schedulerAnswer } from "./formats.ts";

export const callQuery = z.object({
  dryRun: queryFlag.describe("Answer the same, and claim nothing."),
});

/** Places as the HTTP call asks, if its caller may. */
export function placeFor<T extends Terms>(
  scheduler: Scheduler<T>,
  { request, ...call }: Call<T>,
  { query, caller }: HttpCall,
) {
  const { dryRun } = parse(callQuery, query);
  const mode = dryRun && request.mode === "claim" ? "preview" : request.mode;
  if (mode === "claim") assertMayClaim(caller);
  return scheduler.place({ ...call, request: { ...request, mode } });
}

/** May answer a call in the scheduler's place. */
export type StandIn<T extends Terms> = Readonly<{
  answer(body: unknown, read: () => Call<T>): Promise<SchedulerReply> | undefined;
}>;

type Parts<T extends Terms> = Readonly<{
  scheduler: Scheduler<T>;
  summary: string;
  body: z.ZodType;
  readCall(body: unknown): Call<T>;
  standIn: StandIn<T> | undefined;
}>;

/** Where Nova, Cinder or Manila asks. */
export function schedulerRoute<T extends Terms>(parts: Parts<T>): Route {
  const { scheduler, summary, body, readCall, standIn } = parts;

  async function answer(call: HttpCall): Promise<SchedulerReply> {
    let parsed: Call<T> | undefined;
    const read = () => (parsed ??= readCall(call.body));
    const isReal = call.caller.role !== "reader" && !parse(callQuery, call.query).dryRun;
    const reply = isReal ? standIn?.answer(call.body, read) : undefined;
    if (reply) return reply;
    const { decision, hosts } = await placeFor(scheduler, read(), call);
    return { hosts, decisionId: decision.id, isShadow: false };
  }

  return {
    method: "POST",
    path: `/scheduler/${scheduler.domain.name}/external`,
    summary,
    allows: ["scheduler", "reader"],
    describes: { query: callQuery, body, response: schedulerAnswer },
    takesOffer: true,
    async handle(call) {
      const { hosts, decisionId, isShadow } = await answer(call);
      const headers: Record<string, string> = isShadow ? { "berth-shadow": "true" } : {};
      if (decisionId) headers[decisionHeader] = decisionId;
      return { json: { hosts }, headers };
    },
  };
}
