import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Work } from "../core/work.ts";

const sliceMs = 3;

/** Does long work in slices, between which placements go first. */
export async function paced<T>(work: Work<T>): Promise<T> {
  for (;;) {
    await yieldToOthers();
    for (const until = performance.now() + sliceMs; performance.now() < until; ) {
      const step = work.next();
      if (step.done) return step.value;
    }
  }
}
