import { hasReason } from "../adapters/store/api-error.ts";
import { messageOf } from "../core/problems.ts";
import type { Log } from "./log.ts";
import { backoffMs, pause } from "./timing.ts";

/** Gets a key, never an event: it reads the present state, and must be safe to repeat. */
export type Reconcile = (key: string) => Promise<unknown>;

/** Reconciles each key that is marked, one at a time, and again after a failure. */
export class ReconcileLoop {
  readonly #name: string;
  readonly #reconcile: Reconcile;
  readonly #log: Log;
  readonly #due = new Set<string>();
  readonly #failures = new Map<string, number>();
  #wake = () => {};

  constructor(name: string, reconcile: Reconcile, log: Log) {
    this.#name = name;
    this.#reconcile = reconcile;
    this.#log = log;
  }

  /** Marks that pile up before a key's turn count as one. */
  mark(key: string): void {
    this.#due.add(key);
    this.#wake();
  }

  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => this.#wake(), { once: true });
    while (!signal.aborted) {
      const [key] = this.#due;
      if (key === undefined) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
        continue;
      }
      this.#due.delete(key);
      try {
        await this.#reconcile(key);
        this.#failures.delete(key);
      } catch (error) {
        this.#retry(key, error, signal);
      }
    }
  }

  #retry(key: string, error: unknown, signal: AbortSignal): void {
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    if (!signal.aborted && !hasReason(error, "Conflict")) {
      this.#log.warn({ controller: this.#name, key, cause: messageOf(error) }, "will try again");
    }
    void pause(backoffMs(failures, 60_000), signal).then(() => this.mark(key));
  }
}
