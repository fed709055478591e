import { useMemo } from "react";
import type { HostSummary } from "../../api/types.ts";
import { amount, count, resourceName } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { RoomBar } from "../../ui/meter.tsx";
import { Card } from "../../ui/page.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { ConditionBadge } from "./condition-badge.tsx";
import { tileOf } from "./tile.ts";
import type { ViewProps } from "./zones.tsx";

export function HostTable({ hosts, domain, resource }: ViewProps) {
  const rows = useMemo(() => {
    const filled = hosts.map((host) => ({ host, ...tileOf(host, resource) }));
    return filled.sort((a, b) => b.used + b.held - a.used - a.held).map(({ host }) => host);
  }, [hosts, resource]);
  const figure = (title: string, part: "used" | "held" | "free"): Column<HostSummary> => ({
    ...{ title, kind: "number", isMinor: part !== "free" },
    cell: (host) =>
      resource in host.capacity ? amount(resource, host[part][resource]) : undefined,
  });
  const columns: Column<HostSummary>[] = [
    { title: "Host", cell: ({ name }) => <HostLink name={name} domain={domain} /> },
    { title: "Zone", cell: ({ zone }) => zone, isMinor: true },
    { title: "State", cell: (host) => <ConditionBadge host={host} /> },
    { title: "Workloads", kind: "number", isMinor: true, cell: (it) => count(it.workloadCount) },
    {
      title: resourceName(resource),
      kind: "bar",
      isMinor: true,
      cell: (it) => <RoomBar room={it} resource={resource} />,
    },
    figure("Used", "used"),
    figure("Held", "held"),
    figure("Free", "free"),
  ];
  return (
    <Card title="Hosts" lead="The fullest first.">
      <Table label="Hosts" columns={columns} rows={rows} keyOf={(it) => it.name} />
    </Card>
  );
}
