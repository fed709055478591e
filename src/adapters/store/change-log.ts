import { once } from "node:events";
import { resource } from "../../core/resources/kind.ts";
import { ApiError } from "./api-error.ts";
import type { Change } from "./store.ts";

/** Kept as text, which takes a fraction of the memory. */
type Entry = Readonly<{ version: number; kind: string; type: Change["type"]; text: string }>;

type Watcher = Readonly<{
  kind: string;
  onChange(change: Change): void;
  fail(error: unknown): void;
}>;

const maxCharacters = 8 * 2 ** 20;

/** The latest changes, for watchers that start a little behind. */
export class ChangeLog {
  readonly #entries = new Set<Entry>();
  readonly #watchers = new Set<Watcher>();
  #characters = 0;
  /** Every change after this version is here. */
  #floor: number;
  #latest: number;

  constructor(version: number) {
    this.#floor = version;
    this.#latest = version;
  }

  append(entry: Entry, change: Change): void {
    this.#latest = entry.version;
    this.#entries.add(entry);
    this.#characters += entry.text.length;
    for (const oldest of this.#entries) {
      if (this.#characters <= maxCharacters) break;
      this.#entries.delete(oldest);
      this.#characters -= oldest.text.length;
      this.#floor = oldest.version;
    }
    for (const watcher of this.#watchers) {
      try {
        if (watcher.kind === entry.kind) watcher.onChange(change);
      } catch (error) {
        // The write has happened, so the failure belongs to the watcher alone.
        this.#watchers.delete(watcher);
        watcher.fail(error);
      }
    }
  }

  async watch(kind: string, after: number, onChange: Watcher["onChange"], signal: AbortSignal) {
    if (!(after >= this.#floor && after <= this.#latest)) {
      throw new ApiError("Expired", `the changes after version ${after} are not known; list again`);
    }
    for (const entry of this.#entries) {
      if (entry.version <= after || entry.kind !== kind) continue;
      onChange({ type: entry.type, object: resource.parse(JSON.parse(entry.text)) });
    }
    if (signal.aborted) return;
    await new Promise((resolve, fail) => {
      const watcher = { kind, onChange, fail };
      this.#watchers.add(watcher);
      once(signal, "abort").then(() => resolve(this.#watchers.delete(watcher)), fail);
    });
  }
}
