import { useQuery } from "@tanstack/react-query";
import { cache, once } from "../../api/cache.ts";
import { call, hasStatus } from "../../api/client.ts";
import type { RemedyAnswer } from "../../api/types.ts";
import { Confirmed } from "../../ui/confirm.tsx";
import { countOf, sentence } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { PlannedMoves } from "../maintenance/planned-moves.tsx";

const timeoutMs = 610_000;

/** The moves after which a refused VM fits, on today's fleet. */
export function Remedy({ id }: Readonly<{ id: string }>) {
  const path = `/v1/decisions/${encodeURIComponent(id)}/remedy`;
  const query = useQuery({
    ...once,
    queryKey: [path],
    queryFn: ({ signal }) => call<RemedyAnswer>(path, { body: {}, signal, timeoutMs }),
    refetchInterval: ({ state }) => state.data?.outcome === "under-way" && 1500,
  });
  const { data: remedy, error } = query;

  async function apply() {
    const applied = await call<RemedyAnswer>(path, { body: { apply: true }, timeoutMs });
    cache.setQueryData([path], {
      ...applied,
      outcome: applied.outcome === "found" ? "under-way" : applied.outcome,
    });
  }
  async function cancel() {
    await call(path, { method: "DELETE" });
    await query.refetch();
  }

  // Such as that the workload has been placed since.
  if (error && hasStatus(error, 409)) return <Card title="Remedy" lead={sentence(error.message)} />;
  const isApplied = remedy?.heldUntil !== undefined || remedy?.outcome === "under-way";
  const actions = isApplied ? (
    <Confirmed
      key="cancel"
      verb="Cancel remedy"
      question={`Give up the room for ${remedy.workload}?`}
      act={cancel}
    >
      <p>
        No further move starts. A migration under way runs out, and what has moved stays where it
        is.
      </p>
    </Confirmed>
  ) : (
    remedy?.outcome === "found" && (
      <Confirmed
        key="apply"
        isPrimary
        verb="Make room"
        question={`Make room for ${remedy.workload}?`}
        act={apply}
      >
        <p>
          Berth plans afresh, migrates the VMs that are in the way, and holds the room for an hour.
        </p>
      </Confirmed>
    )
  );
  return (
    <Card title="Remedy" actions={actions}>
      <Loaded query={query} waiting="Looking for moves that would make room…">
        {(remedy) => (
          <>
            <p role="status">
              <Outcome {...remedy} />{" "}
              {remedy.heldUntil && (
                <>
                  The room is held, and that ends <Time of={remedy.heldUntil} />.
                </>
              )}
            </p>
            <PlannedMoves moves={remedy.moves} isOfVms />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Outcome({ outcome, host, moves, why, staying }: RemedyAnswer) {
  const target = host && <HostLink name={host} />;
  if (outcome === "fits") return <>No move is needed: it fits on {target} now.</>;
  if (outcome === "found")
    return (
      <>
        After {countOf(moves.length, "move")}, it fits on {target}.
      </>
    );
  if (outcome === "impossible") return `There is none: ${why}.`;
  if (outcome === "under-way") {
    return (
      <>
        Under way, with {countOf(moves.length, "move")} to go
        {target && <> until it fits on {target}</>}.
      </>
    );
  }
  const causes = Object.entries(staying).map(([cause, vms]) => `${vms} ${cause}`);
  const rest = causes.length > 0 ? ` VMs that must stay: ${causes.join(", ")}.` : "";
  return `None was found, though there may be one: ${why}.${rest}`;
}
