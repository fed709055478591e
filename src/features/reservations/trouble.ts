import {
  type Amounts,
  amountOf,
  formatAmounts,
  minus,
  nothing,
} from "../../core/ledger/amounts.ts";
import { deficitOf, type Host } from "../../core/ledger/host.ts";
import {
  type displacements,
  isObserved,
  isSettled,
  type Reservation,
} from "../../core/resources/reservation.ts";
import { compareText } from "../../core/text.ts";
import { isSpent } from "./occupancy.ts";

export type Trouble = Readonly<{ reason: (typeof displacements)[number]; message: string }>;

/** A slot on a host, with what it holds there. */
export type Lodger = Readonly<{ reservation: Reservation; vacant: Amounts; isLeaving: boolean }>;

/**
 * Why a slot cannot stay where it is. One that VMs have filled holds nothing, and stays for as
 * long as they do. A stale host's figures are no ground for a move.
 */
export function troubleOf(
  { reservation, vacant }: Pick<Lodger, "reservation" | "vacant">,
  name: string,
  host: Host | undefined,
  lodgers: () => readonly Lodger[],
): Trouble | undefined {
  const { availabilityZone: zone, resources = {} } = reservation.spec;
  if (!host) return { reason: "HostLost", message: `there is no host ${name}` };
  if (zone && host.zone && host.zone !== zone) {
    return { reason: "HostLost", message: `${name} is not in zone ${zone}` };
  }
  if (isSpent(resources, vacant)) return undefined;
  if (host.closed) return { reason: "HostClosed", message: `${name} is closed: ${host.closed}` };
  const deficit = host.state === "live" ? deficitOf(host) : nothing;
  if (!isAny(deficit) || !givingWay(deficit, lodgers()).includes(reservation)) return undefined;
  return { reason: "HostOverfull", message: `${name} is short of ${formatAmounts(deficit)}` };
}

const isAny = (amounts: Amounts) => Object.values(amounts).some((amount) => amount > 0);

/** As few as make up for the deficit: the last to have come or changed, then the smallest. */
function givingWay(deficit: Amounts, lodgers: readonly Lodger[]): Reservation[] {
  const rankOf = ({ reservation, vacant, isLeaving }: Lodger) => [
    Number(!isLeaving),
    Number(isSettled(reservation)),
    Number(isObserved(reservation) && reservation.status?.host === reservation.spec.targetHost),
    amountOf(vacant, "memory"),
  ];
  const ordered = lodgers.toSorted((a, b) => {
    const [left, right] = [rankOf(a), rankOf(b)];
    const difference = left.map((it, at) => it - (right[at] ?? 0)).find(Boolean);
    return difference ?? compareText(b.reservation.metadata.name, a.reservation.metadata.name);
  });
  let short = deficit;
  return ordered.flatMap(({ reservation, vacant, isLeaving }) => {
    const helps = Object.entries(short).some(([it, amount]) => amount > 0 && vacant[it]);
    if (!helps || (!isLeaving && isSpent(reservation.spec.resources ?? {}, vacant))) return [];
    short = minus(short, vacant);
    return [reservation];
  });
}
