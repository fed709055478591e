import { setMaxListeners } from "node:events";
import { type Journal, Superseded } from "../../adapters/journal/journal.ts";
import { messageOf } from "../../core/problems.ts";
import type { Log } from "../log.ts";
import type { Feed } from "../mirror.ts";
import type { JournalWriter } from "../scheduler/journal-writer.ts";
import type { AnyScheduler } from "../scheduler/scheduler.ts";
import { pause } from "../timing.ts";
import type { Election } from "./election.ts";

/** Work that only the owner of the ledger does, until the signal aborts. */
export type Duty = (signal: AbortSignal) => Promise<unknown>;

/** What the leader takes charge of. */
type Estate = Readonly<{
  journal: Journal;
  writer: JournalWriter;
  feeds: readonly Feed[];
  schedulers: readonly AnyScheduler[];
  duties: readonly Duty[];
  log: Log;
}>;

const tickMs = 250;

/** Owns the ledger: for good without an election, and else for as long as this replica leads. */
export class Office {
  readonly #estate: Estate;
  #problem: string | undefined;

  constructor(estate: Estate) {
    this.#estate = estate;
  }

  /** Why the last term could not begin, or had to end. */
  get problem(): string | undefined {
    return this.#problem;
  }

  async run(election: Election | undefined, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const tenure = election?.tenure;
      if (!election || tenure?.isOurs) {
        try {
          await this.#serveTerm(
            election,
            tenure ? AbortSignal.any([signal, tenure.signal]) : signal,
          );
        } catch (error) {
          const cause = messageOf(error);
          if (cause !== this.#problem) this.#estate.log.error({ cause }, "cannot own the ledger");
          this.#problem = cause;
          // Without a Lease to settle it, two processes would take the journal from each other.
          if (error instanceof Superseded && !election) return;
        }
      }
      await pause(tickMs, signal);
    }
  }

  /**
   * The order matters. Once the epoch is raised no earlier leader can promise or end anything,
   * and a list from after that shows every workload whose claim such a leader has ended.
   */
  async #serveTerm(election: Election | undefined, signal: AbortSignal): Promise<void> {
    const { journal, writer, feeds, schedulers, duties, log } = this.#estate;
    setMaxListeners(0, signal);
    await writer.reset();
    // A tenure that ran out meanwhile must not take the journal from its successor.
    if (signal.aborted || (election && !election.tenure?.isOurs)) return;
    await journal.takeOver();
    await Promise.all(feeds.map((feed) => (election ? feed.relist(signal) : feed.synced(signal))));
    if (signal.aborted) return;

    const end = new AbortController();
    setMaxListeners(0, end.signal);
    let running: Promise<unknown>[] = [];
    try {
      for (const scheduler of schedulers) await scheduler.open(journal);
      this.#problem = undefined;
      log.info("owns the ledger");
      running = duties.map((duty) => duty(end.signal));
      // Reading the tenure is what ends it on time.
      while (!signal.aborted && (!election || election.tenure)) {
        await pause(tickMs, signal);
        await Promise.all(schedulers.map((scheduler) => scheduler.tick()));
        if (writer.failure instanceof Superseded) throw writer.failure;
      }
    } finally {
      for (const scheduler of schedulers) scheduler.close();
      end.abort();
      await Promise.all(running);
    }
  }
}
