import { setImmediate as yieldToOthers } from "node:timers/promises";
import { hasReason } from "../adapters/store/api-error.ts";
import { pagesOf, type Store } from "../adapters/store/store.ts";
import { check, describeProblem, messageOf } from "../core/problems.ts";
import type { Kind, Resource } from "../core/resources/kind.ts";
import type { Log } from "./log.ts";
import { backoffMs, pause } from "./timing.ts";

/** Gets an object whenever it changes, and nothing once it is gone. */
export type Consumer<T> = (name: string, object: T | undefined) => void;

export type MirrorStatus = Readonly<{
  kind: string;
  synced: boolean;
  objects: number;
  lastChange?: string | undefined;
  problem?: string | undefined;
}>;

/**
 * Keeps a consumer in step with one cluster-scoped kind: lists, watches, and lists again
 * whenever the watch is lost. It keeps no objects itself, only their versions.
 */
export class Mirror<T> {
  readonly #store: Store;
  readonly #kind: Kind<T>;
  readonly #consume: Consumer<T>;
  readonly #log: Log;
  readonly #versions = new Map<string, string | undefined>();
  #synced = false;
  #lastChange: number | undefined;
  #problem: string | undefined;

  constructor(store: Store, kind: Kind<T>, consume: Consumer<T>, log: Log) {
    this.#store = store;
    this.#kind = kind;
    this.#consume = consume;
    this.#log = log;
  }

  get status(): MirrorStatus {
    return {
      kind: this.#kind.kind,
      synced: this.#synced,
      objects: this.#versions.size,
      lastChange: this.#lastChange ? new Date(this.#lastChange).toISOString() : undefined,
      problem: this.#problem,
    };
  }

  /** Resolves once the first list is in, or the signal aborts, and goes on in the background. */
  start(signal: AbortSignal): Promise<void> {
    return new Promise((onSynced) => void this.#run(signal, onSynced).finally(onSynced));
  }

  async #run(signal: AbortSignal, onSynced: () => void): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      try {
        const version = await this.#list(signal);
        if (signal.aborted) return;
        this.#synced = true;
        this.#problem = undefined;
        failures = 0;
        onSynced();
        await this.#store.watch(
          this.#kind,
          version,
          ({ type, object }) =>
            type === "DELETED" ? this.#drop(object.metadata.name) : this.#take(object),
          signal,
        );
      } catch (error) {
        if (signal.aborted) return;
        if (!hasReason(error, "Expired")) this.#report(messageOf(error));
        await pause(backoffMs(++failures), signal);
      }
    }
  }

  async #list(signal: AbortSignal): Promise<string> {
    const missing = new Set(this.#versions.keys());
    let version = "";
    for await (const page of pagesOf(this.#store, this.#kind, { limit: 200 })) {
      version ||= page.resourceVersion;
      for (const object of page.items) {
        missing.delete(object.metadata.name);
        this.#take(object);
      }
      await yieldToOthers();
      if (signal.aborted) return version;
    }
    // Only a complete list is evidence that something is gone.
    for (const name of missing) this.#drop(name);
    return version;
  }

  #take(object: Resource): void {
    const { name, resourceVersion } = object.metadata;
    if (this.#versions.get(name) === resourceVersion) return;
    this.#versions.set(name, resourceVersion);
    this.#lastChange = Date.now();
    const checked = check(this.#kind.schema, object);
    if (checked.ok) {
      this.#consume(name, checked.value);
      return;
    }
    const problems = checked.problems.map(describeProblem);
    this.#log.warn(
      { kind: this.#kind.kind, name, problems },
      "kept the last valid version of an object",
    );
  }

  #drop(name: string): void {
    if (!this.#versions.delete(name)) return;
    this.#lastChange = Date.now();
    this.#consume(name, undefined);
  }

  #report(problem: string): void {
    if (problem !== this.#problem)
      this.#log.warn({ kind: this.#kind.kind, problem }, "cannot follow the store");
    this.#problem = problem;
  }
}
