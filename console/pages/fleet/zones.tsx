import { useMemo } from "react";
import type { HostSummary, SchedulingDomain } from "../../api/types.ts";
import { countOf } from "../../ui/format.ts";
import { RoomBar, RoomKeys } from "../../ui/meter.tsx";
import { Card } from "../../ui/page.tsx";
import { HostMap } from "./host-map.tsx";
import { Legend } from "./legend.tsx";
import { totalOf, zonesOf } from "./survey.ts";

export type ViewProps = Readonly<{
  hosts: readonly HostSummary[];
  domain: SchedulingDomain;
  resource: string;
}>;

export function Zones({ hosts, domain, resource }: ViewProps) {
  const zones = useMemo(
    () => zonesOf(hosts).map(([name, members]) => ({ name, members, total: totalOf(members) })),
    [hosts],
  );
  const scaleFor = zones.reduce((most, { members }) => Math.max(most, members.length), 0);
  return (
    <div>
      <div className="zones">
        {zones.map(({ name, members, total }) => (
          <Card
            key={name}
            title={name || "No zone"}
            actions={<span className="muted">{countOf(members.length, "host")}</span>}
          >
            <HostMap
              label={`Hosts in ${name || "no zone"}`}
              hosts={members}
              {...{ domain, resource, scaleFor }}
            />
            {resource in total.capacity && (
              <div className="meter">
                <RoomBar room={total} resource={resource} />
                <RoomKeys room={total} resource={resource} />
              </div>
            )}
          </Card>
        ))}
      </div>
      <Legend />
    </div>
  );
}
