import type { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { footprintIn } from "../../core/domains/pods/census.ts";
import { podPipeline } from "../../core/domains/pods/domain.ts";
import type { PodKnowledge } from "../../core/domains/pods/knowledge.ts";
import type { PodTerms, PodWorkload } from "../../core/domains/pods/pod.ts";
import { requestFor } from "../../core/domains/pods/workload.ts";
import type { Decision } from "../../core/engine/decision.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import { messageOf } from "../../core/problems.ts";
import type { Log } from "../../runtime/log.ts";
import type { PodFeeds } from "../../runtime/scheduler/pod-feeds.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import type { Mark } from "./openings.ts";
import { PodCourier } from "./pod-courier.ts";
import { type PodQueue, refusalOf, type Ticket } from "./pod-queue.ts";
import { PodReports } from "./pod-reports.ts";
import { refusalMessage } from "./refusal-message.ts";
import { bindVolumes } from "./volume-binding.ts";

export type AttemptParts = Readonly<{
  cluster: RemoteStore;
  scheduler: Scheduler<PodTerms>;
  feeds: PodFeeds;
  knowledge: PodKnowledge;
  count(outcome: "bound" | "failed"): void;
  log: Log;
}>;

/** A pod's turn: with the pod, and the fleet, as they were then. */
export type Attempt = Readonly<{ ticket: Ticket; workload: PodWorkload; at: Mark }>;

const longestBackoffMs = 30_000;

/** Takes each pod from its decision to its binding, or back into the queue. */
export class PodAttempts {
  readonly #parts: AttemptParts;
  readonly #queue: PodQueue;
  readonly #onProgress: () => void;
  readonly #term: AbortSignal;
  readonly #courier: PodCourier;
  readonly #reports: PodReports;
  /** Those whose end is up to the watch to report. */
  readonly #delivered = new WeakSet<Ticket>();
  #underWay = 0;

  constructor(parts: AttemptParts, queue: PodQueue, onProgress: () => void, term: AbortSignal) {
    this.#parts = parts;
    this.#queue = queue;
    this.#onProgress = onProgress;
    this.#term = term;
    this.#courier = new PodCourier(parts.cluster, term);
    this.#reports = new PodReports(parts.cluster, parts.log, () => this.#underWay > 0, term);
  }

  /** Not counting those that wait for a volume, or after a failure. */
  get underWay(): number {
    return this.#underWay;
  }

  /** Decides and claims before it returns. */
  start(attempt: Attempt): void {
    this.#underWay++;
    this.#carryOut(attempt)
      .catch((error: unknown) => this.#fail(attempt, error))
      .finally(() => {
        this.#underWay--;
        this.#onProgress();
      });
  }

  /** The pod's claim has run out, so it needs another turn if it still looks pending. */
  lapse(id: string): void {
    const ticket = this.#queue.get(id);
    if (ticket && this.#delivered.delete(ticket)) this.#queue.requeue(ticket);
  }

  async #carryOut(attempt: Attempt): Promise<void> {
    const { ticket, workload } = attempt;
    const { scheduler, count } = this.#parts;
    ticket.refusal = undefined;
    const request = requestFor(workload);
    const { decision } = await scheduler.place({ pipeline: podPipeline, request });
    if (decision.outcome !== "placed") return this.#refuse(attempt, decision);
    const claim = this.#claimOf(attempt);
    if (!claim) return this.#queue.requeue(ticket);
    // The API server would bind a pod to a node that is gone.
    const isWanted = () =>
      !this.#term.aborted &&
      this.#claimOf(attempt) === claim &&
      scheduler.ledger.reportOf(claim.host) !== undefined;
    try {
      if (workload.footprint.volumeClaims) await this.#bindVolumes(claim, isWanted);
      if (await this.#courier.bind(ticket.pod, claim.host, isWanted)) {
        count("bound");
        this.#reports.bound(ticket.pod, claim.host);
      }
    } catch (error) {
      count("failed");
      throw new Error(`cannot bind the pod to ${claim.host}: ${messageOf(error)}`);
    }
    if (isWanted()) this.#delivered.add(ticket);
    else this.#queue.requeue(ticket);
  }

  async #bindVolumes(claim: Claim, isWanted: () => boolean): Promise<void> {
    const { bookings = [] } = footprintIn(claim);
    if (bookings.length === 0) return;
    const node = this.#parts.scheduler.ledger.reportOf(claim.host);
    if (!node) throw new Error("the node is gone");
    await this.#aside(() => bindVolumes(bookings, node, isWanted, this.#parts));
  }

  /** It is parked before it is reported, or room that appears meanwhile would go to a lesser pod. */
  async #refuse(attempt: Attempt, decision: Decision): Promise<void> {
    const { ticket, workload, at } = attempt;
    const refusal = refusalOf(workload, decision.explanation, at);
    this.#release(attempt);
    this.#queue.park(ticket, refusal);
    // The API server has put a gated pod's condition there, and nothing is amiss.
    if (workload.gates) return;
    const message = refusalMessage(decision, this.#remarkOnPreemption(ticket, decision));
    const stands = () =>
      !this.#term.aborted && this.#queue.has(ticket) && ticket.refusal?.reasons === refusal.reasons;
    for (let tries = 1; stands(); tries++) {
      if (await this.#reports.unbound(ticket.pod, "Unschedulable", message)) return;
      await this.#backOff(tries);
    }
  }

  #remarkOnPreemption({ pod, workload }: Ticket, { explanation }: Decision): string | undefined {
    const mightHelp =
      pod.spec.preemptionPolicy !== "Never" &&
      explanation.reasons.some(({ kind }) => kind === "not-now") &&
      this.#parts.knowledge.census.hasPodsBelow(workload.footprint.priority);
    return mightHelp ? "Berth does not support preemption, and evicts no pod for it." : undefined;
  }

  async #fail(attempt: Attempt, error: unknown): Promise<void> {
    const { ticket } = attempt;
    if (this.#term.aborted) return;
    this.#release(attempt);
    const message = messageOf(error);
    this.#parts.log.warn({ pod: ticket.id, cause: message }, "will try again");
    await this.#reports.unbound(ticket.pod, "SchedulerError", message);
    await this.#backOff(++ticket.failures);
    this.#queue.requeue(ticket);
  }

  #backOff(failures: number): Promise<void> {
    return this.#aside(() => pause(backoffMs(failures + 2, longestBackoffMs), this.#term));
  }

  /** Lets other pods have the place of one that has to wait. */
  async #aside(wait: () => Promise<void>): Promise<void> {
    this.#underWay--;
    this.#onProgress();
    try {
      await wait();
    } finally {
      this.#underWay++;
    }
  }

  #claimOf({ workload }: Attempt): Claim | undefined {
    const claim = this.#parts.scheduler.ledger.claims.get(workload.id);
    return claim?.requestId === workload.requestId ? claim : undefined;
  }

  #release(attempt: Attempt): void {
    if (this.#claimOf(attempt)) this.#parts.scheduler.ledger.release(attempt.workload.id);
  }
}
