import type { Store } from "../../adapters/store/store.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { messageOf } from "../../core/problems.ts";
import { isSettled, type Reservation, termOf } from "../../core/resources/reservation.ts";
import type { Log } from "../../runtime/log.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { repeat } from "../../runtime/timing.ts";
import type { Flavors } from "./flavors.ts";
import { chargeAlone } from "./host-search.ts";
import { isOurs, lodgingOf } from "./lodging.ts";
import { Lookout } from "./lookout.ts";
import { absentees, nextStep, outsideTerm, standingInZone, waitingForHost } from "./next-step.ts";
import { Occupancy } from "./occupancy.ts";
import { SlotPlacer } from "./placer.ts";
import { retryMs, retrySoonMs, WaitingRoom } from "./waiting-room.ts";
import { ReservationWriter } from "./writer.ts";

type Parts = Readonly<{
  store: Store;
  scheduler: Scheduler<VmTerms>;
  book: ReservationBook;
  pipeline: string;
  /** Without a cloud, a reservation has to describe its flavor itself. */
  flavors: (() => Promise<Flavors>) | undefined;
  log: Log;
}>;

const lookMs = 250;

/** Takes each reservation through its next step and keeps its status true, for one term of office. */
export class ReservationReconciler {
  readonly #parts: Parts;
  readonly #signal: AbortSignal;
  readonly #writer: ReservationWriter;
  readonly #loop: ReconcileLoop;
  readonly #waiting = new WaitingRoom();
  readonly #occupancy: Occupancy;
  readonly #lookout: Lookout;
  readonly #placer: SlotPlacer;

  constructor(parts: Parts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
    this.#writer = new ReservationWriter(parts.store, parts.book, signal);
    this.#loop = new ReconcileLoop("reservations", (it) => this.#reconcile(it), parts.log, 16);
    this.#occupancy = new Occupancy(parts.scheduler.ledger, signal);
    this.#lookout = new Lookout(parts.scheduler.ledger, this.#occupancy, this.#waiting);
    this.#placer = new SlotPlacer({
      ...parts,
      writer: this.#writer,
      loop: this.#loop,
      occupancy: this.#occupancy,
      waiting: this.#waiting,
    });
  }

  async run(): Promise<void> {
    const { book, scheduler } = this.#parts;
    const notice = (name: string, before: Reservation | undefined) => {
      if (before?.spec.berth?.scope === "zone") this.#waiting.hope();
      this.#lookout.doubt(name);
      this.#loop.mark(name);
      for (const it of this.#lookout.rivalsOn(before && book.hostOf(before))) this.#loop.mark(it);
    };
    for (const name of book.all.keys()) this.#loop.mark(name);
    // Its reservation may have been deleted while nobody led.
    for (const [name, { subject }] of scheduler.ledger.moves) {
      if (subject === "slot") this.#loop.mark(name);
    }
    book.on("changed", notice);
    await Promise.all([
      this.#loop.run(this.#signal),
      repeat(lookMs, this.#signal, () => this.#lookout.look((name) => this.#loop.mark(name))),
    ]);
    book.off("changed", notice);
  }

  async #reconcile(name: string): Promise<void> {
    const { book, scheduler } = this.#parts;
    const stored = book.all.get(name);
    if (!stored || !isOurs(stored)) {
      this.#placer.forget(name);
      // The move of one that is not ours holds its room elsewhere until the maintenance ends.
      const isVoid = !stored || scheduler.ledger.moves.get(name)?.isCancelled;
      return isVoid ? this.#placer.abandon(name) : undefined;
    }
    if (scheduler.problem) return this.#loop.markAfter(name, 1000);
    const { now } = scheduler.ledger;
    const next = Object.values(termOf(stored)).find((time) => time > now && Number.isFinite(time));
    if (next) this.#loop.markAfter(name, next - now + lookMs);
    const idle = outsideTerm(stored, now);
    if (idle) {
      this.#placer.forget(name);
      await this.#placer.abandon(name);
      if (stored.spec.berth?.scope === "zone") this.#waiting.hope();
      return this.#writer.report(stored, idle);
    }
    if (stored.spec.berth?.scope === "zone") {
      const standing = this.#lookout.standingOf(name);
      return standing && this.#writer.report(stored, standingInZone(stored, standing));
    }

    const reservation = await this.#withFlavor(stored);
    if (!reservation) return;
    const lodging = lodgingOf(reservation, book, scheduler.ledger, this.#occupancy);
    const planned = scheduler.ledger.moves.get(name);
    if (planned) return this.#placer.follow(reservation, lodging, planned);
    const step = nextStep(reservation, lodging, now);
    if (step.kind === "place") return this.#placer.place(reservation);
    this.#placer.forget(name);
    if (step.kind === "fail")
      return this.#writer.report(await this.#writer.move(reservation, undefined), step.outcome);
    if (step.outcome.reason === waitingForHost) this.#loop.markAfter(name, retrySoonMs);
    const { host = "", charge = chargeAlone(scheduler.ledger, reservation, host) } = step.outcome;
    const hostReport = scheduler.ledger.reportOf(host);
    const gone =
      hostReport?.state === "live" ? absentees(reservation, hostReport.workloads, now) : [];
    await this.#writer.report(await this.#writer.unbook(reservation, gone), {
      ...step.outcome,
      charge,
    });
  }

  /** With the size and extra specs that Nova has for its flavor. Nothing while Nova is away. */
  async #withFlavor(reservation: Reservation): Promise<Reservation | undefined> {
    const { metadata, spec } = reservation;
    const { flavors } = this.#parts;
    const name = spec.committedResourceReservation?.resourceName;
    if (!flavors || !name || (spec.berth?.extraSpecs && spec.resources)) return reservation;
    const known = await flavors().catch(async (error: unknown) => {
      this.#loop.markAfter(metadata.name, retrySoonMs);
      if (isSettled(reservation)) return new Map<string, never>();
      const message = `cannot read Nova's flavors: ${messageOf(error)}`;
      await this.#writer.report(reservation, {
        reason: "FlavorUnavailable",
        message,
        unplaced: spec.resources,
      });
    });
    const flavor = known?.get(name);
    if (!flavor) {
      this.#loop.markAfter(metadata.name, retryMs);
      return known && reservation;
    }
    return this.#writer.complete(reservation, flavor);
  }
}
