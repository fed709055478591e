import { useQuery } from "@tanstack/react-query";
import { once } from "../../api/cache.ts";
import { call } from "../../api/client.ts";
import type { CapacityAnswer } from "../../api/types.ts";
import { count, countOf, listIn, sentence, size } from "../../ui/format.ts";
import { Bar } from "../../ui/meter.tsx";
import { Card } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Blockers } from "../maintenance/blockers.tsx";
import { vmOf, type Wish } from "./wish.ts";

type Props = Readonly<{ wish: Wish; asOf: string }>;

export function Capacity({ wish, asOf }: Props) {
  const without = listIn(wish.without);
  return (
    <>
      <Count title="How many more fit" body={vmOf(wish)} asOf={asOf} />
      {without.length > 0 && (
        <Count
          title={`Without ${without.join(", ")}`}
          body={{ ...vmOf(wish), without, rehome: true }}
          asOf={asOf}
        />
      )}
    </>
  );
}

function Count({ title, body, asOf }: Readonly<{ title: string; body: object; asOf: string }>) {
  const answer = useQuery({
    ...once,
    queryKey: ["capacity", body, asOf],
    queryFn: ({ signal }) =>
      call<CapacityAnswer>("/v1/capacity", { body, signal, timeoutMs: 610_000 }),
  });
  return (
    <Card title={title}>
      <Loaded query={answer} waiting="Counting…">
        {(answer) => <Tally answer={answer} label={title} />}
      </Loaded>
    </Card>
  );
}

function Tally({ answer, label }: Readonly<{ answer: CapacityAnswer; label: string }>) {
  const { fits, hosts, hostsWithRoom, rows, limits, without, notes, unchecked } = answer;
  const most = rows.reduce((most, row) => Math.max(most, row.fits), 0);
  const columns: Column<(typeof rows)[number]>[] = [
    { title: "Zone", cell: ({ name }) => name || "No zone" },
    { title: "Fit", kind: "number", cell: (row) => <strong>{count(row.fits)}</strong> },
    {
      title: "Compared",
      kind: "bar",
      isMinor: true,
      cell: (row) => <Bar parts={[["used", row.fits]]} total={most} />,
    },
    {
      title: "Hosts with room",
      kind: "number",
      cell: (row) => `${count(row.hostsWithRoom)} of ${count(row.hosts)}`,
    },
    { title: "Stranded", kind: "number", isMinor: true, cell: (row) => size(row.stranded) },
  ];
  return (
    <>
      <p className="stat-value">
        {count(fits)}{" "}
        <small>
          more, on {count(hostsWithRoom)} of {countOf(hosts, "host")}
        </small>
      </p>
      {without && <LeftOut {...without} />}
      {rows.length > 0 && (
        <Table label={label} columns={columns} rows={rows} keyOf={(it) => it.name} limit={10} />
      )}
      {limits.length > 0 && (
        <details open={fits === 0}>
          <summary>What stops the next one</summary>
          {limits.map(({ hosts, example }) => (
            <p key={example} className="muted">
              {countOf(hosts, "host")}
              {hosts > 1 && ". For example"}: {example}.
            </p>
          ))}
        </details>
      )}
      {[...unchecked.map((it) => `Not checked: ${it}`), ...notes].map((it) => (
        <p key={it} className="muted">
          {sentence(it)}
        </p>
      ))}
    </>
  );
}

function LeftOut({ hosts, workloads, homeless = [] }: NonNullable<CapacityAnswer["without"]>) {
  const [gone, vms] = [countOf(hosts, "host"), countOf(workloads, "VM")];
  if (homeless.length === 0)
    return (
      <p>
        Left out: {gone}. Room for the {vms} there was taken first.
      </p>
    );
  return (
    <>
      <Notice tone="warn">
        Left out: {gone}. Of the {vms} there, {count(homeless.length)} would have no host.
      </Notice>
      <details>
        <summary>Which ones, and why</summary>
        <Blockers label="Without a host" blockers={homeless} />
      </details>
    </>
  );
}
