import { useState } from "react";
import { Link } from "wouter";
import { useDecisions } from "../../api/decisions.ts";
import { useStatus } from "../../api/queries.ts";
import { amendQuery, to, useQueryOfPage } from "../../shell/address.ts";
import { Search, Select } from "../../ui/fields.tsx";
import { Page } from "../../ui/page.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { DecisionTable } from "./decision-table.tsx";
import { JournalTabs } from "./journal-tabs.tsx";

const pageLength = 50;

const outcomes = [
  ["", "All outcomes"],
  ["placed", "Placed"],
  ["refused", "Refused"],
  ["failed", "Failed"],
] as const;

/** A new search begins with the newest again. */
const narrow = (changes: Readonly<Record<string, string>>) =>
  amendQuery({ ...changes, before: "" });

export function DecisionsPage() {
  const query = useQueryOfPage();
  const { q, outcome, pipeline, host, before } = query;
  const [isPaused, setPaused] = useState(false);
  const search = { text: q?.trim(), outcome, pipeline, host, before, limit: pageLength };
  const decisions = useDecisions(search, !isPaused && !before);
  const pipelines = useStatus().data?.domains.flatMap((it) => it.pipelines) ?? [];
  const names = [...new Set(pipelines.map(({ name }) => name))];
  const last = decisions.data?.items[pageLength - 1];
  return (
    <Page
      title="Decisions"
      lead="Every answer that Berth gave, and why."
      actions={<JournalTabs isShadow={false} />}
    >
      <div className="toolbar">
        <Search
          label="Search workloads, hosts and ids"
          value={q ?? ""}
          onChange={(q) => narrow({ q })}
        />
        <Select
          isBare
          label="Outcome"
          value={outcome ?? ""}
          options={outcomes}
          onChange={(outcome) => narrow({ outcome })}
        />
        <Select
          isBare
          label="Pipeline"
          value={pipeline ?? ""}
          options={[["", "All pipelines"], ...names.map((it) => [it, it] as const)]}
          onChange={(pipeline) => narrow({ pipeline })}
        />
        {host && (
          <button
            type="button"
            className="button"
            title="Show every host's"
            onClick={() => narrow({ host: "" })}
          >
            On {host} ×
          </button>
        )}
        <span className="grow" />
        {before ? (
          <Link className="button" href={to.decisions({ ...query, before: "" })}>
            Back to the newest
          </Link>
        ) : (
          <div className="row">
            <span className={isPaused ? "muted" : "muted live"} role="status">
              {isPaused ? "Paused" : "Live"}
            </span>
            <button type="button" className="button" onClick={() => setPaused(!isPaused)}>
              {isPaused ? "Resume" : "Pause"}
            </button>
          </div>
        )}
      </div>
      <div className="card stack" aria-busy={decisions.isPlaceholderData}>
        <Loaded query={decisions}>
          {({ items, newest }) => {
            if (items.length > 0) return <DecisionTable label="Decisions" rows={items} />;
            return newest ? (
              <Empty icon="search" title="No decision matches">
                <Link href={to.decisions()}>Show all decisions</Link>
              </Empty>
            ) : (
              <Empty icon="decisions" title="No decisions yet">
                They show up here as they are made. <Link href={to.try()}>Try a placement</Link> to
                see one.
              </Empty>
            );
          }}
        </Loaded>
        {last && <Link href={to.decisions({ ...query, before: last.id })}>Older decisions</Link>}
      </div>
    </Page>
  );
}
