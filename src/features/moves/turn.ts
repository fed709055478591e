import type { Appraisal } from "../../core/domains/vms/moving/appraisal.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Move, Progress } from "../../core/ledger/holds.ts";
import type { Board } from "../../core/planner/plan.ts";
import { type Descheduling, endingOf } from "../../core/resources/descheduling.ts";
import type { Sighting } from "./cloud.ts";
import { enterEnd, enterSetback, noted } from "./entries.ts";
import { launch } from "./launch.ts";
import { nextStep, restAfter, type Setback, type Situation, type Step } from "./next-step.ts";
import type { MoverParts } from "./parts.ts";
import { recordNameOf } from "./records.ts";
import { cancelled, cancelledInTime, type Outcome, type Standing, waitingFor } from "./report.ts";
import type { Waitlist } from "./waitlist.ts";

/** Covers a VM that its new host has yet to report. */
const arrivalClaimMs = 300_000;

/** One step of one move: reads, decides with `nextStep`, acts and records. */
export class Turn {
  readonly #parts: MoverParts;
  readonly #waitlist: Waitlist;
  readonly #signal: AbortSignal;
  readonly #record: Descheduling | undefined;
  readonly #name: string;
  readonly #vm: string;

  constructor(
    parts: MoverParts & Readonly<{ waitlist: Waitlist; signal: AbortSignal }>,
    move: Move,
    record: Descheduling | undefined,
  ) {
    this.#parts = parts;
    this.#waitlist = parts.waitlist;
    this.#signal = parts.signal;
    this.#record = record;
    this.#name = recordNameOf(move);
    this.#vm = move.workloadId;
  }

  async take(): Promise<void> {
    const { cloud, appraiser } = this.#parts;
    const move = this.#move;
    if (!move) return;
    const isWithdrawn = !this.#record || endingOf(this.#record) !== undefined;
    if (isWithdrawn && !move.isCancelled) {
      return this.#amend((held, { ledger }) => ledger.hold({ ...held, isCancelled: true }));
    }
    const [vm, signal] = [this.#vm, this.#signal];
    const { source, allowCold, isCancelled, progress } = move;
    const isUnderWay = progress?.call !== undefined || progress?.landedAt !== undefined;
    const isDue = !isUnderWay && !isCancelled && this.#waitlist.awaitedBy(vm) === undefined;
    const appraisal = isDue
      ? await appraiser.survey({ signal, allowCold }).vm(vm, source)
      : undefined;
    // Asked last, so that a VM which was started meanwhile is not moved cold.
    const isWorthAsking = isUnderWay || isDue || !this.#shownOn.includes(source);
    const sighting = isWorthAsking ? await cloud?.look(vm, signal) : undefined;

    const current = this.#move;
    if (!current) return;
    const step = nextStep(this.#situation(current, sighting));
    if (step.kind !== "start") return this.#act(step, current);
    if (appraisal) return this.#start(sighting, appraisal);
  }

  /** Its owner may end or replace the hold at any `await`. */
  get #move(): Move | undefined {
    // The ledger of a term that is over is empty, which must not pass for a cancel.
    this.#signal.throwIfAborted();
    const move = this.#parts.scheduler.ledger.moves.get(this.#vm);
    return move && recordNameOf(move) === this.#name ? move : undefined;
  }

  get #shownOn(): readonly string[] {
    return this.#parts.scheduler.ledger.view().hostsRunning(this.#vm);
  }

  #situation(move: Move, sighting: Sighting | undefined): Situation {
    const { policy } = this.#parts;
    const awaited = this.#waitlist.awaitedBy(this.#vm);
    return { move, sighting, awaited, shownOn: this.#shownOn, policy, now: Date.now() };
  }

