import { EventEmitter } from "node:events";
import type { Feed } from "../mirror.ts";

/** What a scheduler that binds by itself follows of a cluster. Nothing else waits for it. */
export abstract class OwnFeeds<
  Events extends Record<keyof Events, unknown[]>,
> extends EventEmitter<Events> {
  abstract readonly all: readonly Feed[];
  readonly #contents: string;
  #isCurrent = false;

  constructor(contents: string) {
    super();
    this.setMaxListeners(0);
    this.#contents = contents;
  }

  /** Other schedulers fill hosts too, so nothing is decided while any feed is lost. */
  get obstacle(): string | undefined {
    const lost = this.all.find((feed) => feed.lostMs > 0);
    if (lost) return `cannot follow ${lost.kind.plural}: ${lost.status.problem}`;
    return this.#isCurrent ? undefined : `${this.#contents} are still loading`;
  }

  /** Begins a leader's term: only a list made now shows all that the last leader has bound. */
  async catchUp(term: AbortSignal): Promise<void> {
    await Promise.all(this.all.map((feed) => feed.relist(term)));
    if (term.aborted) return;
    this.#isCurrent = true;
    term.addEventListener("abort", () => (this.#isCurrent = false));
  }
}
