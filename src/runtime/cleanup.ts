import { setMaxListeners } from "node:events";

/** Undoes a start, whole or partial, in reverse order. */
export class Cleanup {
  readonly #steps: (() => unknown)[] = [];

  add(step: () => unknown): void {
    this.#steps.push(step);
  }

  /** Starts background work, which `run` aborts and then waits for. */
  spawn(work: (signal: AbortSignal) => Promise<unknown>): void {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const done = work(stop.signal);
    this.add(() => {
      stop.abort();
      return done;
    });
  }

  /** Every step runs, even after one has failed. */
  async run(): Promise<void> {
    const step = this.#steps.pop();
    if (!step) return;
    try {
      await step();
    } finally {
      await this.run();
    }
  }
}
