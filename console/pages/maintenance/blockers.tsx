import type { Blocker } from "../../api/types.ts";
import { sentence } from "../../ui/format.ts";
import { type Column, Table } from "../../ui/table.tsx";

type Props = Readonly<{ label: string; blockers: readonly Blocker[] }>;

export function Blockers({ label, blockers }: Props) {
  const columns: Column<Blocker>[] = [
    { title: label, cell: ({ workload }) => workload },
    { title: "On", cell: ({ host }) => host, isMinor: true },
    { title: "Why", kind: "text", cell: ({ message }) => sentence(message) },
  ];
  if (blockers.length === 0) return null;
  return (
    <Table
      label={label}
      columns={columns}
      rows={blockers}
      keyOf={(it) => `${it.host}/${it.workload}/${it.code}`}
      limit={10}
    />
  );
}
