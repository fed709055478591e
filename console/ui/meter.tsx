import type { Amounts } from "../api/types.ts";
import { amount, percent, resourceName } from "./format.ts";

export type Room = Readonly<Record<"capacity" | "used" | "held" | "free", Amounts>>;

/** Each has a fill of its own: solid, hatched, empty, or crossed. */
export type Fill = "used" | "held" | "free" | "short";

type BarProps = Readonly<{
  parts: readonly (readonly [Fill, number])[];
  total: number;
  /** Without one, the figures stand beside it. */
  label?: string;
}>;

export function Bar({ parts, total, label }: BarProps) {
  return (
    <span className="bar-track" role="img" aria-label={label} aria-hidden={!label}>
      {parts
        .filter(([, value]) => value > 0)
        .map(([fill, value]) => (
          <span
            key={fill}
            className={`fill ${fill}`}
            style={{ width: `${(100 * value) / total}%` }}
          />
        ))}
    </span>
  );
}

export function Key({ fill, children }: Readonly<{ fill: Fill; children: string }>) {
  return (
    <span className="key">
      <span className={`fill ${fill}`} />
      {children}
    </span>
  );
}

type Props = Readonly<{ room: Room; resource: string }>;

export function sharesOf({ capacity, used, held, free }: Room, resource: string) {
  return {
    capacity: capacity[resource] ?? 0,
    used: used[resource] ?? 0,
    held: held[resource] ?? 0,
    free: free[resource] ?? 0,
  };
}

export function describeUse(room: Room, resource: string): string {
  const { capacity, used, held } = sharesOf(room, resource);
  const rest = held > 0 ? `, ${percent(held, capacity)} held` : "";
  return `${resourceName(resource)} ${percent(used, capacity)} used${rest}`;
}

export function RoomBar({ room, resource }: Props) {
  const { capacity, used, held } = sharesOf(room, resource);
  const parts = [
    ["used", used],
    ["held", held],
  ] as const;
  return (
    <Bar
      parts={parts}
      total={Math.max(capacity, used + held)}
      label={describeUse(room, resource)}
    />
  );
}

export function RoomKeys({ room, resource }: Props) {
  const { used, held, free } = sharesOf(room, resource);
  return (
    <span className="keys">
      <Key fill="used">{`${amount(resource, used)} used`}</Key>
      {held > 0 && <Key fill="held">{`${amount(resource, held)} held`}</Key>}
      <Key fill={free < 0 ? "short" : "free"}>
        {`${amount(resource, Math.abs(free))} ${free < 0 ? "over" : "free"}`}
      </Key>
    </span>
  );
}

export function Meter({ room, resource }: Props) {
  return (
    <div className="meter">
      <span className="spread">
        <span>{resourceName(resource)}</span>
        <span className="muted">{amount(resource, room.capacity[resource])}</span>
      </span>
      <RoomBar room={room} resource={resource} />
      <RoomKeys room={room} resource={resource} />
    </div>
  );
}
