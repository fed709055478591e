import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { once } from "../../api/cache.ts";
import { call } from "../../api/client.ts";
import type { DrainAnswer } from "../../api/types.ts";
import { amendQuery, to, useQueryOfPage } from "../../shell/address.ts";
import { Confirmed } from "../../ui/confirm.tsx";
import { useDraft } from "../../ui/draft.ts";
import { Field, Form } from "../../ui/fields.tsx";
import { countOf, listIn, sentence } from "../../ui/format.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { Blockers } from "./blockers.tsx";
import { PlannedMoves } from "./planned-moves.tsx";
import { ownRequestor, requestDrain, useRequests } from "./requests.ts";

export function DrainPage() {
  const { hosts = "" } = useQueryOfPage();
  const preview = useQuery({
    ...once,
    queryKey: ["drain", hosts],
    queryFn: ({ signal }) =>
      call<DrainAnswer>("/v1/drain", {
        body: { hosts: listIn(hosts) },
        signal,
        timeoutMs: 600_000,
      }),
    enabled: hosts !== "",
  });
  const ask = (wanted: string) =>
    wanted === hosts ? preview.refetch() : amendQuery({ hosts: wanted }, { replace: false });
  return (
    <Page
      title="Preview a drain"
      parent={["Maintenance", to.maintenance()]}
      lead="See where everything would go. The preview changes nothing."
    >
      <HostsForm hosts={hosts} onSubmit={ask} />
      {hosts && (
        <Loaded query={preview} waiting="Planning…">
          {(plan) => <Plan plan={plan} />}
        </Loaded>
      )}
    </Page>
  );
}

function HostsForm({
  hosts,
  onSubmit,
}: Readonly<{ hosts: string; onSubmit(hosts: string): unknown }>) {
  const [draft, setDraft] = useDraft(hosts);
  return (
    <Form className="card inline-form" onSubmit={() => onSubmit(listIn(draft).join(","))}>
      <Field
        label="Hosts"
        placeholder="Hypervisors or Nodes, with commas between"
        required
        value={draft}
        onChange={setDraft}
      />
      <button type="submit" className={hosts ? "button" : "button primary"}>
        Preview
      </button>
    </Form>
  );
}

type Props = Readonly<{ plan: DrainAnswer }>;

const subjectOf = ({ hosts }: DrainAnswer) =>
  hosts.length === 1 ? hosts.join() : countOf(hosts.length, "host");

function Plan({ plan }: Props) {
  const { feasible, inTurn, granting, moves, blockers, passing, warnings } = plan;
  const own = useRequests().data?.filter(({ spec }) => spec.requestorID === ownRequestor);
  const taken = plan.hosts.filter((host) => own?.some(({ spec }) => spec.nodeName === host));
  const mayStart = feasible && granting && own && taken.length === 0;
  return (
    <Card title="The plan" actions={mayStart && <StartButton plan={plan} />}>
      <Notice tone={feasible ? "good" : "bad"} role="status">
        <strong>
          {feasible
            ? `${subjectOf(plan)} can be emptied with ${countOf(moves.length, "move")}${inTurn ? ", each being open again before the next" : ""}.`
            : `${subjectOf(plan)} cannot be emptied: ${countOf(blockers.length, "workload")} in the way.`}
        </strong>
      </Notice>
      {taken.length > 0 && (
        <Notice tone="info">
          <Link href={to.maintenance()}>A drain</Link> of {taken.join(", ")} has been requested
          already.
        </Notice>
      )}
      {!granting && (
        <Notice tone="warn">
          This server runs without its maintenance controller, so it starts no drain.
        </Notice>
      )}
      {warnings.map((it) => (
        <Notice key={it} tone="warn">
          {sentence(it)}
        </Notice>
      ))}
      <Blockers label="In the way" blockers={blockers} />
      <Blockers label="Waited for" blockers={passing} />
      <PlannedMoves moves={moves} />
    </Card>
  );
}

function StartButton({ plan }: Props) {
  const [reason, setReason] = useState("");
  const start = () => requestDrain(plan, reason.trim()).then(() => navigate(to.maintenance()));
  return (
    <Confirmed isPrimary verb="Start drain" question={`Drain ${subjectOf(plan)}?`} act={start}>
      <p>
        When its turn comes, Berth plans afresh, closes the host and moves its workloads. It stays
        closed until you end the maintenance.
      </p>
      <Field
        label="Reason"
        hint="Optional. It is shown wherever the host is found closed."
        maxLength={150}
        value={reason}
        onChange={setReason}
      />
    </Confirmed>
  );
}
