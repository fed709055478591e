import { useMemo } from "react";
import { Link } from "wouter";
import { useDecisions } from "../../api/decisions.ts";
import { useFleet } from "../../api/fleet.ts";
import { useStatus } from "../../api/queries.ts";
import type { SchedulingDomain } from "../../api/types.ts";
import { amendQuery, to, useQueryOfPage } from "../../shell/address.ts";
import { Search, Select, Tabs } from "../../ui/fields.tsx";
import {
  count,
  countOf,
  domainFrom,
  domainNames,
  resourceName,
  resourcesIn,
} from "../../ui/format.ts";
import { Card, Page, Stat } from "../../ui/page.tsx";
import { RoomStat } from "../../ui/room-stat.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { DecisionTable } from "../decisions/decision-table.tsx";
import { conditionNames } from "./condition-badge.tsx";
import { HostTable } from "./host-table.tsx";
import { selected, selections, type Totals, totalOf } from "./survey.ts";
import { type ViewProps, Zones } from "./zones.tsx";

export function FleetPage() {
  const domain = domainFrom(useQueryOfPage().domain);
  return (
    <Page
      title="Fleet"
      lead="What is used, what is promised, and what is left."
      actions={<DomainTabs current={domain} />}
    >
      <Loaded query={useFleet(domain)}>
        {({ hosts }) =>
          hosts.length > 0 ? (
            <Overview hosts={hosts} domain={domain} />
          ) : (
            <NoHosts domain={domain} />
          )
        }
      </Loaded>
      <LatestDecisions />
    </Page>
  );
}

function DomainTabs({ current }: Readonly<{ current: SchedulingDomain }>) {
  const tabs = (useStatus().data?.domains ?? [])
    .filter(({ name, hosts }) => name === current || hosts.live + hosts.stale + hosts.unknown > 0)
    .map(({ name }) => ({
      text: domainNames[name],
      href: to.fleet({ domain: name }),
      isCurrent: name === current,
    }));
  return tabs.length > 1 && <Tabs label="Domains" tabs={tabs} />;
}

function Overview({ hosts, domain }: Omit<ViewProps, "resource">) {
  const query = useQueryOfPage();
  const { q = "", only = "", view } = query;
  const total = useMemo(() => totalOf(hosts), [hosts]);
  const shown = useMemo(() => selected(hosts, q, only), [hosts, q, only]);
  const resources = resourcesIn(total.capacity);
  const resource =
    query.by ?? (resources.includes("memory") ? "memory" : (resources[0] ?? "memory"));
  const View = view === "list" ? HostTable : Zones;
  return (
    <>
      <div className="stats">
        <Stat label="Hosts" value={count(hosts.length)}>
          <span className="keys">{describeConditions(total)}</span>
        </Stat>
        <Stat label="Workloads" value={count(total.workloadCount)}>
          <span className="keys">{(total.workloadCount / hosts.length).toFixed(1)} a host</span>
        </Stat>
        {resources.slice(0, 2).map((it) => (
          <RoomStat key={it} room={total} resource={it} />
        ))}
      </div>
      <div className="toolbar">
        <Search label="Search hosts and zones" value={q} onChange={(q) => amendQuery({ q })} />
        <Select
          isBare
          label="Hosts to show"
          value={only}
          options={[...selections].map(([value, [text]]) => [value, text])}
          onChange={(only) => amendQuery({ only })}
        />
        <Select
          isBare
          label="Resource to show"
          value={resource}
          options={resources.map((it) => [it, resourceName(it)])}
          onChange={(by) => amendQuery({ by })}
        />
        <span className="muted grow" role="status">
          {shown !== hosts && `${count(shown.length)} of ${countOf(hosts.length, "host")}`}
        </span>
        <Tabs
          label="Views"
          tabs={[
            {
              text: "Map",
              href: to.fleet({ ...query, view: undefined }),
              isCurrent: View === Zones,
            },
            { text: "List", href: to.fleet({ ...query, view: "list" }), isCurrent: View !== Zones },
          ]}
        />
      </div>
      {shown.length > 0 ? (
        <View hosts={shown} domain={domain} resource={resource} />
      ) : (
        <div className="card">
          <Empty icon="search" title="No host matches">
            <Link href={to.fleet({ ...query, q: "", only: "" })}>Show all hosts</Link>
          </Empty>
        </div>
      )}
    </>
  );
}

function describeConditions({ conditions }: Totals) {
  const byCount = [...conditions].sort(([, a], [, b]) => b - a);
  return byCount.map(([it, hosts]) => (
    <span key={it}>
      {count(hosts)} {conditionNames[it].toLowerCase()}
    </span>
  ));
}

function NoHosts({ domain }: Readonly<{ domain: SchedulingDomain }>) {
  return (
    <div className="card">
      <Empty icon="fleet" title="No hosts yet">
        {domain === "nova" ? (
          <>
            Start the server with <code>--cloud</code>, run <code>berth agent</code> on each
            hypervisor, or add some with <code>berth apply -f examples/fleet.yaml</code>.
          </>
        ) : (
          "They show up here once Berth has a report of them."
        )}
      </Empty>
    </div>
  );
}

function LatestDecisions() {
  const items = useDecisions({ limit: 5 }).data?.items ?? [];
  if (items.length === 0) return null;
  return (
    <Card title="Latest decisions" actions={<Link href={to.decisions()}>All decisions</Link>}>
      <DecisionTable label="Latest decisions" rows={items} />
    </Card>
  );
}
