import { requestFor } from "../../core/engine/request.ts";
import type { Terms } from "../../core/engine/step.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import type { Metrics } from "../../runtime/metrics.ts";
import type { Duty } from "../../runtime/replicas/office.ts";
import { repeat } from "../../runtime/timing.ts";
import { type Attempt, type AttemptParts, Attempts } from "./attempts.ts";
import { type Mark, Openings } from "./openings.ts";
import { Queue, reasonsIn, type Ticket } from "./queue.ts";
import type { Subject, Trade } from "./trade.ts";

/** Subjects that are decided and not yet bound. Few, so that an urgent one is not stuck behind them. */
const maxUnderWay = 128;

/** The longest that other requests wait for a run of decisions. */
const sliceMs = 10;

/** A vain retry is followed by so many times its length without one: a fifth of the time at most. */
const restPerRetry = 4;

/** Gives pending subjects their turns, for one term of office. */
class Binder<T extends Terms, S extends Subject> {
  readonly queue: Queue<T, S>;
  readonly #parts: AttemptParts<T, S>;
  readonly #term: AbortSignal;
  readonly #openings = new Openings();
  readonly #attempts: Attempts<T, S>;
  #pipeline: unknown;
  #restUntil = 0;
  #isDue = false;

  constructor(parts: AttemptParts<T, S>, term: AbortSignal) {
    this.#parts = parts;
    this.#term = term;
    this.queue = new Queue(parts);
    this.#attempts = new Attempts(parts, this.queue, this.#kick, term);
  }

  async run(): Promise<void> {
    const { feeds, scheduler } = this.#parts;
    for (const id of feeds.pending.keys()) this.#onSubject(id);
    for (const { workloadId, requestId, intent } of [...scheduler.ledger.claims.values()]) {
      const isAwaited = this.queue.get(workloadId)?.workload.requestId === requestId;
      if (intent === "create" && !isAwaited) scheduler.ledger.release(workloadId);
    }
    const listener = { subject: this.#onSubject, hosts: this.#kick, knowledge: this.#onKnowledge };
    const stopListening = this.#parts.listen(listener);
    scheduler.on("expired", this.#onExpired);
    await repeat(250, this.#term, this.#kick);
    stopListening();
    scheduler.off("expired", this.#onExpired);
  }

  readonly #onSubject = (id: string): void => {
    const { feeds, scheduler } = this.#parts;
    const ended = this.queue.set(id, feeds.pending.get(id));
    if (ended && scheduler.ledger.claims.get(id)?.requestId === ended.workload.requestId) {
      scheduler.ledger.release(id);
    }
    if (ended && scheduler.ledger.moves.get(id)?.heir === id) scheduler.ledger.endMove(id);
    this.#kick();
  };

  readonly #onKnowledge = (): void => {
    this.#openings.stir();
    this.#kick();
  };

  readonly #onExpired = ({ workloadId }: Claim): void => this.#attempts.lapse(workloadId);

  readonly #kick = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      this.#work();
    });
  };

  /** Waits until half of what is under way is done, so that many decisions share one commit. */
  #work(): void {
    const { scheduler } = this.#parts;
    const { queued, unschedulable } = this.queue.counts;
    if (queued + unschedulable === 0 || this.#attempts.underWay > maxUnderWay / 2) return;
    if (this.#term.aborted || scheduler.problem) return;
    const start = performance.now();
    const pipeline = scheduler.pipelines.find(this.#parts.pipeline);
    if (pipeline !== this.#pipeline) this.#openings.openAll();
    this.#pipeline = pipeline;
    if (unschedulable > 0 && start >= this.#restUntil) this.queue.wake(this.#survey());
    else if (unschedulable > 0 && queued > 0) this.queue.wakeUrgent(this.#survey());

    do {
      const ticket = this.#attempts.underWay < maxUnderWay && this.queue.take();
      if (!ticket) return;
      const attempt = {
        ticket,
        subject: ticket.subject,
        workload: ticket.workload,
        at: this.#survey(),
      };
      if (!this.#staysRefused(attempt)) this.#attempts.start(attempt);
    } while (performance.now() < start + sliceMs);
    this.#kick();
  }

  #survey(): Mark {
    return this.#openings.survey(this.#parts.scheduler.ledger.hosts);
  }

  /**
   * Tries a woken subject off the record, on just the hosts that opened up if no others matter. Only if
   * it fits, or for other reasons does not, is it worth a decision in the journal and an Event.
   */
  #staysRefused({ ticket, workload, at }: Attempt<T, S>): boolean {
    const { refusal } = ticket;
    if (refusal?.workload !== workload || !this.#isPipelineReady()) return false;
    const start = performance.now();
    const hosts = refusal.isFarSighted ? undefined : this.#openings.since(refusal.at);
    const { outcome, explanation } = this.#rehearse(ticket, hosts);
    const reasons = [...reasonsIn(explanation)];
    const hasSameReasons =
      reasons.every((it) => refusal.reasons.has(it)) &&
      (hosts !== undefined || reasons.length === refusal.reasons.size);
    if (outcome === "placed" || !hasSameReasons) return false;
    this.queue.park(ticket, { ...refusal, at });
    const now = performance.now();
    this.#restUntil = Math.max(this.#restUntil, now) + (now - start) * restPerRetry;
    return true;
  }

  #isPipelineReady(): boolean {
    return this.#parts.scheduler.pipelines.find(this.#parts.pipeline)?.brokenFilters.length === 0;
  }

  #rehearse({ workload }: Ticket<T, S>, hosts: readonly string[] | undefined) {
    const call = { pipeline: this.#parts.pipeline, request: requestFor(workload, hosts) };
    return this.#parts.scheduler.rehearse(call).decision;
  }
}

/** The leader's duty to bind the subjects that are Berth's to place. */
export function bindingDuty<T extends Terms, S extends Subject>(
  trade: Trade<T, S>,
  metrics: Metrics,
): Duty {
  const { feeds, noun } = trade;
  let binder: Binder<T, S> | undefined;
  metrics.gauge(
    { name: `${noun}s_pending`, help: `The ${noun}s that wait for Berth.`, labels: ["state"] },
    () => Object.entries(binder?.queue.counts ?? {}).map(([state, count]) => [{ state }, count]),
  );
  const count = metrics.counter({
    name: `${noun}_bindings_total`,
    help: `Attempts to bind a ${noun} to the host that was chosen.`,
    labels: ["outcome"],
  });
  return async (term) => {
    await feeds.catchUp(term);
    if (term.aborted) return;
    binder = new Binder({ ...trade, count: (outcome) => count({ outcome }) }, term);
    await binder.run();
    binder = undefined;
  };
}
