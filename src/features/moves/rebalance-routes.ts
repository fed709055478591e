import { parse } from "../../core/problems.ts";
import { assertMayClaim, type Route } from "../../runtime/http/route.ts";
import { cancelAnswer, rebalanceAnswer, rebalanceBody, rebalancePath } from "./rebalance-format.ts";
import type { Rebalancer } from "./rebalancer.ts";

export function rebalanceRoutes(rebalancer: Rebalancer): Route[] {
  return [
    {
      method: "POST",
      path: rebalancePath,
      summary: "Plan moves that even out load or empty hosts, and on request carry them out",
      allows: ["reader"],
      describes: { body: rebalanceBody, response: rebalanceAnswer },
      async handle(call) {
        const wish = parse(rebalanceBody, call.body ?? {});
        if (wish.apply) assertMayClaim(call.caller);
        return { json: await rebalancer.run(wish, call) };
      },
    },
    {
      method: "DELETE",
      path: rebalancePath,
      summary: "Cancel the moves of rebalancing that have not started",
      allows: [],
      describes: { response: cancelAnswer },
      handle: async () => ({ json: await rebalancer.cancel() }),
    },
  ];
}
