import { Link } from "wouter";
import { isOperator } from "../../api/queries.ts";
import { keyOf } from "../../api/resources.ts";
import type { NodeMaintenance } from "../../api/types.ts";
import { to } from "../../shell/address.ts";
import { countOf, sentence } from "../../ui/format.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { EndButton } from "./end-button.tsx";
import { RequestCard } from "./request-card.tsx";
import { standingOf, useRequests } from "./requests.ts";

export function MaintenancePage() {
  return (
    <Page
      title="Maintenance"
      lead="A host is granted only once all that is on it has a place elsewhere."
      actions={
        <Link className="button primary" href={to.drain()}>
          Preview a drain
        </Link>
      }
    >
      <Loaded query={useRequests()}>{(requests) => <Requests requests={requests} />}</Loaded>
    </Page>
  );
}

function Wait({ request }: Readonly<{ request: NodeMaintenance }>) {
  const blockers = request.status?.berth?.blockers ?? [];
  return (
    <>
      {sentence(standingOf(request).message || "the server has not looked at it yet")}
      {blockers.length > 0 && (
        <details>
          <summary>{countOf(blockers.length, "workload")} in the way</summary>
          {blockers.map(({ workload, code, message }) => (
            <p key={`${workload}/${code}`}>
              <strong>{workload}</strong>: {message}
            </p>
          ))}
        </details>
      )}
    </>
  );
}

const queueColumns: Column<NodeMaintenance>[] = [
  { title: "Host", cell: ({ spec }) => <strong>{spec.nodeName}</strong> },
  { title: "Why it waits", kind: "text", cell: (request) => <Wait request={request} /> },
  { title: "Requestor", cell: ({ spec }) => spec.requestorID, isMinor: true },
  {
    title: "Asked",
    cell: ({ metadata }) => <Time of={metadata.creationTimestamp} />,
    isMinor: true,
  },
];

const actionColumn: Column<NodeMaintenance> = {
  title: "Action",
  kind: "number",
  cell: (request) => <EndButton request={request} />,
};

function Requests({ requests }: Readonly<{ requests: readonly NodeMaintenance[] }>) {
  const age = ({ metadata }: NodeMaintenance) => `${metadata.creationTimestamp} ${metadata.name}`;
  const byAge = requests.toSorted((a, b) => age(a).localeCompare(age(b)));
  const waiting = byAge.filter((it) => standingOf(it).isWaiting);
  const granted = byAge.filter((it) => !standingOf(it).isWaiting);
  if (requests.length === 0) {
    return (
      <div className="card">
        <Empty icon="maintenance" title="No host is in maintenance">
          A preview shows where a host's workloads would go, and changes nothing. Requests from{" "}
          <code>berth drain</code> and from other tools show up here too.
        </Empty>
      </div>
    );
  }
  return (
    <>
      {granted.length > 0 && (
        <section className="requests">
          <h2 className="unseen">Under way</h2>
          {granted.map((it) => (
            <RequestCard key={keyOf(it)} request={it} />
          ))}
        </section>
      )}
      <Card
        title="Queue"
        lead={waiting.length > 0 ? "The oldest first." : "No request is waiting."}
      >
        {waiting.length > 0 && (
          <Table
            label="Queue"
            columns={isOperator() ? [...queueColumns, actionColumn] : queueColumns}
            rows={waiting}
            keyOf={keyOf}
          />
        )}
      </Card>
    </>
  );
}
