import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { once } from "../../api/cache.ts";
import { call } from "../../api/client.ts";
import type { Explained } from "../../api/types.ts";
import { amendQuery, to, useQueryOfPage } from "../../shell/address.ts";
import { Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { BestHosts, Headline, NearestMisses } from "../decisions/reasoning.tsx";
import { Capacity } from "./capacity.tsx";
import { blankWish, vmOf, type Wish } from "./wish.ts";
import { WishForm } from "./wish-form.tsx";

const suggested = { ...blankWish, cpu: "4", memory: "16Gi" };

export function TryPage() {
  const wish: Wish = { ...blankWish, ...useQueryOfPage() };
  const [round, setRound] = useState(0);
  const isAsked = Boolean(wish.cpu || wish.memory);
  function ask(wanted: Wish) {
    if (JSON.stringify(wanted) === JSON.stringify(wish)) setRound(round + 1);
    else amendQuery(wanted, { replace: false });
  }
  return (
    <Page
      title="Try"
      lead="Ask the real engine where a VM would go, and how many more fit. Nothing is claimed."
    >
      <div className="split lead-first">
        <WishForm wish={isAsked ? wish : suggested} onSubmit={ask} />
        {isAsked ? (
          <Answers wish={wish} round={round} />
        ) : (
          <div className="card">
            <Empty icon="try" title="Describe a VM">
              Berth places it as a dry run, with the holds and rules of this moment, and counts how
              many more like it fit.
            </Empty>
          </div>
        )}
      </div>
    </Page>
  );
}

/** `round` tells a question from the same one asked again. */
function Answers({ wish, round }: Readonly<{ wish: Wish; round: number }>) {
  const vm = vmOf(wish);
  const trial = useQuery({
    ...once,
    queryKey: ["try", vm, round],
    async queryFn({ signal }) {
      const body = { ...vm, id: `try-${Date.now().toString(36)}`, dryRun: true };
      const { decisionId } = await call<{ decisionId: string }>("/v1/placements", { body, signal });
      return call<Explained>(`/v1/decisions/${decisionId}`, { signal });
    },
  });
  return (
    <div className="stack wide">
      <Loaded query={trial}>
        {(decision) => (
          <>
            <Headline decision={decision}>
              <Link href={to.decision(decision.id)}>See the whole explanation</Link>
            </Headline>
            <Capacity wish={wish} asOf={decision.id} />
            {decision.host ? (
              <BestHosts decision={decision} />
            ) : (
              <NearestMisses decision={decision} />
            )}
          </>
        )}
      </Loaded>
    </div>
  );
}
