import type { Move } from "../../core/ledger/holds.ts";
import type { MoverParts } from "./parts.ts";
import { polls } from "./policy.ts";
import { queueOf } from "./queue.ts";

type Rest = Readonly<{ awaited: string; until: number }>;

/** The queue as last reviewed. Rests are kept in memory: forgetting one only ends it early. */
export class Waitlist {
  readonly #parts: Pick<MoverParts, "scheduler" | "policy" | "isEvicting">;
  readonly #rests = new Map<string, Rest>();
  #queue = new Map<string, string>();

  constructor(parts: Pick<MoverParts, "scheduler" | "policy" | "isEvicting">) {
    this.#parts = parts;
  }

  /** Undefined for a move that has its turn. */
  awaitedBy(vm: string): string | undefined {
    return this.#queue.get(vm);
  }

  rest(vm: string, awaited: string, pollCount: number = polls.rest): void {
    const until = performance.now() + pollCount * this.#parts.policy.pollMs;
    this.#rests.set(vm, { awaited, until });
    this.review();
  }

  review(): void {
    const { scheduler, policy, isEvicting } = this.#parts;
    for (const [vm, { until }] of this.#rests)
      if (until <= performance.now()) this.#rests.delete(vm);
    const restOf = ({ workloadId }: Move) => this.#rests.get(workloadId)?.awaited;
    this.#queue = queueOf(scheduler.ledger.moves, policy, { isEvicting, restOf });
  }
}
