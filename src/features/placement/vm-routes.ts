import { randomUUID } from "node:crypto";
import { novaBody } from "../../core/domains/vms/nova-body.ts";
import { type NovaSettings, readNovaCall, type VmCall } from "../../core/domains/vms/nova-call.ts";
import { placementBody, readPlacementCall } from "../../core/domains/vms/placement-call.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { decisionHeader, placementAnswer } from "./formats.ts";
import { callQuery, placeFor, type StandIn, schedulerRoute } from "./scheduler-route.ts";

export function novaReader(scheduler: Scheduler<VmTerms>, settings: NovaSettings) {
  const around = {
    settings,
    pipelineSpec: (name: string) => scheduler.pipelines.find(name)?.spec,
    newId: randomUUID,
    random: Math.random,
  };
  return (body: unknown) => readNovaCall(body, around);
}

export function vmRoutes(
  scheduler: Scheduler<VmTerms>,
  readNova: (body: unknown) => VmCall,
  standIn?: StandIn<VmTerms>,
): Route[] {
  return [
    schedulerRoute({
      ...{ scheduler, standIn, readCall: readNova, body: novaBody },
      summary: "Filter and rank the hosts that Nova offers, and claim room on the first",
    }),
    {
      method: "POST",
      path: "/v1/placements",
      summary: "Choose hosts for a VM from the whole fleet, and claim room on the first",
      allows: ["scheduler", "reader"],
      describes: { query: callQuery, body: placementBody, response: placementAnswer },
      async handle(call) {
        const wish = readPlacementCall(call.body, randomUUID);
        const { decision, hosts } = await placeFor(scheduler, wish, call);
        return {
          json: { id: decision.workloadId, hosts, decisionId: decision.id },
          headers: { [decisionHeader]: decision.id },
        };
      },
    },
  ];
}
