import type { Terms } from "../engine/step.ts";
import type { Board, Breathe, Movable, Step } from "./plan.ts";
import { complete, completeAll } from "./projection.ts";
import { attempt } from "./trial.ts";

/** Gives the rules of a workload on a host, or nothing if it must stay. */
export type Describe<T extends Terms> = (
  id: string,
  host: string,
) => Promise<Movable<T> | undefined>;

type Journey<T extends Terms> = Readonly<{ item: Movable<T>; target: string }>;

/**
 * Carries out moves on a fork, one after another, and boils them down to one for each workload:
 * a search may send a workload on several times, and it should travel only once.
 */
export class Itinerary<T extends Terms> {
  /** As the fleet is after the open moves and those made here. */
  readonly board: Board<T>;
  readonly #start: Board<T>;
  readonly #describe: Describe<T>;
  readonly #items = new Map<string, Movable<T> | undefined>();
  readonly #journeys = new Map<string, Journey<T>>();

  constructor(fork: Board<T>, describe: Describe<T>) {
    const { ledger } = fork;
    for (const id of [...ledger.moves.keys(), ...ledger.claims.keys()])
      this.#items.set(id, undefined);
    completeAll(ledger);
    this.#start = fork;
    this.board = { ...fork, ledger: ledger.fork() };
    this.#describe = describe;
  }

  get length(): number {
    return this.#journeys.size;
  }

  /** Nothing for a workload that must stay, or is on its way somewhere already. */
  async itemOn(host: string, id: string): Promise<Movable<T> | undefined> {
    if (!this.#items.has(id)) this.#items.set(id, await this.#describe(id, host));
    const item = this.#items.get(id);
    return item && { ...item, source: host };
  }

  /** Says whether the target took it. */
  send(item: Movable<T>, target: string): boolean {
    const result = attempt(this.board, item, target);
    if (!result.ok) return false;
    complete(this.board.ledger, result.move);
    const { id } = item.workload;
    const original = this.#items.get(id);
    this.#journeys.delete(id);
    if (original && original.source !== target) this.#journeys.set(id, { item: original, target });
    return true;
  }

  /** In an order in which each fits. Workloads that could only swap places are left out. */
  async steps(breathe: Breathe): Promise<Step<T>[]> {
    const board = { ...this.#start, ledger: this.#start.ledger.fork() };
    const steps: Step<T>[] = [];
    const waiting = new Set(this.#journeys.values());
    for (let before = -1; steps.length > before; ) {
      before = steps.length;
      for (const journey of waiting) {
        await breathe();
        const result = attempt(board, journey.item, journey.target);
        if (!result.ok) continue;
        complete(board.ledger, result.move);
        steps.push(result.step);
        waiting.delete(journey);
      }
    }
    return steps;
  }
}
