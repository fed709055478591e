import { useEffect, useRef } from "react";
import type { HostSummary } from "../../api/types.ts";
import { countOf, resourcesIn, sentence } from "../../ui/format.ts";
import { describeUse, Meter } from "../../ui/meter.tsx";
import { ConditionBadge, conditionNames } from "./condition-badge.tsx";
import type { Grid } from "./grid.ts";
import { conditionOf } from "./survey.ts";

type Props = Readonly<{
  id: string;
  host: HostSummary;
  at: number;
  of: number;
  isByKey: boolean;
  grid: Grid;
  resource: string;
}>;

const tipWidth = 280;

/** The ring around one tile, and the card that describes its host. */
export function Cursor({ id, host, at, of, isByKey, grid, resource }: Props) {
  const ring = useRef<HTMLDivElement>(null);
  const { columns, pitch, side } = grid;
  const [left, top] = [(at % columns) * pitch, Math.floor(at / columns) * pitch];
  useEffect(() => {
    if (isByKey && at >= 0) ring.current?.scrollIntoView({ block: "nearest" });
  }, [at, isByKey]);
  const shown = new Set([...resourcesIn(host.capacity).slice(0, 2), resource]);
  const tipLeft = Math.max(0, Math.min(left + (side - tipWidth) / 2, columns * pitch - tipWidth));
  return (
    <>
      <div
        ref={ring}
        id={id}
        className="ring"
        style={{ left, top, width: side, height: side }}
        role="option"
        tabIndex={-1}
        aria-selected="true"
        aria-posinset={at + 1}
        aria-setsize={of}
        aria-label={`${host.name}: ${conditionNames[conditionOf(host)]}, ${describeUse(host, resource)}`}
      />
      <div
        className="card tip"
        style={{ left: tipLeft, top: top + side + 10, width: tipWidth }}
        aria-hidden="true"
      >
        <div className="spread">
          <strong>{host.name}</strong>
          <ConditionBadge host={host} />
        </div>
        <span className="muted">
          {countOf(host.workloadCount, "workload")}. {host.closed && sentence(host.closed)}
        </span>
        {[...shown].map(
          (it) => it in host.capacity && <Meter key={it} room={host} resource={it} />,
        )}
      </div>
    </>
  );
}
