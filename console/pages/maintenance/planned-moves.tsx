import type { PlannedMove } from "../../api/types.ts";
import { HostLink } from "../../ui/links.tsx";
import { type Column, Table } from "../../ui/table.tsx";

export const moverName = ({ workload, subject }: Pick<PlannedMove, "workload" | "subject">) =>
  subject === "slot" ? `${workload} (reservation)` : workload;

export function Unchecked({ gaps }: Readonly<{ gaps: readonly string[] }>) {
  return [...new Set(gaps)].map((gap) => (
    <small key={gap}>Not checked for some moves: {gap}.</small>
  ));
}

/** A drain may move pods too, and its plan does not say whose hosts are whose. */
type Props = Readonly<{ moves: readonly PlannedMove[]; isOfVms?: boolean }>;

export function PlannedMoves({ moves, isOfVms }: Props) {
  const host = (name: string) => (isOfVms ? <HostLink name={name} /> : name);
  const columns: Column<PlannedMove>[] = [
    { title: "Workload", cell: moverName },
    { title: "From", cell: ({ from }) => host(from) },
    { title: "To", cell: ({ to }) => host(to) },
  ];
  if (moves.length === 0) return null;
  return (
    <>
      <Table
        label="Moves"
        columns={columns}
        rows={moves}
        keyOf={(it) => `${it.from}/${moverName(it)}`}
        limit={25}
      />
      <Unchecked gaps={moves.flatMap(({ unchecked }) => unchecked)} />
    </>
  );
}
