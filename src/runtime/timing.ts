import { setImmediate, setTimeout } from "node:timers/promises";
import type { Work } from "../core/work.ts";

/** Resolves after the time, or as soon as the signal aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}

/** Doubles from a tenth of a second, with jitter, so that replicas do not retry in step. */
export function backoffMs(failures: number, atMostMs = 2000): number {
  return Math.min(100 * 2 ** (failures - 1), atMostMs) * (0.5 + Math.random() / 2);
}

/** Runs a job now and after each pause, never twice at once, until the signal aborts. */
export async function repeat(ms: number, signal: AbortSignal, job: () => unknown): Promise<void> {
  while (!signal.aborted) {
    await job();
    await pause(ms, signal);
  }
}

/**
 * For long work to await often: it lets waiting requests in after each slice of time, and
 * throws once the signal has aborted.
 */
export function breather(signal?: AbortSignal, sliceMs = 4): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    signal?.throwIfAborted();
    if (performance.now() - since < sliceMs) return undefined;
    return setImmediate().then(() => {
      since = performance.now();
    });
  };
}

/** Does long work in slices, between which waiting requests go first. */
export async function paced<T>(work: Work<T>): Promise<T> {
  await setImmediate();
  for (const breathe = breather(); ; await breathe()) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
