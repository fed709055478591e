import { setImmediate as yieldToOthers } from "node:timers/promises";
import { Turns } from "../../adapters/openstack/turns.ts";
import type { Store } from "../../adapters/store/store.ts";
import { isForVms, type Seat } from "../../core/domains/vms/slots.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { sameJson } from "../../core/json.ts";
import { nothing } from "../../core/ledger/amounts.ts";
import { hostNamed } from "../../core/ledger/fleet.ts";
import type { Move } from "../../core/ledger/holds.ts";
import type { Standing } from "../../core/ledger/zone-book.ts";
import { messageOf } from "../../core/problems.ts";
import { findCondition } from "../../core/resources/fields.ts";
import {
  isObserved,
  isSettled,
  type Reservation,
  termOf,
} from "../../core/resources/reservation.ts";
import type { Log } from "../../runtime/log.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { repeat } from "../../runtime/timing.ts";
import type { Flavors } from "./flavors.ts";
import { chargeAlone, type Search, searchHost } from "./host-search.ts";
import {
  absentees,
  isUsed,
  type Lodging,
  nextStep,
  outsideTerm,
  standingInZone,
  standingOn,
  waitingForHost,
} from "./next-step.ts";
import { Occupancy } from "./occupancy.ts";
import type { Outcome } from "./status.ts";
import { troubleOf } from "./trouble.ts";
import { WaitingRoom } from "./waiting-room.ts";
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
/** For whatever no event tells of, such as a pipeline that was mended. */
const retryMs = 60_000;

/** Failover and in-flight reservations are honoured, and left to whoever made them. */
const isOurs = (it: Reservation) =>
  it.spec.type === "CommittedResourceReservation" && isForVms(it) && !it.metadata.deletionTimestamp;

/** Gives each reservation a host and keeps its status true, for one term of office. */
export class ReservationReconciler {
  readonly #parts: Parts;
  readonly #signal: AbortSignal;
  readonly #writer: ReservationWriter;
  readonly #loop: ReconcileLoop;
  readonly #occupancy: Occupancy;
  readonly #waiting = new WaitingRoom();
  readonly #turns = new Turns(1);
  /** When each refusal was last put into words. Its figures change with every VM. */
  readonly #toldAt = new Map<string, number>();
  #standings = new Map<string, Standing>();
  #areZonesStale = true;

  constructor(parts: Parts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
    this.#writer = new ReservationWriter(parts.store, parts.book, signal);
    this.#loop = new ReconcileLoop("reservations", (it) => this.#reconcile(it), parts.log, 16);
    this.#occupancy = new Occupancy(parts.scheduler.ledger, signal);
  }

  async run(): Promise<void> {
    const { book } = this.#parts;
    const notice = (name: string, before: Reservation | undefined) => {
      if (before?.spec.berth?.scope === "zone") this.#waiting.hope();
      this.#standings.delete(name);
      this.#loop.mark(name);
    };
    for (const name of book.all.keys()) this.#loop.mark(name);
    book.on("changed", notice);
    await Promise.all([
      this.#loop.run(this.#signal),
      repeat(lookMs, this.#signal, () => this.#look()),
    ]);
    book.off("changed", notice);
  }

  /** Marks the reservations that what has changed in the ledger may concern. */
  #look(): void {
    const { ledger } = this.#parts.scheduler;
    for (const name of this.#occupancy.takeChanged()) {
      this.#areZonesStale = true;
      this.#waiting.notice(name, hostNamed(ledger.view(), name));
      for (const { id } of ledger.promisesOn(name).slots) this.#loop.mark(id);
    }
    for (const name of this.#waiting.call(performance.now())) this.#loop.mark(name);
    if (!this.#areZonesStale) return;
    const before = this.#standings;
    this.#standings = ledger.zoneStandings();
    this.#areZonesStale = false;
    for (const [name, it] of this.#standings)
      if (!sameJson(it, before.get(name))) this.#loop.mark(name);
  }

  async #reconcile(name: string): Promise<void> {
    const { book, scheduler } = this.#parts;
    const stored = book.all.get(name);
    if (!stored || !isOurs(stored)) return this.#forget(name);
    if (scheduler.problem) return this.#loop.markAfter(name, 1000);
    const { now } = scheduler.ledger;
    const next = Object.values(termOf(stored)).find((time) => time > now && Number.isFinite(time));
    if (next) this.#loop.markAfter(name, next - now + lookMs);
    const idle = outsideTerm(stored, now);
    if (idle) {
      this.#forget(name);
      if (stored.spec.berth?.scope === "zone") this.#waiting.hope();
      return this.#writer.report(stored, idle);
    }
    if (stored.spec.berth?.scope === "zone") {
      const standing = this.#standings.get(name);
      this.#areZonesStale ||= !standing;
      return standing && this.#writer.report(stored, standingInZone(stored, standing));
    }

    const reservation = await this.#withFlavor(stored);
    if (!reservation) return;
    const lodging = this.#lodgingOf(reservation);
    const planned = scheduler.ledger.moves.get(name);
    if (planned) return this.#follow(reservation, lodging, planned);
    const step = nextStep(reservation, lodging, now);
    if (step.kind === "place") return this.#place(reservation);
    this.#forget(name);
    if (step.kind === "fail")
      return this.#writer.report(await this.#writer.move(reservation, undefined), step.outcome);
    if (step.outcome.reason === waitingForHost) this.#loop.markAfter(name, retryMs / 12);
    const { host = "", charge = chargeAlone(scheduler.ledger, reservation, host) } = step.outcome;
    const hostReport = scheduler.ledger.reportOf(host);
    const gone =
      hostReport?.state === "live" ? absentees(reservation, hostReport.workloads, now) : [];
    await this.#writer.report(await this.#writer.unbook(reservation, gone), {
      ...step.outcome,
      charge,
    });
  }

