import { Link } from "wouter";
import type { HostAnswer, HostHold, SchedulingDomain } from "../../api/types.ts";
import { to } from "../../shell/address.ts";
import { size } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { Card } from "../../ui/page.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";

type Props = Readonly<{ host: HostAnswer; domain: SchedulingDomain }>;

const kindNames = { claim: "Claim", move: "Move", reservation: "Reservation" };

function remarkOn(hold: HostHold, domain: SchedulingDomain) {
  if (hold.kind === "claim")
    return (
      <>
        Expires <Time of={hold.expires} />
      </>
    );
  if (hold.kind === "move")
    return (
      <>
        From <HostLink name={hold.source} domain={domain} />: {hold.reason}
      </>
    );
  return Object.values(hold.vacant).some(Boolean) ? `${size(hold.vacant)} vacant` : "All in use";
}

export function Holds({ host: { holds }, domain }: Props) {
  const columns: Column<HostHold>[] = [
    { title: "Kind", cell: ({ kind }) => kindNames[kind] },
    {
      title: "For",
      cell: ({ kind, id }) => (kind === "claim" ? <Link href={to.decision(id)}>{id}</Link> : id),
    },
    { title: "Size", cell: ({ resources }) => size(resources) },
    { title: "State", kind: "text", cell: (hold) => remarkOn(hold, domain) },
  ];
  const lead =
    holds.length > 0 ? "Room that is promised, and not yet in use." : "Nothing is promised here.";
  return (
    <Card title="Holds" lead={lead}>
      {holds.length > 0 && (
        <Table label="Holds" columns={columns} rows={holds} keyOf={(it) => `${it.kind}/${it.id}`} />
      )}
    </Card>
  );
}

const workloadColumns: Column<HostAnswer["workloads"][number]>[] = [
  { title: "Workload", cell: ({ id }) => id },
  { title: "Size", cell: ({ resources }) => size(resources) },
  { title: "Cells", cell: ({ cells }) => cells?.join(", ") || undefined, isMinor: true },
  { title: "Project", cell: ({ project }) => project, isMinor: true },
  { title: "Group", cell: ({ group }) => group, isMinor: true },
];

export function Workloads({ host: { workloads } }: Pick<Props, "host">) {
  const columns = workloadColumns.filter(({ cell }) => workloads.some((it) => cell(it)));
  return (
    <Card title="Workloads" lead={workloads.length === 0 && "It reports none."}>
      {workloads.length > 0 && (
        <Table
          label="Workloads"
          columns={columns}
          rows={workloads}
          keyOf={(it) => it.id}
          limit={25}
        />
      )}
    </Card>
  );
}
