import { whyUnsupported } from "../../core/domains/vms/reserved-vm.ts";
import { type Amounts, minus, nothing, within } from "../../core/ledger/amounts.ts";
import { asRequested } from "../../core/ledger/slot-draws.ts";
import type { Standing } from "../../core/ledger/zone-book.ts";
import {
  chargeOf,
  isObserved,
  isSettled,
  type Reservation,
  termOf,
} from "../../core/resources/reservation.ts";
import { active, type Outcome, summaryOf } from "./status.ts";
import type { Trouble } from "./trouble.ts";

/** The host that a slot holds, with what it holds there and why it cannot stay. */
export type Lodging = Readonly<{
  host: string;
  vacant: Amounts;
  trouble?: Trouble | undefined;
  hasNoFigures?: boolean;
}>;

export type Step =
  | Readonly<{ kind: "report"; outcome: Outcome }>
  /** It can never be placed, so it gives up any host that it names. */
  | Readonly<{ kind: "fail"; outcome: Outcome }>
  | Readonly<{ kind: "place" }>;

export const waitingForHost = "WaitingForHost";

/** A host that is applied together with its reservation may come second. */
const newHostMs = 30_000;

const report = (outcome: Outcome): Step => ({ kind: "report", outcome });

/** Outside its times a reservation holds nothing, whatever host it names. */
export function outsideTerm(reservation: Reservation, now: number): Outcome | undefined {
  const { startsAt, endsAt } = termOf(reservation);
  const { startTime, endTime } = reservation.spec;
  if (endsAt <= now) return { reason: "Expired", message: `it ended at ${endTime}` };
  return now < startsAt
    ? { reason: "NotStarted", message: `it starts at ${startTime}` }
    : undefined;
}

export function nextStep(
  reservation: Reservation,
  lodging: Lodging | undefined,
  now: number,
): Step {
  const { spec, status } = reservation;
  const size = spec.resources ?? nothing;
  const fail = (reason: string, message: string): Step => ({
    kind: "fail",
    outcome: { reason, message, unplaced: size },
  });
  if (!Object.values(size).some(Boolean)) {
    const flavor = spec.committedResourceReservation?.resourceName;
    const message = flavor
      ? `the size of the flavor ${flavor} is unknown: Nova lacks it, or the server has no --cloud; give cpu and memory`
      : "it has no size: give cpu and memory, or a flavor";
    return fail("MissingResources", message);
  }
  const unsupported = whyUnsupported(spec.berth?.extraSpecs ?? {});
  if (unsupported) return fail("UnsupportedHypervisorType", unsupported);
  const isNew = now < Date.parse(reservation.metadata.creationTimestamp ?? "") + newHostMs;
  if (lodging?.hasNoFigures && isNew && !(isObserved(reservation) && isSettled(reservation))) {
    const message = `${lodging.host} has yet to report`;
    return report({ reason: waitingForHost, message, unplaced: size });
  }
  if (!lodging || lodging.trouble) return { kind: "place" };
  const outcome = standingOn(reservation, lodging);
  // A host that someone else has named must pass the pipeline, unless the owner is there already.
  const isProven = (isSettled(reservation) && status?.host === lodging.host) || isUsed(outcome);
  return isProven ? report(outcome) : { kind: "place" };
}

export const isUsed = ({ used = nothing }: Outcome) => Object.values(used).some(Boolean);

export function standingOn(reservation: Reservation, { host, vacant, trouble }: Lodging): Outcome {
  const size = reservation.spec.resources ?? nothing;
  const rest = within(size, asRequested(vacant));
  const charge = reservation.status?.host === host ? chargeOf(reservation) : undefined;
  const shared = { host, charge, used: minus(size, rest) };
  if (trouble) return { ...shared, ...trouble, unplaced: rest };
  return { ...shared, reason: active, message: "", held: rest };
}

export function standingInZone({ spec }: Reservation, standing: Standing): Outcome {
  const short = Object.entries(standing.unplaced).filter(([, amount]) => amount > 0);
  if (short.length === 0) return { ...standing, reason: active, message: "" };
  const message = `zone ${spec.availabilityZone} is short of ${summaryOf(Object.fromEntries(short))}`;
  return { ...standing, reason: "ZoneShort", message };
}

/** Cortex gives a VM so long to show up in the slot that it has booked it into. */
const arrivalMs = 900_000;

/** The VMs that Cortex has booked into a slot, and that have left its host or never came. */
export function absentees(
  { spec, status }: Reservation,
  running: ReadonlyMap<string, unknown>,
  now: number,
) {
  const listed = status?.committedResourceReservation?.allocations ?? [];
  const confirmed = Array.isArray(listed) ? listed : Object.keys(listed);
  const booked = Object.entries(spec.committedResourceReservation?.allocations ?? {});
  return booked.flatMap(([id, { creationTimestamp = "" }]) => {
    const isDue = confirmed.includes(id) || Date.parse(creationTimestamp) + arrivalMs < now;
    return isDue && !running.has(id) ? [id] : [];
  });
}