  async #act(step: Step, move: Move): Promise<void> {
    const { cloud, records, log } = this.#parts;
    const [vm, signal, now] = [this.#vm, this.#signal, Date.now()];
    switch (step.kind) {
      case "wait":
        return this.#say(step.standing);
      case "rest":
        this.#waitlist.rest(vm, step.awaited);
        if (move.progress?.stuckSince === undefined) await this.#note({ stuckSince: now });
        return this.#say(waitingFor(step.awaited));
      case "confirm": {
        const refusal = await cloud?.confirm(vm, signal);
        const message = refusal?.cause ?? `is confirming the cold move to ${move.host}`;
        return this.#say({ phase: "Confirming", message });
      }
      case "expire":
        if (step.abort) await cloud?.abort(vm, step.abort, signal);
        return this.#note({ overdueSince: now });
      case "land":
        return this.#note({ landedAt: now });
      case "setback":
        return this.#setBack(step);
      case "end":
        if (this.#record) await records.write(this.#record, step.outcome, move);
        return this.#end(step.outcome);
      case "forget":
        log.info({ descheduling: this.#name, vm }, "deleting a Descheduling: there is no such VM");
        if (this.#record) await records.delete(this.#record);
        return this.#end(cancelled("there is no such VM"));
    }
  }

  /** The intent is in the journal before the cloud hears of it, so no crash can hide a call. */
  async #start(sighting: Sighting | undefined, appraisal: Appraisal): Promise<void> {
    const { cloud, lastResort, log } = this.#parts;
    const result = await this.#amend((held, board) => {
      this.#waitlist.review();
      const situation = this.#situation(held, sighting);
      if (nextStep(situation).kind !== "start") return undefined;
      const result = launch(board, situation, appraisal, lastResort());
      if ("move" in result) board.ledger.hold(result.move);
      return result;
    });
    const move = this.#move;
    if (!result || !move) return;
    if (!("move" in result)) return this.#act(result, move);
    const method = move.progress?.call?.method;
    if (!method) return;
    // A cancel came while the intent was being journalled.
    if (move.isCancelled) return this.#act({ kind: "end", outcome: cancelledInTime }, move);
    const { source: from, host: to } = move;
    log.info({ vm: this.#vm, from, to, method, owner: move.owner }, "moving a VM");
    const refusal = await cloud?.migrate(this.#vm, method, to, this.#signal);
    if (!refusal) return;
    return this.#setBack({ kind: "setback", cause: refusal.cause, isFree: refusal.isPassing });
  }

  async #setBack(setback: Setback): Promise<void> {
    const { cloud, meter, log } = this.#parts;
    const { migration } = setback;
    const detail = migration && (await cloud?.causeOf(this.#vm, migration, this.#signal));
    const cause = detail ? `${setback.cause}: ${detail}` : setback.cause;
    const pollCount = this.#move && restAfter(this.#move, setback, this.#parts.policy);
    this.#waitlist.rest(this.#vm, `another attempt, since ${cause}`, pollCount);
    await this.#amend((held, { ledger, now }) => {
      enterSetback(ledger, held, { ...setback, cause }, now);
      if (!setback.isFree) meter.setBack(held);
    });
    log.warn({ vm: this.#vm, cause }, "an attempt to move a VM failed");
  }

  #end(outcome: Outcome): Promise<void> {
    const { meter, log } = this.#parts;
    return this.#amend((held, { ledger, now }) => {
      enterEnd(ledger, held, outcome.newHost, now + arrivalClaimMs);
      meter.ended(held, outcome, now);
      log.info({ vm: this.#vm, phase: outcome.phase, how: outcome.message }, "a move has ended");
    });
  }

  async #say(standing: Standing): Promise<void> {
    const move = this.#move;
    if (this.#record && move) await this.#parts.records.write(this.#record, standing, move);
  }

  #note(notes: Progress): Promise<void> {
    return this.#amend((held, { ledger }) => ledger.hold(noted(held, notes)));
  }

  #amend<Result>(change: (move: Move, board: Board<VmTerms>) => Result) {
    return this.#parts.scheduler.amend((board) => {
      const move = this.#move;
      return move && change(move, board);
    });
  }
}
