import { setImmediate as endOfTurn } from "node:timers/promises";
import type { Entry, HoldChange, Journal } from "../../adapters/journal/journal.ts";
import type { HoldChanges } from "../../core/ledger/holds.ts";
import { messageOf } from "../../core/problems.ts";
import type { SchedulingDomain } from "../../core/resources/pipeline.ts";
import type { Log } from "../log.ts";

/** Commits in groups: all that arrives while one transaction runs goes into the next. */
export class JournalWriter {
  readonly #journal: Journal;
  readonly #log: Log;
  #entries: Entry[] = [];
  #holds = new Map<string, HoldChange>();
  #running: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #failure: Error | undefined;

  constructor(journal: Journal, log: Log) {
    this.#journal = journal;
    this.#log = log;
  }

  /** Why the last commit failed, until one succeeds. */
  get failure(): Error | undefined {
    return this.#failure;
  }

  /** Forgets what is unwritten, which must never go in under a later epoch. */
  async reset(): Promise<void> {
    await this.#running;
    this.#holds.clear();
    this.#failure = undefined;
  }

  /** Resolves once these, and all changes before them, are in the journal. */
  write(domain: SchedulingDomain, holds: HoldChanges, entry?: Entry): Promise<void> {
    if (entry) this.#entries.push(entry);
    for (const [key, hold] of holds) this.#holds.set(`${domain}/${key}`, { domain, key, hold });
    if (!this.#next) {
      this.#next = this.#commitAfter(this.#running);
      this.#running = this.#next.catch(() => {});
    }
    return this.#next;
  }

  async #commitAfter(previous: Promise<unknown>): Promise<void> {
    await previous;
    await endOfTurn();
    const [entries, holds] = [this.#entries, this.#holds];
    this.#entries = [];
    this.#holds = new Map();
    this.#next = undefined;
    try {
      await this.#journal.commit({ entries, holds: [...holds.values()] });
    } catch (error) {
      // The ledger keeps these holds, as the commit may have happened, so they go in again.
      this.#holds = new Map([...holds, ...this.#holds]);
      if (!this.#failure) this.#log.error({ cause: messageOf(error) }, "cannot write the journal");
      this.#failure = error instanceof Error ? error : new Error(messageOf(error));
      throw error;
    }
    if (this.#failure) this.#log.info("the journal is writable again");
    this.#failure = undefined;
  }
}