  #forget(name: string): void {
    this.#waiting.leave(name);
    this.#toldAt.delete(name);
  }

  #lodgingOf(reservation: Reservation): Lodging | undefined {
    const { book, scheduler } = this.#parts;
    const { ledger } = scheduler;
    const host = book.hostOf(reservation);
    if (host === undefined) return undefined;
    const vacantIn = ({ metadata, spec }: Reservation) =>
      this.#occupancy.vacantIn(metadata.name, host) ?? spec.resources ?? nothing;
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

  async #place(reservation: Reservation): Promise<void> {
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

  /** A drain holds its next host already. It goes there once the VMs that use it have left. */
  async #follow(reservation: Reservation, lodging: Lodging | undefined, planned: Move) {
    const { book, scheduler } = this.#parts;
    const { name } = reservation.metadata;
    const standing = lodging && standingOn(reservation, { ...lodging, trouble: undefined });
    const isOnSource = lodging?.host === planned.source;
    if (isOnSource && standing && isUsed(standing))
      return this.#writer.report(reservation, standing);
    const host = !lodging || isOnSource ? planned.host : lodging.host;
    const seat = { host, charge: chargeAlone(scheduler.ledger, reservation, host) };
    book.seat(name, seat);
    await this.#settle(reservation, seat, () =>
      scheduler.amend(({ ledger }) => ledger.endMove(name)),
    );
  }

  async #settle(reservation: Reservation, { host, charge }: Seat, commit: () => Promise<unknown>) {
    const { name } = reservation.metadata;
    this.#forget(name);
    try {
      const moved = await this.#writer.move(reservation, host);
      // A commit proves that no successor has begun, so any will find the host in the store.
      // Only then may the status promise it.
      await commit();
      const vacant = this.#occupancy.vacantIn(name, host) ?? nothing;
      await this.#writer.report(moved, {
        ...standingOn(moved, { host, vacant }),
        charge,
      });
    } finally {
      this.#parts.book.seat(name, undefined);
    }
  }

  /** Decides and holds in one step. Nothing if things have changed while it waited for its turn. */
  #decide(reservation: Reservation) {
    const { book, scheduler, pipeline } = this.#parts;
    const { name, resourceVersion } = reservation.metadata;
    const lodging = this.#lodgingOf(reservation);
    const isCurrent = book.all.get(name)?.metadata.resourceVersion === resourceVersion;
    if (
      scheduler.problem ||
      !isCurrent ||
      scheduler.ledger.moves.has(name) ||
      nextStep(reservation, lodging, scheduler.ledger.now).kind !== "place"
    ) {
      return this.#loop.mark(name);
    }
    const began = performance.now();
    const favoured = lodging && !lodging.trouble ? [lodging.host] : [];
    const chosen = reservation.spec.berth?.pipeline || pipeline;
    const search = searchHost(scheduler, reservation, chosen, favoured);
    if (search.seat) book.seat(name, search.seat);
    else this.#waiting.enter(name, performance.now() - began);
    return { search, lodging };
  }

  /** One that was Ready keeps its host, so that whatever comes free there is its owner's first. */
  async #wait(
    reservation: Reservation,
    search: Search & { seat?: undefined },
    lodging: Lodging | undefined,
  ) {
    const { metadata, spec, status } = reservation;
    const { name } = metadata;
    const { reason, message, rehearsal } = search;
    const former = isSettled(reservation) ? status?.host : undefined;
    this.#loop.markAfter(name, rehearsal ? retryMs : retryMs / 12);
    if (former && former !== lodging?.host)
      return void (await this.#writer.move(reservation, former));
    const trouble = former ? lodging?.trouble : undefined;
    const outcome: Outcome =
      lodging && trouble
        ? { ...standingOn(reservation, lodging), message: `${trouble.message}, and ${message}` }
        : { reason, message, unplaced: spec.resources };
    const told = isObserved(reservation) ? findCondition(status, "Ready") : undefined;
    const isFresh = performance.now() < (this.#toldAt.get(name) ?? -Infinity) + retryMs;
    if (told?.reason === outcome.reason && isFresh) {
      return this.#writer.report(reservation, { ...outcome, message: told.message ?? "" });
    }
    const current = trouble ? reservation : await this.#writer.move(reservation, undefined);
    if (rehearsal && told?.reason !== outcome.reason) await this.#parts.scheduler.record(rehearsal);
    this.#toldAt.set(name, performance.now());
    await this.#writer.report(current, outcome);
  }

  /** With the size and extra specs that Nova has for its flavor. Nothing while Nova is away. */
  async #withFlavor(reservation: Reservation): Promise<Reservation | undefined> {
    const { metadata, spec } = reservation;
    const { flavors } = this.#parts;
    const name = spec.committedResourceReservation?.resourceName;
    if (!flavors || !name || (spec.berth?.extraSpecs && spec.resources)) return reservation;
    const known = await flavors().catch(async (error: unknown) => {
      this.#loop.markAfter(metadata.name, retryMs / 12);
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
