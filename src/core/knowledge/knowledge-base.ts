import { formatDuration } from "../duration.ts";
import { timestampOf } from "../resources/fields.ts";
import { compareText } from "../text.ts";
import type { ExtractorName } from "./features.ts";
import { type Freshness, isFrom, type Known } from "./known.ts";

/** A Knowledge that someone reads. */
export type Need<E extends ExtractorName = ExtractorName> = Readonly<{
  extractor: E;
  name: string;
  /** A user chose the name. For any other, a Knowledge with the same extractor may stand in. */
  isExact?: boolean;
}>;

/** One Knowledge object, as its readers see it. */
export type KnowledgeEntry = Readonly<{
  name: string;
  extractor: string;
  /** The last good extraction. */
  known: Known | undefined;
  /** Why there is no newer one. */
  problem: string | undefined;
}>;

/** Every Knowledge in full, in the memory of the leader. */
export class KnowledgeBase {
  readonly #entries = new Map<string, KnowledgeEntry>();
  readonly #listeners = new Set<() => void>();

  entries(): KnowledgeEntry[] {
    return [...this.#entries.values()];
  }

  entry(name: string): KnowledgeEntry | undefined {
    return this.#entries.get(name);
  }

  /** The last good extraction, however old. */
  find<E extends ExtractorName>(need: Need<E>): Known<E> | undefined {
    const known = this.#meeting(need)?.known;
    return isFrom(need.extractor, known) ? known : undefined;
  }

  /** For a step. It throws what `lack` says, which leaves the step out with those words. */
  fresh<E extends ExtractorName>(need: Need<E>, now: number): Known<E> {
    const known = this.find(need);
    const lack = this.lack(need, now);
    if (!known || lack) throw new Error(lack);
    return known;
  }

  /** Why a step cannot go by this Knowledge now. The words change only when the cause does. */
  lack(need: Need, now: number): string | undefined {
    const entry = this.#meeting(need);
    if (!entry) return `there is no Knowledge ${need.name} with the extractor ${need.extractor}`;
    const { name, extractor, known, problem } = entry;
    const subject = `the Knowledge ${name}`;
    if (extractor !== need.extractor) return `${subject} needs the extractor ${need.extractor}`;
    if (!known) return `${subject} is not ready: ${problem ?? "it has not been extracted yet"}`;
    if (now >= known.staleAt) return `${subject} is stale: ${describeStaleness(known)}`;
    return known.features.length === 0 ? `${subject} has no features` : undefined;
  }

  /** Calls after each change, and when an entry has gone stale, until the result is called. */
  follow(onChange: () => void): () => void {
    this.#listeners.add(onChange);
    return () => void this.#listeners.delete(onChange);
  }

  put(entry: KnowledgeEntry): void {
    this.#entries.set(entry.name, entry);
    this.#announce();
  }

  drop(name: string): void {
    if (this.#entries.delete(name)) this.#announce();
  }

  #announce(): void {
    for (const listener of this.#listeners) listener();
  }

  #meeting({ name, extractor, isExact }: Need): KnowledgeEntry | undefined {
    const named = this.#entries.get(name);
    if (named || isExact) return named;
    const standIns = this.entries().filter((it) => it.extractor === extractor);
    return standIns.sort((a, b) => compareText(a.name, b.name))[0];
  }
}

export function describeStaleness({ limitedBy, asOf, staleAt }: Freshness): string {
  const maxAge = formatDuration(staleAt - asOf);
  return `the data of ${limitedBy} is from ${timestampOf(asOf)}, more than ${maxAge} ago`;
}
