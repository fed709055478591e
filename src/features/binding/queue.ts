import type { Explanation } from "../../core/engine/explanation.ts";
import type { Terms } from "../../core/engine/step.ts";
import { sameJson } from "../../core/json.ts";
import type { Workload } from "../../core/ledger/workload.ts";
import type { Mark } from "./openings.ts";
import type { Subject, Trade } from "./trade.ts";

/** Why a subject did not fit, and as of when. */
type Refusal = Readonly<{
  workload: Workload;
  reasons: ReadonlySet<string>;
  /** Any change can help it, and not just more room on a host. */
  isFarSighted: boolean;
  at: Mark;
}>;

export function reasonsIn({ reasons }: Explanation): Set<string> {
  return new Set(reasons.map(({ step, code, resource = "" }) => `${step} ${code} ${resource}`));
}

export function refusalOf(
  workload: Workload,
  explanation: Explanation,
  at: Mark,
  farSightedSteps: readonly string[],
): Refusal {
  const isFarSighted = explanation.reasons.some(({ step }) =>
    farSightedSteps.some((name) => step.startsWith(name)),
  );
  return { workload, reasons: reasonsIn(explanation), isFarSighted, at };
}

/** One pending subject. It lasts as long as the subject is pending, and follows its changes. */
export type Ticket<T extends Terms, S> = {
  readonly id: string;
  readonly createdAt: number;
  readonly serial: number;
  subject: S;
  workload: T["workload"];
  priority: number;
  refusal: Refusal | undefined;
  failures: number;
};

/** Sorts the next turn to the end, where it is popped: the highest priority, and then the oldest. */
const nextLast = (a: Ticket<Terms, unknown>, b: Ticket<Terms, unknown>) =>
  a.priority - b.priority || b.createdAt - a.createdAt || b.serial - a.serial;

type Reader<T extends Terms, S extends Subject> = Pick<Trade<T, S>, "workloadOf" | "priorityOf">;

/**
 * The pending subjects, in the order of their turns.
 *
 *     in line ──take──► out ──park──► parked
 *        ▲───requeue─────┘              │
 *        └─────────────wake─────────────┘
 */
export class Queue<T extends Terms, S extends Subject> {
  readonly #trade: Reader<T, S>;
  readonly #tickets = new Map<string, Ticket<T, S>>();
  readonly #parked = new Set<Ticket<T, S>>();
  readonly #inLine = new Set<Ticket<T, S>>();
  /** May still hold tickets that have left the line. */
  readonly #order: Ticket<T, S>[] = [];
  #isSorted = true;
  #serial = 0;

  constructor(trade: Reader<T, S>) {
    this.#trade = trade;
  }

  get counts() {
    const [queued, unschedulable] = [this.#inLine.size, this.#parked.size];
    return { queued, unschedulable, binding: this.#tickets.size - queued - unschedulable };
  }

  get(id: string): Ticket<T, S> | undefined {
    return this.#tickets.get(id);
  }

  has(ticket: Ticket<T, S>): boolean {
    return this.#tickets.get(ticket.id) === ticket;
  }

  /** Follows a subject, or its end as a pending one. Returns the ticket that this ends. */
  set(id: string, subject: S | undefined): Ticket<T, S> | undefined {
    const known = this.#tickets.get(id);
    if (known && subject && subject.metadata.uid === known.subject.metadata.uid) {
      const workload = this.#trade.workloadOf(subject);
      known.subject = subject;
      if (sameJson(workload, known.workload)) return undefined;
      known.workload = workload;
      if (this.#parked.delete(known)) this.requeue(known);
      return undefined;
    }
    if (known) for (const place of [this.#parked, this.#inLine]) place.delete(known);
    this.#tickets.delete(id);
    if (subject) this.#admit(id, subject);
    return known;
  }

  take(): Ticket<T, S> | undefined {
    if (!this.#isSorted) this.#order.sort(nextLast);
    this.#isSorted = true;
    for (;;) {
      const ticket = this.#order.pop();
      if (!ticket || this.#inLine.delete(ticket)) return ticket;
    }
  }

  requeue(ticket: Ticket<T, S>): void {
    if (!this.has(ticket) || this.#inLine.has(ticket)) return;
    this.#inLine.add(ticket);
    this.#order.push(ticket);
    this.#isSorted = false;
  }

  park(ticket: Ticket<T, S>, refusal: Refusal): void {
    ticket.refusal = refusal;
    if (refusal.workload !== ticket.workload) this.requeue(ticket);
    else if (this.has(ticket)) this.#parked.add(ticket);
  }

  /** Puts back in line each parked subject that a change since its refusal might help. */
  wake(now: Mark): void {
    for (const ticket of this.#parked) {
      const { at, isFarSighted } = ticket.refusal ?? {};
      if (isFarSighted ? at?.changes === now.changes : at?.openings === now.openings) continue;
      this.#parked.delete(ticket);
      this.requeue(ticket);
    }
  }

  /** Wakes just those that would otherwise lose new room to a lesser subject in the line. */
  wakeUrgent(now: Mark): void {
    let lowest = Number.POSITIVE_INFINITY;
    for (const { priority } of this.#inLine) if (priority < lowest) lowest = priority;
    for (const ticket of this.#parked) {
      if (ticket.priority <= lowest || ticket.refusal?.at.openings === now.openings) continue;
      this.#parked.delete(ticket);
      this.requeue(ticket);
    }
  }

  #admit(id: string, subject: S): void {
    const workload = this.#trade.workloadOf(subject);
    const ticket: Ticket<T, S> = {
      id,
      createdAt: Date.parse(subject.metadata.creationTimestamp ?? "") || 0,
      serial: this.#serial++,
      subject,
      workload,
      priority: this.#trade.priorityOf(workload),
      refusal: undefined,
      failures: 0,
    };
    this.#tickets.set(id, ticket);
    this.requeue(ticket);
  }
}
