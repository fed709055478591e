import type { Clock } from "./clock.ts";

/** What has happened in one run: counted by kind, and in words for whoever listens. */
export class Trace {
  readonly counts = new Map<string, number>();
  readonly #clock: Clock;
  readonly #onLine: ((line: string) => void) | undefined;

  constructor(clock: Clock, onLine: ((line: string) => void) | undefined) {
    this.#clock = clock;
    this.#onLine = onLine;
  }

  /** An event of the census. */
  note(event: string, detail = ""): void {
    this.count(event);
    this.tell(() => (detail ? `${event}: ${detail}` : event));
  }

  count(event: string): void {
    this.counts.set(event, (this.counts.get(event) ?? 0) + 1);
  }

  /** Nothing is put into words unless somebody listens. */
  tell(words: () => string): void {
    if (!this.#onLine) return;
    const { now, actor } = this.#clock;
    const text = words().replace(serverIds, "vm-$1");
    this.#onLine(`${(now / 1000).toFixed(3).padStart(8)} ${actor.name.padEnd(6)} ${text}`);
  }
}

const serverIds = /d{8}-0000-4000-8000-0*(\d+)/g;
