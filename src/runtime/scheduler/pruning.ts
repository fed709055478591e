import type { Journal } from "../../adapters/journal/journal.ts";
import { messageOf } from "../../core/problems.ts";
import type { Log } from "../log.ts";
import { pause, repeat } from "../timing.ts";

export type Keep = Readonly<{ journalDays: number; journalSize: number }>;

/** Keeps the journal within its age and size, in steps too small to delay a placement. */
export function keepPruning(journal: Journal, keep: Keep, log: Log, signal: AbortSignal) {
  return repeat(2000, signal, async () => {
    const before = Date.now() - keep.journalDays * 86_400_000;
    try {
      while (!signal.aborted && (await journal.prune({ before, maxBytes: keep.journalSize })) > 0) {
        await pause(5, signal);
      }
    } catch (error) {
      log.warn({ cause: messageOf(error) }, "cannot prune the journal");
    }
  });
}
