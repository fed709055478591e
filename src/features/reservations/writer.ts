import { type Part, refOf, type Store } from "../../adapters/store/store.ts";
import type { JsonObject } from "../../core/json.ts";
import { parse } from "../../core/problems.ts";
import { asQuantities } from "../../core/resources/fields.ts";
import { type Reservation, reservationKind } from "../../core/resources/reservation.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import type { Flavor } from "./flavors.ts";
import { type Outcome, statusPatch } from "./status.ts";

/**
 * The reconciler's writes. Each is made only if it changes something, is guarded by the version
 * that it was decided on, and resolves once the ledger has it.
 */
export class ReservationWriter {
  readonly #store: Store;
  readonly #book: ReservationBook;
  readonly #signal: AbortSignal;

  constructor(store: Store, book: ReservationBook, signal: AbortSignal) {
    this.#store = store;
    this.#book = book;
    this.#signal = signal;
  }

  async report(reservation: Reservation, outcome: Outcome): Promise<void> {
    const status = statusPatch(reservation, outcome, Date.now());
    if (status) await this.#write(reservation, { status }, "status");
  }

  /** The VMs that were booked into it stay behind. */
  async move(reservation: Reservation, host: string | undefined): Promise<Reservation> {
    const { targetHost, committedResourceReservation: terms } = reservation.spec;
    if ((targetHost || undefined) === host) return reservation;
    const emptied = terms?.allocations && { committedResourceReservation: { allocations: null } };
    return this.#write(reservation, { spec: { targetHost: host ?? null, ...emptied } });
  }

  async unbook(reservation: Reservation, vms: readonly string[]): Promise<Reservation> {
    if (vms.length === 0) return reservation;
    const allocations = Object.fromEntries(vms.map((id) => [id, null]));
    return this.#write(reservation, { spec: { committedResourceReservation: { allocations } } });
  }

  /** Fills in what it leaves to its flavor. */
  async complete(reservation: Reservation, { size, extraSpecs }: Flavor): Promise<Reservation> {
    const berth = { extraSpecs, ...reservation.spec.berth };
    const resources = asQuantities(reservation.spec.resources ?? size);
    const written = await this.#write(reservation, { spec: { berth, resources } });
    // Cortex's CRD drops the field.
    return { ...written, spec: { ...written.spec, berth } };
  }

  async #write(reservation: Reservation, patch: JsonObject, part: Part = "main") {
    this.#signal.throwIfAborted();
    const metadata = { resourceVersion: reservation.metadata.resourceVersion };
    const ref = refOf(reservationKind, reservation);
    const written = await this.#store.patch(ref, { ...patch, metadata }, part);
    await this.#book.written(written, this.#signal);
    return parse(reservationKind.schema, written);
  }
}
