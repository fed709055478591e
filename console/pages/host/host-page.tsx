import { Link } from "wouter";
import { usePolled } from "../../api/queries.ts";
import type { HostAnswer, SchedulingDomain } from "../../api/types.ts";
import { to, useLastSegment, useQueryOfPage } from "../../shell/address.ts";
import { Tags } from "../../ui/badge.tsx";
import { countOf, domainFrom, resourcesIn, sentence, size } from "../../ui/format.ts";
import { Meter } from "../../ui/meter.tsx";
import { Card, Facts, Page } from "../../ui/page.tsx";
import { RoomStat } from "../../ui/room-stat.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { ConditionBadge } from "../fleet/condition-badge.tsx";
import { Holds, Workloads } from "./occupants.tsx";

export function HostPage() {
  const name = useLastSegment();
  const domain = domainFrom(useQueryOfPage().domain);
  const query = usePolled<HostAnswer>(`/v1/hosts/${encodeURIComponent(name)}`, { domain }, 2000);
  const host = query.data;
  const isDrainable = host?.resource && (domain === "nova" || domain === "pods");
  return (
    <Page
      title={name}
      parent={["Fleet", to.fleet(domain === "nova" ? {} : { domain })]}
      badge={host && <ConditionBadge host={host} />}
      lead={
        host && [host.zone, countOf(host.workloadCount, "workload")].filter(Boolean).join(" · ")
      }
      actions={
        <>
          <Link className="button" href={to.decisions({ host: name })}>
            Its decisions
          </Link>
          {isDrainable && (
            <Link className="button" href={to.drain(host.resource?.name)}>
              Preview a drain
            </Link>
          )}
        </>
      }
    >
      <Loaded query={query}>{(host) => <Host host={host} domain={domain} />}</Loaded>
    </Page>
  );
}

function Host({ host, domain }: Readonly<{ host: HostAnswer; domain: SchedulingDomain }>) {
  const { closed, state, cells, traits, labels, resource, conditions = [] } = host;
  const labelTexts = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return (
    <>
      {closed && <Notice tone="closed">{sentence(`it takes no new workloads: ${closed}`)}</Notice>}
      {state === "stale" && (
        <Notice tone="warn">These figures are its last, and no longer current.</Notice>
      )}
      {state === "unknown" && <Notice tone="warn">It has not reported its capacity.</Notice>}
      <div className="stats">
        {resourcesIn(host.capacity).map((it) => (
          <RoomStat key={it} room={host} resource={it} />
        ))}
      </div>
      <div className="split">
        <div className="stack wide">
          {cells.length > 0 && (
            <Card
              title="NUMA cells"
              lead="A workload that is bound to a cell needs its room there."
            >
              <div className="cells">
                {cells.map((cell) => (
                  <div key={cell.id} className="inset stack">
                    <h3>Cell {cell.id}</h3>
                    {resourcesIn(cell.capacity).map((it) => (
                      <Meter key={it} room={cell} resource={it} />
                    ))}
                  </div>
                ))}
              </div>
            </Card>
          )}
          <Holds host={host} domain={domain} />
          <Workloads host={host} />
        </div>
        <div className="stack wide">
          <Card title="About">
            <Facts
              of={{
                Resource: resource && `${resource.kind} ${resource.name}`,
                "Before overcommit": size(host.physical),
                Traits: traits.length > 0 && <Tags items={traits} />,
                Labels: labelTexts.length > 0 && <Tags items={labelTexts} />,
              }}
            />
          </Card>
          <Card title="Conditions">
            {conditions.length === 0 && <p className="muted">It reports none.</p>}
            {conditions.map(({ type, status, reason, message }) => (
              <div key={type}>
                <div className="spread">
                  <strong>{type}</strong>
                  <span className="tag">{status}</span>
                </div>
                <p className="muted">{[reason, message].filter(Boolean).join(": ")}</p>
              </div>
            ))}
          </Card>
        </div>
      </div>
    </>
  );
}
