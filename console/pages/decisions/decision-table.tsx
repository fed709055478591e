import { Link } from "wouter";
import type { DecisionSummary } from "../../api/types.ts";
import { to } from "../../shell/address.ts";
import { Badge } from "../../ui/badge.tsx";
import { domainNames } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

export function OutcomeBadge({ decision }: Readonly<{ decision: DecisionSummary }>) {
  const { outcome, mode, shadow } = decision;
  const isReal = mode !== "preview" && !shadow;
  if (outcome === "failed") return <Badge tone="warn">Failed</Badge>;
  if (outcome === "refused") return <Badge tone="bad">{isReal ? "Refused" : "Would refuse"}</Badge>;
  return isReal ? <Badge tone="good">Placed</Badge> : <Badge tone="info">Would place</Badge>;
}

export const workloadColumn: Column<DecisionSummary> = {
  title: "Workload",
  cell: ({ id, workloadId }) => <Link href={to.decision(id)}>{workloadId}</Link>,
};

export const timeColumn: Column<DecisionSummary> = {
  title: "When",
  kind: "number",
  isMinor: true,
  cell: ({ time }) => <Time of={time} />,
};

function kindOf({ domain, intent, mode, shadow }: DecisionSummary): string {
  const manner = shadow ? "shadow" : mode === "preview" && "dry run";
  const parts = [domain !== "nova" && domainNames[domain], intent.replaceAll("_", " "), manner];
  return parts.filter(Boolean).join(" · ");
}

const columns: readonly Column<DecisionSummary>[] = [
  workloadColumn,
  { title: "Outcome", cell: (it) => <OutcomeBadge decision={it} /> },
  { title: "Host", cell: ({ host, domain }) => host && <HostLink name={host} domain={domain} /> },
  { title: "Request", cell: kindOf, isMinor: true },
  { title: "Pipeline", cell: ({ pipeline }) => pipeline, isMinor: true },
  timeColumn,
];

type Props = Readonly<{ label: string; rows: readonly DecisionSummary[] }>;

export function DecisionTable({ label, rows }: Props) {
  return <Table label={label} columns={columns} rows={rows} keyOf={(it) => it.id} />;
}
