import { setImmediate as nextTurn } from "node:timers/promises";
import { ApiError } from "../../adapters/store/api-error.ts";

type Waiter = Readonly<{ since: number; serve(): void; refuse(error: ApiError): void }>;

/** The longest that handlers have the event loop to themselves. */
const sliceMs = 50;
/** The same for new connections. Callers open one for each call that waits, so these come in floods. */
const connectionsMs = 250;

/**
 * Where requests wait while the server is behind. Left alone they would wait in the kernel, unseen
 * and without limit: Node takes one new connection in each turn of its event loop, however long
 * the turn is. So turns are kept short, connections go first, and the waiting is done here.
 */
export class WaitingLine {
  readonly #limitMs: number;
  readonly #waiters: Waiter[] = [];
  #isDraining = false;
  #hasNewConnection = false;
  #turnBegan: number | undefined;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
  }

  noteConnection(): void {
    this.#hasNewConnection = true;
  }

  /** Throws once half of the limit is used up, so that most refusals cost neither a wait nor a parse. */
  assertOpen(): void {
    const [first] = this.#waiters;
    if (first && performance.now() - first.since > this.#limitMs / 2) throw this.#overloaded();
  }

  /** Runs a handler at once if the server keeps up, and otherwise in its turn, or never. */
  run<T>(handle: () => T | Promise<T>): T | Promise<T> {
    const since = performance.now();
    if (this.#keepsUp(since)) return handle();
    return new Promise<T>((resolve, refuse) => {
      const attempt = async () => handle();
      this.#waiters.push({ since, serve: () => resolve(attempt()), refuse });
      if (!this.#isDraining) void this.#drain();
    });
  }

  #keepsUp(now: number): boolean {
    if (this.#isDraining || this.#hasNewConnection) return false;
    if (this.#turnBegan !== undefined) return now - this.#turnBegan < sliceMs;
    this.#turnBegan = now;
    setImmediate(() => {
      this.#turnBegan = undefined;
    });
    return true;
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    while (this.#waiters.length > 0) {
      await this.#takeConnections();
      this.#serveSlice();
    }
    this.#isDraining = false;
  }

  async #takeConnections(): Promise<void> {
    // This turn reads all that came in during the slice, which may take as long again.
    await nextTurn();
    const until = performance.now() + connectionsMs;
    while (this.#hasNewConnection && performance.now() < until) {
      this.#hasNewConnection = false;
      await nextTurn();
    }
  }

  #serveSlice(): void {
    const began = performance.now();
    for (let now = began; now - began < sliceMs; now = performance.now()) {
      const waiter = this.#waiters.shift();
      if (!waiter) return;
      if (now - waiter.since > this.#limitMs) waiter.refuse(this.#overloaded());
      else waiter.serve();
    }
  }

  #overloaded(): ApiError {
    const why = `it cannot get to this request within ${this.#limitMs / 1000} s (--queue-seconds)`;
    return new ApiError("ServiceUnavailable", `Berth is overloaded: ${why}; try again in a moment`);
  }
}
