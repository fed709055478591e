import type { Decision } from "../../core/engine/decision.ts";
import { requestFor } from "../../core/engine/request.ts";
import type { Terms } from "../../core/engine/step.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import { messageOf } from "../../core/problems.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import type { Mark } from "./openings.ts";
import { type Queue, refusalOf, type Ticket } from "./queue.ts";
import type { Clerk, Subject, Trade } from "./trade.ts";

export type AttemptParts<T extends Terms, S extends Subject> = Trade<T, S> &
  Readonly<{ count(outcome: "bound" | "failed"): void }>;

/** A subject's turn: with the subject, and the fleet, as they were then. */
export type Attempt<T extends Terms, S> = Readonly<{
  ticket: Ticket<T, S>;
  subject: S;
  workload: T["workload"];
  at: Mark;
}>;

const longestBackoffMs = 30_000;

/** Takes each subject from its decision to its binding, or back into the queue. */
export class Attempts<T extends Terms, S extends Subject> {
  readonly #parts: AttemptParts<T, S>;
  readonly #queue: Queue<T, S>;
  readonly #onProgress: () => void;
  readonly #term: AbortSignal;
  readonly #clerk: Clerk<T, S>;
  /** Those that are bound, and stay in the queue only until the watch shows it. */
  readonly #delivered = new WeakSet<Ticket<T, S>>();
  #underWay = 0;

  constructor(
    parts: AttemptParts<T, S>,
    queue: Queue<T, S>,
    onProgress: () => void,
    term: AbortSignal,
  ) {
    this.#parts = parts;
    this.#queue = queue;
    this.#onProgress = onProgress;
    this.#term = term;
    this.#clerk = parts.clerkFor(term, () => this.#underWay > 0);
  }

  /** Not counting those that wait for a volume, or after a failure. */
  get underWay(): number {
    return this.#underWay;
  }

  /** Decides and claims before it returns. */
  start(attempt: Attempt<T, S>): void {
    this.#underWay++;
    this.#carryOut(attempt)
      .catch((error: unknown) => this.#fail(attempt, error))
      .finally(() => {
        this.#underWay--;
        this.#onProgress();
      });
  }

  /** The subject's claim has run out, so it needs another turn if it still looks pending. */
  lapse(id: string): void {
    const ticket = this.#queue.get(id);
    if (ticket && this.#delivered.delete(ticket)) this.#queue.requeue(ticket);
  }

  async #carryOut(attempt: Attempt<T, S>): Promise<void> {
    const { ticket, subject, workload } = attempt;
    const { scheduler, pipeline, noun, count } = this.#parts;
    ticket.refusal = undefined;
    this.#parts.inherit?.(ticket.id, subject);
    const request = requestFor(workload);
    const { decision } = await scheduler.place({ pipeline, request });
    if (decision.outcome !== "placed") return this.#refuse(attempt, decision);
    const claim = this.#claimOf(attempt);
    if (!claim) return this.#queue.requeue(ticket);
    // The API server would bind to a host that is gone.
    const isWanted = () =>
      !this.#term.aborted &&
      this.#claimOf(attempt) === claim &&
      scheduler.ledger.reportOf(claim.host) !== undefined;
    try {
      const aside = (wait: () => Promise<void>) => this.#aside(wait);
      if (await this.#clerk.bind(subject, workload, { claim, isWanted, aside })) count("bound");
    } catch (error) {
      count("failed");
      throw new Error(`cannot bind the ${noun} to ${claim.host}: ${messageOf(error)}`);
    }
    if (isWanted()) this.#delivered.add(ticket);
    else this.#queue.requeue(ticket);
  }

  /** It is parked before it is reported, or room that appears meanwhile would go to a lesser one. */
  async #refuse(attempt: Attempt<T, S>, decision: Decision): Promise<void> {
    const { ticket, workload, at } = attempt;
    const refusal = refusalOf(workload, decision.explanation, at, this.#parts.farSightedSteps);
    this.#release(attempt);
    this.#queue.park(ticket, refusal);
    const stands = () =>
      !this.#term.aborted && this.#queue.has(ticket) && ticket.refusal?.reasons === refusal.reasons;
    for (let tries = 1; stands(); tries++) {
      if (await this.#clerk.tellRefusal(ticket.subject, workload, decision)) return;
      await this.#backOff(tries);
    }
  }

  async #fail(attempt: Attempt<T, S>, error: unknown): Promise<void> {
    const { ticket } = attempt;
    if (this.#term.aborted) return;
    this.#release(attempt);
    const message = messageOf(error);
    this.#parts.log.warn({ [this.#parts.noun]: ticket.id, cause: message }, "will try again");
    await this.#clerk.tellFailure(ticket.subject, message);
    await this.#backOff(++ticket.failures);
    this.#queue.requeue(ticket);
  }

  #backOff(failures: number): Promise<void> {
    return this.#aside(() => pause(backoffMs(failures + 2, longestBackoffMs), this.#term));
  }

  /** Lets others have the place of one that has to wait. */
  async #aside(wait: () => Promise<void>): Promise<void> {
    this.#underWay--;
    this.#onProgress();
    try {
      await wait();
    } finally {
      this.#underWay++;
    }
  }

  #claimOf({ workload }: Attempt<T, S>): Claim | undefined {
    const claim = this.#parts.scheduler.ledger.claims.get(workload.id);
    return claim?.requestId === workload.requestId ? claim : undefined;
  }

  #release(attempt: Attempt<T, S>): void {
    if (this.#claimOf(attempt)) this.#parts.scheduler.ledger.release(attempt.workload.id);
  }
}
