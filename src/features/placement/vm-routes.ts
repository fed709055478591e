import { randomUUID } from "node:crypto";
import { z } from "zod";
import { ApiError } from "../../adapters/store/api-error.ts";
import { novaBody } from "../../core/domains/vms/nova-body.ts";
import { type NovaSettings, readNovaCall, type VmCall } from "../../core/domains/vms/nova-call.ts";
import { placementBody, readPlacementCall } from "../../core/domains/vms/placement-call.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { parse, quote } from "../../core/problems.ts";
import { queryFlag } from "../../runtime/http/query.ts";
import { assertMayClaim, type HttpCall, type Route } from "../../runtime/http/route.ts";
import type { Scheduler, SchedulerReply } from "../../runtime/scheduler/scheduler.ts";
import { decisionHeader, placementAnswer, releaseAnswer, schedulerAnswer } from "./formats.ts";

const callQuery = z.object({ dryRun: queryFlag.describe("Answer the same, and claim nothing.") });

export function novaReader(scheduler: Scheduler<VmTerms>, settings: NovaSettings) {
  const around = {
    settings,
    pipelineSpec: (name: string) => scheduler.pipelines.find(name)?.spec,
    newId: randomUUID,
    random: Math.random,
  };
  return (body: unknown) => readNovaCall(body, around);
}

/** May answer a Nova call in the scheduler's place. */
type StandIn = Readonly<{
  answer(body: unknown, read: () => VmCall): Promise<SchedulerReply> | undefined;
}>;

export function vmRoutes(
  scheduler: Scheduler<VmTerms>,
  readNova: (body: unknown) => VmCall,
  standIn?: StandIn,
): Route[] {
  function place({ request, ...call }: VmCall, { query, caller }: HttpCall) {
    const { dryRun } = parse(callQuery, query);
    const mode = dryRun && request.mode === "claim" ? "preview" : request.mode;
    if (mode === "claim") assertMayClaim(caller);
    return scheduler.place({ ...call, request: { ...request, mode } });
  }

  async function answerNova(call: HttpCall): Promise<SchedulerReply> {
    let parsed: VmCall | undefined;
    const read = () => (parsed ??= readNova(call.body));
    const isReal = call.caller.role !== "reader" && !parse(callQuery, call.query).dryRun;
    const reply = isReal ? standIn?.answer(call.body, read) : undefined;
    if (reply) return reply;
    const { decision, hosts } = await place(read(), call);
    return { hosts, decisionId: decision.id, isShadow: false };
  }

  return [
    {
      method: "POST",
      path: "/scheduler/nova/external",
      summary: "Filter and rank the hosts that Nova offers, and claim room on the first",
      allows: ["scheduler", "reader"],
      describes: { query: callQuery, body: novaBody, response: schedulerAnswer },
      takesOffer: true,
      async handle(call) {
        const { hosts, decisionId, isShadow } = await answerNova(call);
        const headers: Record<string, string> = isShadow ? { "berth-shadow": "true" } : {};
        if (decisionId) headers[decisionHeader] = decisionId;
        return { json: { hosts }, headers };
      },
    },
    {
      method: "POST",
      path: "/v1/placements",
      summary: "Choose hosts for a VM from the whole fleet, and claim room on the first",
      allows: ["scheduler", "reader"],
      describes: { query: callQuery, body: placementBody, response: placementAnswer },
      async handle(call) {
        const { decision, hosts } = await place(readPlacementCall(call.body, randomUUID), call);
        return {
          json: { id: decision.workloadId, hosts, decisionId: decision.id },
          headers: { [decisionHeader]: decision.id },
        };
      },
    },
    {
      method: "DELETE",
      path: "/v1/placements/:id",
      summary: "Release a claim",
      allows: ["scheduler"],
      describes: { response: releaseAnswer },
      async handle({ params: { id = "" } }) {
        const claim = await scheduler.release(id);
        if (claim) return { json: { id, host: claim.host } };
        const why = "it was a dry run, or the claim has ended already";
        throw new ApiError("NotFound", `${quote(id)} has no open claim: ${why}`);
      },
    },
  ];
}
