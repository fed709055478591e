import type { ReactNode } from "react";
import { keyOf, useResources } from "../../api/resources.ts";
import type { Datasource, Knowledge, VirtualNode } from "../../api/types.ts";
import { Badge } from "../../ui/badge.tsx";
import { count, sentence } from "../../ui/format.ts";
import { Card } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

type Source = Datasource | Knowledge | VirtualNode;
type Condition = Readonly<{ type: string; status: string; reason?: string; message?: string }>;

type Props<T> = Readonly<{
  title: string;
  lead: string;
  path: string;
  columns: readonly Column<T>[];
  /** How to get the first one. */
  children: ReactNode;
}>;

function Kind<T extends Source>({ title, lead, path, columns, children }: Props<T>) {
  const name: Column<T> = {
    title: "Name",
    kind: "name",
    cell: (it) => <strong>{keyOf(it)}</strong>,
  };
  return (
    <Card title={title} lead={lead}>
      <Loaded query={useResources<T>(path, 5000)}>
        {(items) =>
          items.length > 0 ? (
            <Table label={title} columns={[name, ...columns]} rows={items} keyOf={keyOf} />
          ) : (
            <p className="inset muted">{children}</p>
          )
        }
      </Loaded>
    </Card>
  );
}

function conditionColumn(title: string, type: string): Column<Source> {
  return {
    title,
    kind: "text",
    cell({ status }) {
      const conditions: readonly Condition[] = status?.conditions ?? [];
      const found = conditions.find((it) => it.type === type);
      if (!found) return <Badge tone="wait">Waiting</Badge>;
      if (found.status === "True") return <Badge tone="good">Ready</Badge>;
      const tone = found.status === "Running" ? "good" : "warn";
      return (
        <>
          <Badge tone={tone}>
            {type === "Ready" ? (found.reason ?? "Not ready") : found.status}
          </Badge>
          {found.message && <p className="muted">{sentence(found.message)}</p>}
        </>
      );
    },
  };
}

export function Datasources() {
  const columns: Column<Datasource>[] = [
    conditionColumn("State", "Ready"),
    { title: "Type", cell: ({ spec }) => spec.type, isMinor: true },
    { title: "Rows", kind: "number", cell: ({ status }) => count(status?.numberOfObjects ?? 0) },
    {
      title: "Synced",
      kind: "number",
      isMinor: true,
      cell: ({ status }) => <Time of={status?.lastSynced} />,
    },
  ];
  return (
    <Kind
      title="Datasources"
      lead="Rows from OpenStack and Prometheus."
      path="/apis/cortex.cloud/v1alpha1/datasources"
      columns={columns}
    >
      There are none. To place by real load, begin with <code>examples/load</code>.
    </Kind>
  );
}

export function Knowledges() {
  const columns: Column<Knowledge>[] = [
    conditionColumn("State", "Ready"),
    { title: "Extractor", cell: ({ spec }) => spec.extractor?.name, isMinor: true },
    { title: "Features", kind: "number", cell: ({ status }) => count(status?.rawLength ?? 0) },
    {
      title: "Extracted",
      kind: "number",
      isMinor: true,
      cell: ({ status }) => <Time of={status?.lastExtracted} />,
    },
  ];
  return (
    <Kind
      title="Knowledge"
      lead="What weighers and detectors read of those rows."
      path="/apis/cortex.cloud/v1alpha1/knowledges"
      columns={columns}
    >
      There is none. A Knowledge turns a Datasource's rows into a figure for each host or workload.
    </Kind>
  );
}

export function VirtualNodes() {
  const offerOf = ({ spec }: VirtualNode) =>
    Object.entries(spec.resourceQuota?.hard ?? {}).map(([name, amount]) => `${amount} ${name}`);
  const columns: Column<VirtualNode>[] = [
    conditionColumn("Node", "Node"),
    conditionColumn("Kubelet", "VirtualKubelet"),
    { title: "Cluster", cell: ({ spec }) => spec.clusterID, isMinor: true },
    { title: "Offers", cell: (it) => offerOf(it).join(", ") || undefined, isMinor: true },
  ];
  return (
    <Kind
      title="Virtual nodes"
      lead="Other clusters, each offered to pods as one node."
      path="/apis/offloading.liqo.io/v1beta1/virtualnodes"
      columns={columns}
    >
      There are none. They need a cluster: start the server with <code>--kubeconfig</code>, and
      create a VirtualNode.
    </Kind>
  );
}
