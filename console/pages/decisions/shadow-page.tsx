import { useQuery } from "@tanstack/react-query";
import { once } from "../../api/cache.ts";
import { call } from "../../api/client.ts";
import { useStatus } from "../../api/queries.ts";
import type { DecisionSummary, ShadowReport } from "../../api/types.ts";
import { amendQuery, useQueryOfPage } from "../../shell/address.ts";
import { Select } from "../../ui/fields.tsx";
import { count, percent, sentence } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { Card, Page, Stat } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { timeColumn, workloadColumn } from "./decision-table.tsx";
import { JournalTabs } from "./journal-tabs.tsx";

const periods = [
  ["1", "Last hour"],
  ["24", "Last day"],
  ["168", "Last week"],
  ["720", "Last 30 days"],
] as const;

export function ShadowPage() {
  const { hours = "24" } = useQueryOfPage();
  const report = useQuery({
    ...once,
    queryKey: ["shadow", hours],
    queryFn: ({ signal }) =>
      call<ShadowReport>("/v1/shadow-report", { query: { hours }, signal, timeoutMs: 300_000 }),
  });
  return (
    <Page
      title="Shadow report"
      lead="Where Berth would have chosen otherwise than the choice that stood."
      actions={<JournalTabs isShadow />}
    >
      <div className="toolbar">
        <Select
          isBare
          label="Period"
          value={hours}
          options={periods}
          onChange={(hours) => amendQuery({ hours })}
        />
        <button
          type="button"
          className="button"
          disabled={report.isFetching}
          onClick={() => report.refetch()}
        >
          Refresh
        </button>
      </div>
      <Loaded query={report} waiting="Reading the journal…">
        {(report) => (report.calls > 0 ? <Report report={report} /> : <NoCalls />)}
      </Loaded>
    </Page>
  );
}

function NoCalls() {
  return (
    <div className="card">
      {useStatus().data?.shadow ? (
        <Empty icon="decisions" title="No calls in this period">
          Each call from Nova, Cinder or Manila is compared here.
        </Empty>
      ) : (
        <Empty icon="decisions" title="Shadow mode is off">
          With <code>berth serve --shadow</code>, Nova keeps its own choices, and this page shows
          what Berth would have done.
        </Empty>
      )}
    </div>
  );
}

const hostColumn = (
  title: string,
  of: (it: DecisionSummary) => string | undefined,
): Column<DecisionSummary> => ({
  title,
  cell(it) {
    const name = of(it);
    return name && <HostLink name={name} domain={it.domain} />;
  },
});

const differenceColumns = [
  workloadColumn,
  hostColumn("Chosen", ({ shadow }) => shadow?.choice),
  hostColumn("Berth's choice", ({ host }) => host),
];

const whyColumn: Column<DecisionSummary> = {
  title: "Why not the chosen host",
  kind: "text",
  cell: ({ shadow }) => shadow?.findings.map(({ text }) => sentence(text)).join(" "),
};

const reasonColumns: Column<ShadowReport["reasons"][number]>[] = [
  { title: "Step", cell: ({ step }) => <code>{step}</code> },
  { title: "Reason", cell: ({ code }) => code },
  { title: "Calls", kind: "number", cell: ({ calls }) => count(calls) },
];

function Report({ report }: Readonly<{ report: ShadowReport }>) {
  const { calls, reasons, vetoes, differences } = report;
  const stat = (label: string, value: number) => (
    <Stat label={label} value={count(value)} note={percent(value, calls)} />
  );
  return (
    <>
      <div className="stats">
        <Stat
          label="Calls"
          value={count(calls)}
          note={`since ${new Date(report.since).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" })}`}
        />
        {stat("Agreed", report.agreed)}
        {stat("Preferred another", report.preferredAnother)}
        {stat("Vetoed", report.vetoed)}
        {report.foundRoom > 0 && stat("Found room", report.foundRoom)}
      </div>
      {vetoes.length > 0 && (
        <Card
          title="Vetoes"
          lead="Either the chosen host was a bad choice, or Berth's data or pipeline is wrong."
        >
          <Table
            label="Reasons"
            columns={reasonColumns}
            rows={reasons}
            keyOf={(it) => `${it.step}/${it.code}`}
          />
          <Table
            label="Vetoes"
            columns={[...differenceColumns, whyColumn, timeColumn]}
            rows={vetoes}
            keyOf={(it) => it.id}
            limit={20}
          />
        </Card>
      )}
      {differences.length > 0 && (
        <Card title="Other differences" lead="The choice was acceptable, and not Berth's first.">
          <Table
            label="Other differences"
            columns={[...differenceColumns, timeColumn]}
            rows={differences}
            keyOf={(it) => it.id}
            limit={20}
          />
        </Card>
      )}
    </>
  );
}
