import { isForVms } from "../../core/domains/vms/slots.ts";
import { nothing } from "../../core/ledger/amounts.ts";
import { hostNamed } from "../../core/ledger/fleet.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import type { Reservation } from "../../core/resources/reservation.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import type { Lodging } from "./next-step.ts";
import type { Occupancy } from "./occupancy.ts";
import { troubleOf } from "./trouble.ts";

/** Failover and in-flight reservations are honoured, and left to whoever made them. */
export const isOurs = (it: Reservation) =>
  it.spec.type === "CommittedResourceReservation" && isForVms(it) && !it.metadata.deletionTimestamp;

/** How a slot fares on the host that it holds. Nothing if it holds none. */
export function lodgingOf(
  reservation: Reservation,
  book: ReservationBook,
  ledger: Ledger<unknown>,
  occupancy: Occupancy,
): Lodging | undefined {
  const host = book.hostOf(reservation);
  if (host === undefined) return undefined;
  const vacantIn = ({ metadata, spec }: Reservation) =>
    occupancy.vacantIn(metadata.name, host) ?? spec.resources ?? nothing;
  const lodgers = () =>
    ledger
      .promisesOn(host)
      .slots.flatMap(({ id }) => book.all.get(id) ?? [])
      .filter(isOurs)
      .map((it) => ({
        reservation: it,
        vacant: vacantIn(it),
        isLeaving: book.hostOf(it) !== host,
      }));
  const vacant = vacantIn(reservation);
  const record = hostNamed(ledger.view(), host);
  const trouble = troubleOf({ reservation, vacant }, host, record, lodgers);
  return { host, vacant, trouble, hasNoFigures: (record?.state ?? "unknown") === "unknown" };
}
