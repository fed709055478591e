import { ApiError } from "../../../adapters/store/api-error.ts";
import type { Decision } from "../../../core/engine/decision.ts";
import { parse, quote } from "../../../core/problems.ts";
import { assertMayClaim, type Route } from "../../../runtime/http/route.ts";
import type { Inquiries } from "../inquiries.ts";
import { remedyAnswer, remedyBody, remedyPath, withdrawalAnswer } from "./formats.ts";
import type { Remedies } from "./remedies.ts";

type Parts = Readonly<{
  remedies: Remedies;
  inquiries: Inquiries;
  /** The decision that `explain` shows for this id. */
  find(id: string): Promise<Decision | undefined>;
}>;

export function remedyRoutes({ remedies, inquiries, find }: Parts): Route[] {
  async function decisionOf(id = ""): Promise<Decision> {
    const decision = await find(id);
    if (decision) return decision;
    throw new ApiError("NotFound", `there is no decision, workload or request ${quote(id)}`);
  }
  const path = remedyPath(":id");
  return [
    {
      method: "POST",
      path,
      summary: "Find moves after which a refused VM fits, and on request carry them out",
      allows: ["reader"],
      describes: { body: remedyBody, response: remedyAnswer },
      async handle(call) {
        const wish = parse(remedyBody, call.body ?? {});
        if (wish.apply) assertMayClaim(call.caller);
        const json = await inquiries.run(call, async (inquiry) =>
          remedies.run(await decisionOf(call.params.id), wish, inquiry),
        );
        return { json };
      },
    },
    {
      method: "DELETE",
      path,
      summary: "Cancel a remedy's moves that have not started, and give up the room that it holds",
      allows: [],
      describes: { response: withdrawalAnswer },
      handle: async ({ params }) => ({
        json: await remedies.withdraw(await decisionOf(params.id)),
      }),
    },
  ];
}
