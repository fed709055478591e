import { hasReason } from "../adapters/store/api-error.ts";
import { messageOf } from "../core/problems.ts";
import type { Log } from "./log.ts";
import { backoffMs } from "./timing.ts";

/** Gets a key, never an event: it reads the present state, and must be safe to repeat. */
export type Reconcile = (key: string) => Promise<unknown>;

type Timer = Readonly<{ dueAt: number; timeout: NodeJS.Timeout }>;

/** Reconciles each key that is marked, and again after a failure. No key runs twice at once. */
export class ReconcileLoop {
  readonly #name: string;
  readonly #reconcile: Reconcile;
  readonly #log: Log;
  readonly #concurrency: number;
  readonly #due = new Set<string>();
  readonly #running = new Set<string>();
  readonly #timers = new Map<string, Timer>();
  readonly #failures = new Map<string, number>();
  #wake = () => {};

  constructor(name: string, reconcile: Reconcile, log: Log, concurrency = 1) {
    this.#name = name;
    this.#reconcile = reconcile;
    this.#log = log;
    this.#concurrency = concurrency;
  }

  /** Marks that pile up before a key's turn count as one. */
  mark(key: string): void {
    this.#due.add(key);
    this.#wake();
  }

  /** Of several delays for one key, the one that ends first counts. */
  markAfter(key: string, ms: number): void {
    const dueAt = performance.now() + ms;
    const earlier = this.#timers.get(key);
    if (earlier && earlier.dueAt <= dueAt) return;
    clearTimeout(earlier?.timeout);
    const ring = () => {
      this.#timers.delete(key);
      this.mark(key);
    };
    this.#timers.set(key, { dueAt, timeout: setTimeout(ring, Math.min(ms, longestMs)).unref() });
  }

  /** Resolves once the signal has aborted and what was under way has ended. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => this.#wake(), { once: true });
    while (!signal.aborted || this.#running.size > 0) {
      const key = signal.aborted ? undefined : this.#next();
      if (key !== undefined) {
        void this.#attempt(key, signal);
        continue;
      }
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    for (const { timeout } of this.#timers.values()) clearTimeout(timeout);
    this.#timers.clear();
  }

  #next(): string | undefined {
    if (this.#running.size >= this.#concurrency) return undefined;
    for (const key of this.#due) if (!this.#running.has(key)) return key;
    return undefined;
  }

  async #attempt(key: string, signal: AbortSignal): Promise<void> {
    this.#due.delete(key);
    this.#running.add(key);
    try {
      await this.#reconcile(key);
      this.#failures.delete(key);
    } catch (error) {
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      if (!signal.aborted && !hasReason(error, "Conflict")) {
        this.#log.warn({ controller: this.#name, key, cause: messageOf(error) }, "will try again");
      }
      this.markAfter(key, backoffMs(failures, 60_000));
    }
    this.#running.delete(key);
    this.#wake();
  }
}

/** A timer that is set for longer rings at once. Ringing early is harmless. */
const longestMs = 2 ** 31 - 1;
