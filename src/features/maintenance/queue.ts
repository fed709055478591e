import { keyOf } from "../../adapters/store/store.ts";
import type { Budget } from "../../core/resources/maintenance-config.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { type Labelled, parseSelector, selectsHost } from "../../core/selector.ts";
import { compareText, countOf } from "../../core/text.ts";
import { Allowance } from "./allowance.ts";
import type { Policy } from "./policy.ts";
import { failedDrainsOf, isGranted, phaseOf } from "./request.ts";

export type Member = Labelled & Readonly<{ isDown: boolean }>;

export type Ticket<M extends Member = Member> = Readonly<{ request: NodeMaintenance; machine: M }>;

type Situation<M extends Member> = Readonly<{
  machines: Iterable<M>;
  /** Every request whose machine exists. */
  tickets: readonly Ticket<M>[];
  policy: Policy;
  now: number;
}>;

/** A budget, with an allowance for each value of its label. */
class Account {
  readonly budget: Budget;
  readonly allowances = new Map<string, Allowance>();
  /** The value whose turn comes next, as one of its requests is overdue. */
  next: string | undefined;
  readonly #selector;
  readonly #now: number;

  constructor(budget: Budget, now: number) {
    this.budget = budget;
    this.#selector = parseSelector(budget.selector);
    this.#now = now;
  }

  /** Hosts without the label share one allowance. */
  placeOf(machine: Member) {
    if (!selectsHost(this.#selector, machine)) return [];
    const { perLabel } = this.budget;
    const value = perLabel ? `${perLabel}=${machine.labels.get(perLabel) ?? ""}` : "";
    const allowance = this.allowances.get(value) ?? new Allowance(this.budget, this.#now);
    this.allowances.set(value, allowance);
    return [{ account: this, value, allowance }];
  }

  /** The other value that is being worked on, or must be first. */
  rivalOf(value: string): string | undefined {
    if (!this.budget.oneAtATime) return undefined;
    const working = [...this.allowances].flatMap(([it, { isWorking }]) => (isWorking ? it : []));
    return [...working, this.next].find((it) => it !== value);
  }
}

/**
 * One pass over the pending requests. Its caller walks the `queue`, and grants each request that
 * meets no `objection` and has room elsewhere. A request that is passed over costs no slot.
 */
export class Round<M extends Member> {
  readonly queue: readonly Ticket<M>[];
  readonly #holders = new Map<string, NodeMaintenance>();
  readonly #fleet: Allowance;
  readonly #accounts: readonly Account[];
  readonly #halt: string | undefined;
  readonly #overdueBefore: number;

  constructor({ machines, tickets, policy, now }: Situation<M>) {
    const granted = tickets.filter(({ request }) => isGranted(request));
    // After a failed drain a request keeps its host, also while it waits for another turn.
    const holding = tickets.filter(({ request }) => isGranted(request) || failedDrainsOf(request));
    for (const { request, machine } of holding) this.#holders.set(machine.name, request);
    this.#fleet = new Allowance(policy.fleet, now);
    this.#accounts = policy.budgets.map((budget) => new Account(budget, now));
    for (const machine of machines) {
      const holder = this.#holders.get(machine.name);
      const isWorking = holder !== undefined && isGranted(holder) && !hasFailed(holder);
      for (const allowance of this.#allowancesOf(machine)) {
        allowance.enrol(isWorking, this.#isDown(machine));
      }
    }
    const failed = granted.filter(({ request }) => hasFailed(request)).length;
    this.#halt =
      failed < policy.maxFailedDrains
        ? undefined
        : `maxFailedDrains is ${policy.maxFailedDrains}, with ${countOf(failed, "request")} in DrainFailed`;
    this.#overdueBefore = now - policy.maxWaitMs;
    const pending = tickets.filter(({ request }) => phaseOf(request) === "Pending");
    this.queue = this.#ranked(pending, granted);
  }

  isOverdue({ request }: Ticket<M>): boolean {
    return createdAt(request) <= this.#overdueBefore;
  }

  /** The limit that is in the way. */
  objection(ticket: Ticket<M>): string | undefined {
    const { request, machine } = ticket;
    const holder = this.#holders.get(machine.name) ?? request;
    if (holder !== request) return `${keyOf(holder.metadata)} has this host`;
    const isDown = this.#isDown(machine);
    const objections = this.#placesOf(machine).map(({ account, value, allowance }) => {
      const rival = account.rivalOf(value);
      const own = allowance.objection(isDown);
      // Or a stream of requests for the rival would keep the turn for ever.
      if (rival && !own && this.isOverdue(ticket)) account.next ??= value;
      const why = own ?? (rival && `it is the turn of ${rival}`);
      return why && `budget ${account.budget.name}${value && ` for ${value}`}: ${why}`;
    });
    return this.#halt ?? this.#fleet.objection(isDown) ?? objections.find(Boolean);
  }

  grant({ request, machine }: Ticket<M>): void {
    for (const allowance of this.#allowancesOf(machine)) allowance.spend(this.#isDown(machine));
    this.#holders.set(machine.name, request);
  }

  #isDown({ name, isDown }: Member): boolean {
    return isDown || this.#holders.has(name);
  }

  #placesOf(machine: Member) {
    return this.#accounts.flatMap((account) => account.placeOf(machine));
  }

  #allowancesOf(machine: Member): Allowance[] {
    return [this.#fleet, ...this.#placesOf(machine).map((it) => it.allowance)];
  }

  /** The overdue first. Then requestors who have begun, then those who have the least left. */
  #ranked(pending: readonly Ticket<M>[], granted: readonly Ticket<M>[]): Ticket<M>[] {
    const busy = new Set(granted.map(({ request }) => request.spec.requestorID));
    const backlog = new Map<string, number>();
    for (const { request } of pending) {
      backlog.set(request.spec.requestorID, (backlog.get(request.spec.requestorID) ?? 0) + 1);
    }
    const rankOf = (ticket: Ticket<M>) => {
      if (this.isOverdue(ticket)) return Number.MAX_SAFE_INTEGER;
      const { requestorID } = ticket.request.spec;
      return (busy.has(requestorID) ? 1000 : 0) - Math.min(100, backlog.get(requestorID) ?? 0);
    };
    return pending.toSorted((a, b) => rankOf(b) - rankOf(a) || oldestFirst(a.request, b.request));
  }
}

/** It keeps its host closed, and gives up its slot. */
const hasFailed = (request: NodeMaintenance) => phaseOf(request) === "DrainFailed";

const createdAt = ({ metadata }: NodeMaintenance) => Date.parse(metadata.creationTimestamp ?? "");

function oldestFirst(a: NodeMaintenance, b: NodeMaintenance): number {
  return (
    createdAt(a) - createdAt(b) ||
    compareText(a.spec.nodeName, b.spec.nodeName) ||
    compareText(a.spec.requestorID, b.spec.requestorID) ||
    compareText(keyOf(a.metadata), keyOf(b.metadata))
  );
}
