import { useStatus } from "../../api/queries.ts";
import type { ServerStatus } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { count, sentence } from "../../ui/format.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Datasources, Knowledges, VirtualNodes } from "./kinds.tsx";

const feedColumns: Column<ServerStatus["data"][number]>[] = [
  { title: "Kind", kind: "name", cell: ({ kind }) => <strong>{kind}</strong> },
  {
    title: "State",
    kind: "text",
    cell: ({ synced, problem }) => (
      <>
        {synced && !problem ? (
          <Badge tone="good">In sync</Badge>
        ) : (
          <Badge tone="warn">Behind</Badge>
        )}
        {problem && <p className="muted">{sentence(problem)}</p>}
      </>
    ),
  },
  { title: "Objects", kind: "number", cell: ({ objects }) => count(objects) },
  {
    title: "Changed",
    kind: "number",
    isMinor: true,
    cell: ({ lastChange }) => lastChange && <Time of={lastChange} />,
  },
];

export function SourcesPage() {
  return (
    <Page
      title="Sources"
      lead="Where Berth's picture of the cloud comes from, and how current it is."
    >
      <Datasources />
      <Knowledges />
      <VirtualNodes />
      <Card title="Followed resources" lead="What the ledger is built from.">
        <Loaded query={useStatus()}>
          {({ data }) => {
            const feeds = [...new Map(data.map((it) => [it.kind, it])).values()];
            return (
              <Table
                label="Followed resources"
                columns={feedColumns}
                rows={feeds}
                keyOf={(it) => it.kind}
              />
            );
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
