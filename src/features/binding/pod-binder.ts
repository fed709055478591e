import { podPipeline } from "../../core/domains/pods/domain.ts";
import { requestFor } from "../../core/domains/pods/workload.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import type { Metrics } from "../../runtime/metrics.ts";
import type { Duty } from "../../runtime/replicas/office.ts";
import { repeat } from "../../runtime/timing.ts";
import { type Mark, Openings } from "./openings.ts";
import { type Attempt, type AttemptParts, PodAttempts } from "./pod-attempts.ts";
import { PodQueue, reasonsIn, type Ticket } from "./pod-queue.ts";

/** Pods that are decided and not yet bound. Few, so that an urgent one is not stuck behind them. */
const maxUnderWay = 128;

/** The longest that other requests wait for a run of decisions. */
const sliceMs = 10;

/** Pods that still do not fit get at most a fifth of the time. */
const restPerRetry = 4;

/** Gives pending pods their turns, for one term of office. */
class PodBinder {
  readonly queue = new PodQueue();
  readonly #parts: AttemptParts;
  readonly #term: AbortSignal;
  readonly #openings = new Openings();
  readonly #attempts: PodAttempts;
  #pipeline: unknown;
  #restUntil = 0;
  #isDue = false;

  constructor(parts: AttemptParts, term: AbortSignal) {
    this.#parts = parts;
    this.#term = term;
    this.#attempts = new PodAttempts(parts, this.queue, this.#kick, term);
  }

  async run(): Promise<void> {
    const { feeds, scheduler } = this.#parts;
    for (const id of feeds.pending.keys()) this.#onPod(id);
    for (const { workloadId, requestId, intent } of [...scheduler.ledger.claims.values()]) {
      const isAwaited = this.queue.get(workloadId)?.workload.requestId === requestId;
      if (intent === "create" && !isAwaited) scheduler.ledger.release(workloadId);
    }
    feeds.on("pod", this.#onPod).on("node", this.#kick).on("knowledge", this.#onKnowledge);
    scheduler.on("expired", this.#onExpired);
    await repeat(250, this.#term, this.#kick);
    feeds.off("pod", this.#onPod).off("node", this.#kick).off("knowledge", this.#onKnowledge);
    scheduler.off("expired", this.#onExpired);
  }

  readonly #onPod = (id: string): void => {
    const { feeds, scheduler } = this.#parts;
    const ended = this.queue.set(id, feeds.pending.get(id));
    if (ended && scheduler.ledger.claims.get(id)?.requestId === ended.workload.requestId) {
      scheduler.ledger.release(id);
    }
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
    const pipeline = scheduler.pipelines.find(podPipeline);
    if (pipeline !== this.#pipeline) this.#openings.openAll();
    this.#pipeline = pipeline;
    if (unschedulable > 0 && start >= this.#restUntil) this.queue.wake(this.#survey());

    do {
      const ticket = this.#attempts.underWay < maxUnderWay && this.queue.take();
      if (!ticket) return;
      const attempt = { ticket, workload: ticket.workload, at: this.#survey() };
      if (!this.#staysRefused(attempt)) this.#attempts.start(attempt);
    } while (performance.now() < start + sliceMs);
    this.#kick();
  }

  #survey(): Mark {
    return this.#openings.survey(this.#parts.scheduler.ledger.hosts);
  }

  /**
   * Tries a woken pod off the record, on just the nodes that opened up if no others matter. Only if
   * it fits, or for other reasons does not, is it worth a decision in the journal and an Event.
   */
  #staysRefused({ ticket, workload, at }: Attempt): boolean {
    const { refusal } = ticket;
    if (refusal?.workload !== workload || !this.#isPipelineReady()) return false;
    const start = performance.now();
    const nodes = refusal.isFarSighted ? undefined : this.#openings.since(refusal.at);
    const { outcome, explanation } = this.#rehearse(ticket, nodes);
    const reasons = [...reasonsIn(explanation)];
    const hasSameReasons =
      reasons.every((it) => refusal.reasons.has(it)) &&
      (nodes !== undefined || reasons.length === refusal.reasons.size);
    if (outcome === "placed" || !hasSameReasons) return false;
    this.queue.park(ticket, { ...refusal, at });
    const now = performance.now();
    this.#restUntil = Math.max(this.#restUntil, now) + (now - start) * restPerRetry;
    return true;
  }

  #isPipelineReady(): boolean {
    return this.#parts.scheduler.pipelines.find(podPipeline)?.brokenFilters.length === 0;
  }

  #rehearse({ workload }: Ticket, nodes: readonly string[] | undefined) {
    const call = { pipeline: podPipeline, request: requestFor(workload, nodes) };
    return this.#parts.scheduler.rehearse(call).decision;
  }
}

/** The leader's duty to bind the pods that name Berth as their scheduler. */
export function bindPods(parts: Omit<AttemptParts, "count"> & { metrics: Metrics }): Duty {
  const { feeds, metrics } = parts;
  let binder: PodBinder | undefined;
  metrics.gauge(
    { name: "pods_pending", help: "Pods that wait for Berth.", labels: ["state"] },
    () => Object.entries(binder?.queue.counts ?? {}).map(([state, count]) => [{ state }, count]),
  );
  const count = metrics.counter({
    name: "pod_bindings_total",
    help: "Attempts to bind a pod to the node that was chosen.",
    labels: ["outcome"],
  });
  return async (term) => {
    await feeds.catchUp(term);
    if (term.aborted) return;
    binder = new PodBinder({ ...parts, count: (outcome) => count({ outcome }) }, term);
    await binder.run();
    binder = undefined;
  };
}
