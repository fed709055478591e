import { ApiError } from "../../adapters/store/api-error.ts";
import { refOf, type Store } from "../../adapters/store/store.ts";
import { parse } from "../../core/problems.ts";
import type { Kind } from "../../core/resources/kind.ts";
import { Turns } from "../../core/turns.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import type { Subject } from "./trade.ts";

/** The subject as the API server has it now, unless it is gone or another has its name. */
export async function reread<S extends Subject>(store: Store, kind: Kind<S>, known: S) {
  const object = await store.get(refOf(kind, known));
  return object && object.metadata.uid === known.metadata.uid
    ? parse(kind.schema, object)
    : undefined;
}

/** How one kind of subject is bound. */
export type Binding<S> = Readonly<{
  kind: Kind<S>;
  hostOf(subject: S): string | undefined;
  /** The API server must refuse it for a subject that is bound already. */
  write(subject: S, host: string): Promise<unknown>;
}>;

/** More gain nothing: an API server is as fast with these as with hundreds. */
const bindingsAtOnce = 32;

/** A server's own fault may hide a write that still goes through, so it is not believed at once. */
const triesOnFaults = 3;

/** Delivers bindings, many at a time. */
export class Courier<S extends Subject> {
  readonly #store: Store;
  readonly #binding: Binding<S>;
  readonly #term: AbortSignal;
  readonly #turns = new Turns(bindingsAtOnce);

  constructor(store: Store, binding: Binding<S>, term: AbortSignal) {
    this.#store = store;
    this.#binding = binding;
    this.#term = term;
  }

  /**
   * Says whether it bound the subject. It rejects only once that is known to be unbound, as the
   * claim must not end before that: without an answer it asks again for as long as it `isWanted`.
   */
  async bind(subject: S, host: string, isWanted: () => boolean): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#turns.take(async () => isWanted() && this.#write(subject, host));
      } catch (error) {
        const isFinal = error instanceof ApiError && (error.status < 500 || tries >= triesOnFaults);
        const now = isFinal ? await this.#whereIs(subject) : undefined;
        if (now?.isPending) throw error;
        if (now) return now.host === host;
        await pause(backoffMs(tries), this.#term);
      }
    }
  }

  async #write(subject: S, host: string): Promise<true> {
    await this.#binding.write(subject, host);
    return true;
  }

  /** Nothing if that cannot be told. */
  async #whereIs(subject: S) {
    try {
      const now = await reread(this.#store, this.#binding.kind, subject);
      const host = now && this.#binding.hostOf(now);
      return { host, isPending: now !== undefined && !host };
    } catch {
      return undefined;
    }
  }
}
