import { farSightedSteps } from "../../core/domains/pods/domain.ts";
import type { PodWorkload } from "../../core/domains/pods/pod.ts";
import { workloadOf } from "../../core/domains/pods/workload.ts";
import type { Explanation } from "../../core/engine/explanation.ts";
import { sameJson } from "../../core/json.ts";
import type { Pod } from "../../core/resources/pod.ts";
import type { Mark } from "./openings.ts";

/** Why a pod did not fit, and as of when. */
export type Refusal = Readonly<{
  workload: PodWorkload;
  reasons: ReadonlySet<string>;
  /** Any change can help it, and not just more room on a node. */
  isFarSighted: boolean;
  at: Mark;
}>;

export function reasonsIn({ reasons }: Explanation): Set<string> {
  return new Set(reasons.map(({ step, code, resource = "" }) => `${step} ${code} ${resource}`));
}

export function refusalOf(workload: PodWorkload, explanation: Explanation, at: Mark): Refusal {
  const isFarSighted = explanation.reasons.some(({ step }) =>
    farSightedSteps.some((name) => step.startsWith(name)),
  );
  return { workload, reasons: reasonsIn(explanation), isFarSighted, at };
}

/** One pending pod. It lasts as long as the pod is pending, and follows its changes. */
export type Ticket = {
  readonly id: string;
  readonly createdAt: number;
  readonly serial: number;
  pod: Pod;
  workload: PodWorkload;
  refusal: Refusal | undefined;
  failures: number;
};

/** The last is the next: the highest priority, and then the oldest. */
const nextLast = (a: Ticket, b: Ticket) =>
  a.workload.footprint.priority - b.workload.footprint.priority ||
  b.createdAt - a.createdAt ||
  b.serial - a.serial;

/**
 * The pending pods, in the order of their turns.
 *
 *     in line ──take──► out ──park──► parked
 *        ▲───requeue─────┘              │
 *        └─────────────wake─────────────┘
 */
export class PodQueue {
  readonly #tickets = new Map<string, Ticket>();
  readonly #parked = new Set<Ticket>();
  readonly #inLine = new Set<Ticket>();
  /** May still hold tickets that have left the line. */
  readonly #order: Ticket[] = [];
  #isSorted = true;
  #serial = 0;

  get counts() {
    const [queued, unschedulable] = [this.#inLine.size, this.#parked.size];
    return { queued, unschedulable, binding: this.#tickets.size - queued - unschedulable };
  }

  get(id: string): Ticket | undefined {
    return this.#tickets.get(id);
  }

  has(ticket: Ticket): boolean {
    return this.#tickets.get(ticket.id) === ticket;
  }

  /** Follows a pod, or its end as a pending one. Returns the ticket that this ends. */
  set(id: string, pod: Pod | undefined): Ticket | undefined {
    const known = this.#tickets.get(id);
    if (known && pod && pod.metadata.uid === known.pod.metadata.uid) {
      const workload = workloadOf(pod);
      known.pod = pod;
      if (sameJson(workload, known.workload)) return undefined;
      known.workload = workload;
      if (this.#parked.delete(known)) this.requeue(known);
      return undefined;
    }
    if (known) for (const place of [this.#parked, this.#inLine]) place.delete(known);
    this.#tickets.delete(id);
    if (pod) this.#admit(id, pod);
    return known;
  }

  take(): Ticket | undefined {
    if (!this.#isSorted) this.#order.sort(nextLast);
    this.#isSorted = true;
    for (;;) {
      const ticket = this.#order.pop();
      if (!ticket || this.#inLine.delete(ticket)) return ticket;
    }
  }

  requeue(ticket: Ticket): void {
    if (!this.has(ticket) || this.#inLine.has(ticket)) return;
    this.#inLine.add(ticket);
    this.#order.push(ticket);
    this.#isSorted = false;
  }

  park(ticket: Ticket, refusal: Refusal): void {
    ticket.refusal = refusal;
    if (refusal.workload !== ticket.workload) this.requeue(ticket);
    else if (this.has(ticket)) this.#parked.add(ticket);
  }

  /** Puts back in line each parked pod that a change since its refusal might help. */
  wake(now: Mark): void {
    for (const ticket of this.#parked) {
      const { at, isFarSighted } = ticket.refusal ?? {};
      if (isFarSighted ? at?.changes === now.changes : at?.openings === now.openings) continue;
      this.#parked.delete(ticket);
      this.requeue(ticket);
    }
  }

  #admit(id: string, pod: Pod): void {
    const ticket: Ticket = {
      id,
      createdAt: Date.parse(pod.metadata.creationTimestamp ?? "") || 0,
      serial: this.#serial++,
      pod,
      workload: workloadOf(pod),
      refusal: undefined,
      failures: 0,
    };
    this.#tickets.set(id, ticket);
    this.requeue(ticket);
  }
}
