import { ApiError } from "../../adapters/store/api-error.ts";
import type { Terms } from "../../core/engine/step.ts";
import { quote } from "../../core/problems.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { AnyScheduler, Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { releaseAnswer } from "./formats.ts";

type Holder = AnyScheduler & Pick<Scheduler<Terms>, "release">;

/** Pods and machines are left out: Berth binds those itself, and ends their claims. */
export function releaseRoute(vms: Holder, storage: readonly Holder[]): Route {
  return {
    method: "DELETE",
    path: "/v1/placements/:id",
    summary: "Release a claim",
    allows: ["scheduler"],
    describes: { response: releaseAnswer },
    async handle({ params: { id = "" } }) {
      const holder = [vms, ...storage].find(({ ledger }) => ledger.claims.has(id)) ?? vms;
      const claim = await holder.release(id);
      if (claim) return { json: { id, host: claim.host } };
      const why = "it was a dry run, or the claim has ended already, or it is a pod or a machine";
      throw new ApiError("NotFound", `${quote(id)} has no open claim: ${why}`);
    },
  };
}
