import {
  type KeyboardEvent,
  type MouseEvent,
  useCallback,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { navigate } from "wouter/use-browser-location";
import type { HostSummary, SchedulingDomain } from "../../api/types.ts";
import { to } from "../../shell/address.ts";
import { Cursor } from "./cursor.tsx";
import { gridFor, indexAfter, indexAt } from "./grid.ts";
import { tileOf } from "./tile.ts";
import { Tiles } from "./tiles.tsx";

type Props = Readonly<{
  label: string;
  hosts: readonly HostSummary[];
  domain: SchedulingDomain;
  resource: string;
  /** The size of the largest zone, so that all have tiles of one size. */
  scaleFor: number;
}>;

/** A browser limits the size of a canvas, so a large zone takes several. */
const rowsPerCanvas = 40;

function useWidth() {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(ref.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (ref.current) observer.observe(ref.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, width] as const;
}

/** One zone's hosts. It is a list box whose only element is the host that is pointed at. */
export function HostMap({ label, hosts, domain, resource, scaleFor }: Props) {
  const [ref, width] = useWidth();
  const [cursor, setCursor] = useState<Readonly<{ at: number; isByKey: boolean }>>();
  const id = useId();
  const grid = useMemo(() => gridFor(width, scaleFor), [width, scaleFor]);
  const asTile = useCallback((host: HostSummary) => tileOf(host, resource), [resource]);
  const canvases = useMemo(() => {
    const length = rowsPerCanvas * grid.columns;
    const starts = Array.from({ length: Math.ceil(hosts.length / length) }, (_, at) => at * length);
    return starts.map((start) => (
      <div
        key={start}
        className="band"
        style={{ top: Math.round((start / grid.columns) * grid.pitch) }}
      >
        <Tiles items={hosts.slice(start, start + length)} grid={grid} tileOf={asTile} />
      </div>
    ));
  }, [hosts, grid, asTile]);
  const current = cursor && hosts[cursor.at];

  function pointedAt({ currentTarget, clientX, clientY }: MouseEvent): number {
    const { left, top } = currentTarget.getBoundingClientRect();
    return indexAt(grid, clientX - left, clientY - top);
  }

  function open(host: HostSummary | undefined, inNewTab = false) {
    if (host && inNewTab) window.open(to.host(host.name, domain));
    else if (host) navigate(to.host(host.name, domain));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.altKey || event.metaKey) return;
    if (event.key === "Enter") return open(current);
    if (event.key === "Escape") return setCursor(undefined);
    const at = indexAfter(event.key, cursor?.at ?? 0, grid, hosts.length);
    if (at === undefined) return;
    event.preventDefault();
    setCursor({ at, isByKey: true });
  }

  return (
    <div
      ref={ref}
      className="map"
      style={{ height: (Math.ceil(hosts.length / grid.columns) - 1) * grid.pitch + grid.side }}
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={current && `${id}-${cursor.at}`}
      onFocus={() => setCursor(cursor ?? { at: 0, isByKey: false })}
      onBlur={() => setCursor(undefined)}
      onMouseMove={(event) => {
        const at = pointedAt(event);
        if (at !== cursor?.at) setCursor({ at, isByKey: false });
      }}
      onMouseLeave={() => cursor?.isByKey || setCursor(undefined)}
      onClick={(event) => open(hosts[pointedAt(event)], event.ctrlKey || event.metaKey)}
      onKeyDown={onKeyDown}
    >
      <div aria-hidden="true">{width > 0 && canvases}</div>
      {current && (
        <Cursor
          id={`${id}-${cursor.at}`}
          host={current}
          of={hosts.length}
          {...{ ...cursor, grid, resource }}
        />
      )}
    </div>
  );
}
