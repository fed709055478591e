import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Seat } from "../../core/domains/vms/slots.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { nothing } from "../../core/ledger/amounts.ts";
import type { Move } from "../../core/ledger/holds.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { findCondition } from "../../core/resources/fields.ts";
import { isObserved, isSettled, type Reservation } from "../../core/resources/reservation.ts";
import { Turns } from "../../core/turns.ts";
import type { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { chargeAlone, type Search, searchHost } from "./host-search.ts";
import { lodgingOf } from "./lodging.ts";
import { isUsed, type Lodging, nextStep, standingOn } from "./next-step.ts";
import type { Occupancy } from "./occupancy.ts";
import type { Outcome } from "./status.ts";
import { retryMs, retrySoonMs, type WaitingRoom } from "./waiting-room.ts";
import type { ReservationWriter } from "./writer.ts";

type Parts = Readonly<{
  scheduler: Scheduler<VmTerms>;
  book: ReservationBook;
  pipeline: string;
  writer: ReservationWriter;
  loop: ReconcileLoop;
  occupancy: Occupancy;
  waiting: WaitingRoom;
}>;

/** Takes a slot to a new host, or says why there is none and lets it wait. */
export class SlotPlacer {
  readonly #parts: Parts;
  readonly #turns = new Turns(1);
  /** When each refusal was last put into words. Its figures change with every VM. */
  readonly #toldAt = new Map<string, number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** It no longer looks for a host. */
  forget(name: string): void {
    this.#parts.waiting.leave(name);
    this.#toldAt.delete(name);
  }

  async place(reservation: Reservation): Promise<void> {
    const { scheduler } = this.#parts;
    // One at a time, so that requests get in between any two decisions.
    const found = await this.#turns.take(() =>
      yieldToOthers().then(() => this.#decide(reservation)),
    );
    if (!found) return;
    const { search, lodging } = found;
    if (!search.seat) return this.#wait(reservation, search, lodging);
    await this.#settle(reservation, search.seat, () => scheduler.record(search.rehearsal));
  }

  /**
   * A drain holds its next host already. It goes there once the VMs that use it have left. If the
   * drain is cancelled meanwhile, it goes only if they have all gone there.
   */
  async follow(reservation: Reservation, lodging: Lodging | undefined, planned: Move) {
    const { book, loop, occupancy, scheduler, writer } = this.#parts;
    const { name } = reservation.metadata;
    const isOnSource = lodging?.host === planned.source;
    if (lodging && isOnSource) {
      const standing = standingOn(reservation, { ...lodging, trouble: undefined });
      const isNeeded = isUsed(standing);
      if (isEnRoute(scheduler.ledger, planned) || (isNeeded && !planned.isCancelled)) {
        return writer.report(reservation, standing);
      }
      const vacant = occupancy.vacantIn(name, planned.host);
      const isAwaited = vacant && isUsed(standingOn(reservation, { host: planned.host, vacant }));
      const { berth, committedResourceReservation: terms } = reservation.spec;
      // It counts whatever its owner runs on the source, even a VM that is about to be gone.
      const mayEmpty =
        berth?.countsRunning && occupancy.hasTraveller(lodging.host, terms?.projectID);
      if (isNeeded && isAwaited && mayEmpty) {
        loop.markAfter(name, retrySoonMs);
        return writer.report(reservation, standing);
      }
      if (planned.isCancelled && (isNeeded || !isAwaited)) return this.abandon(name);
    }
    const host = !lodging || isOnSource ? planned.host : lodging.host;
    const seat = { host, charge: chargeAlone(scheduler.ledger, reservation, host) };
    book.seat(name, seat);
    await this.#settle(reservation, seat, () =>
      scheduler.amend(({ ledger }) => ledger.endMove(name)),
    );
  }

  /** Ends a planned move that it will not make. */
  async abandon(name: string): Promise<void> {
    const { scheduler } = this.#parts;
    if (scheduler.ledger.moves.get(name)?.subject !== "slot") return;
    await scheduler.amend(({ ledger }) => ledger.endMove(name));
  }

  async #settle(reservation: Reservation, { host, charge }: Seat, commit: () => Promise<unknown>) {
    const { book, occupancy, writer } = this.#parts;
    const { name } = reservation.metadata;
    this.forget(name);
    try {
      const moved = await writer.move(reservation, host);
      // A commit proves that no successor has begun, so any will find the host in the store.
      // Only then may the status promise it.
      await commit();
      const vacant = occupancy.vacantIn(name, host) ?? nothing;
      await writer.report(moved, {
        ...standingOn(moved, { host, vacant }),
        charge,
      });
    } finally {
      book.seat(name, undefined);
    }
  }

  /** Decides and holds in one step. Nothing if things have changed while it waited for its turn. */
  #decide(reservation: Reservation) {
    const { book, loop, occupancy, pipeline, scheduler, waiting } = this.#parts;
    const { name, resourceVersion } = reservation.metadata;
    const lodging = lodgingOf(reservation, book, scheduler.ledger, occupancy);
    const isCurrent = book.all.get(name)?.metadata.resourceVersion === resourceVersion;
    if (
      scheduler.problem ||
      !isCurrent ||
      scheduler.ledger.moves.has(name) ||
      nextStep(reservation, lodging, scheduler.ledger.now).kind !== "place"
    ) {
      return loop.mark(name);
    }
    const began = performance.now();
    const favoured = lodging && !lodging.trouble ? [lodging.host] : [];
    const chosen = reservation.spec.berth?.pipeline || pipeline;
    const search = searchHost(scheduler, reservation, chosen, favoured);
    if (search.seat) book.seat(name, search.seat);
    else waiting.enter(name, performance.now() - began);
    return { search, lodging };
  }

  /** One that was Ready keeps its host, so that whatever comes free there is its owner's first. */
  async #wait(
    reservation: Reservation,
    search: Search & { seat?: undefined },
    lodging: Lodging | undefined,
  ) {
    const { loop, scheduler, writer } = this.#parts;
    const { metadata, spec, status } = reservation;
    const { name } = metadata;
    const { reason, message, rehearsal } = search;
    const former = isSettled(reservation) ? status?.host : undefined;
    loop.markAfter(name, rehearsal ? retryMs : retrySoonMs);
    if (former && former !== lodging?.host) return void (await writer.move(reservation, former));
    const trouble = former ? lodging?.trouble : undefined;
    const outcome: Outcome =
      lodging && trouble
        ? { ...standingOn(reservation, lodging), message: `${trouble.message}, and ${message}` }
        : { reason, message, unplaced: spec.resources };
    const told = isObserved(reservation) ? findCondition(status, "Ready") : undefined;
    const isFresh = performance.now() < (this.#toldAt.get(name) ?? -Infinity) + retryMs;
    if (told?.reason === outcome.reason && isFresh) {
      return writer.report(reservation, { ...outcome, message: told.message ?? "" });
    }
    const current = trouble ? reservation : await writer.move(reservation, undefined);
    if (rehearsal && told?.reason !== outcome.reason) await scheduler.record(rehearsal);
    this.#toldAt.set(name, performance.now());
    await writer.report(current, outcome);
  }
}

/** Whether a VM is bound for the slot on its target, and may yet stay on its source. */
function isEnRoute(ledger: Ledger<unknown>, { workloadId: slot, source, host }: Move): boolean {
  const isOn = (name: string, vm: string) => ledger.reportOf(name)?.workloads.has(vm);
  return ledger.promisesOn(host).holds.some(({ kind, slots, workloadId: vm }) => {
    // A migration that was rolled back may have left its tenancy on the target.
    const isBound = slots.includes(slot) && (kind !== "tenancy" || isOn(host, vm));
    return isBound && isOn(source, vm);
  });
}
