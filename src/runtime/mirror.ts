import { EventEmitter, once } from "node:events";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { hasReason } from "../adapters/store/api-error.ts";
import { type Change, keyOf, pagesOf, type Store } from "../adapters/store/store.ts";
import { check, describeProblem, messageOf } from "../core/problems.ts";
import type { Kind, KindName, Resource } from "../core/resources/kind.ts";
import type { Log } from "./log.ts";
import { backoffMs, pause } from "./timing.ts";

/** Gets an object whenever it changes, and nothing once it is gone. The key is `keyOf` it. */
export type Consumer<T> = (key: string, object: T | undefined) => void;

export type MirrorStatus = Readonly<{
  kind: string;
  synced: boolean;
  objects: number;
  lastChange?: string | undefined;
  problem?: string | undefined;
}>;

export type MirrorOptions = Readonly<{
  namespace?: string | undefined;
  /** A cluster without this kind's CRD simply has none of it. */
  optional?: boolean;
}>;

export type Source = Pick<Store, "list" | "watch">;

/** A mirror, whatever it mirrors. */
export type Feed = Pick<Mirror<unknown>, keyof Mirror<unknown>>;

const missingKindPollMs = 5000;

/**
 * Keeps a consumer in step with one kind: lists, watches, and lists again whenever the watch is
 * lost. It keeps no objects itself, only their versions.
 */
export class Mirror<T> {
  readonly kind: KindName;
  readonly #store: Source;
  readonly #schema: Kind<T>["schema"];
  readonly #consume: Consumer<T>;
  readonly #log: Log;
  readonly #options: MirrorOptions;
  readonly #versions = new Map<string, string | undefined>();
  readonly #progress = new EventEmitter().setMaxListeners(0);
  /** Each round is one list and the watch after it. */
  #round = { number: 0, end: new AbortController() };
  #listedRound = 0;
  #lastChange: number | undefined;
  #problem: string | undefined;
  #lostAt: number | undefined;

  constructor(
    store: Source,
    kind: Kind<T>,
    consume: Consumer<T>,
    log: Log,
    options: MirrorOptions = {},
  ) {
    this.kind = kind;
    this.#store = store;
    this.#schema = kind.schema;
    this.#consume = consume;
    this.#log = log;
    this.#options = options;
  }

  get status(): MirrorStatus {
    return {
      kind: this.kind.kind,
      synced: this.#listedRound > 0,
      objects: this.#versions.size,
      lastChange: this.#lastChange ? new Date(this.#lastChange).toISOString() : undefined,
      problem: this.#problem,
    };
  }

  /** For how long it has been unable to follow the store. */
  get lostMs(): number {
    return this.#lostAt === undefined ? 0 : performance.now() - this.#lostAt;
  }

  /** Resolves once the first list is in, or the signal aborts, and goes on in the background. */
  start(signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", () => this.#round.end.abort(), { once: true });
    void this.#run(signal);
    return this.synced(signal);
  }

  synced(signal: AbortSignal): Promise<void> {
    return this.#until(() => this.#listedRound > 0, signal);
  }

  /** Resolves once a list that began after this call is in. */
  relist(signal: AbortSignal): Promise<void> {
    const { number, end } = this.#round;
    end.abort();
    return this.#until(() => this.#listedRound > number, signal);
  }

  /** Resolves once the consumer has had this version of the object, or a later one. */
  caughtUpWith({ metadata }: Resource, signal: AbortSignal): Promise<void> {
    const version = () => Number(this.#versions.get(keyOf(metadata)));
    return this.#until(() => version() >= Number(metadata.resourceVersion), signal);
  }

  async #until(isReached: () => boolean, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !isReached()) {
      await once(this.#progress, "step", { signal }).catch(() => {});
    }
  }

  async #run(signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      this.#round = { number: this.#round.number + 1, end: new AbortController() };
      const round = this.#round.end.signal;
      try {
        const version = await this.#list(round);
        if (round.aborted) continue;
        this.#listed(undefined);
        const onChange = (change: Change) => {
          failures = 0;
          this.#apply(change);
        };
        await this.#store.watch(this.kind, version, onChange, round, this.#options.namespace);
      } catch (error) {
        if (!round.aborted) await pause(this.#recover(error, ++failures), round);
      }
    }
  }

  /** Says how long to wait before the next round. */
  #recover(error: unknown, failures: number): number {
    const isMissing = hasReason(error, "NotFound");
    if (isMissing && this.#options.optional && this.#versions.size === 0) {
      this.#listed("its CRD is not installed");
      return missingKindPollMs;
    }
    if (hasReason(error, "Expired")) return backoffMs(failures);
    const problem = isMissing
      ? "its CRD is not installed; run: berth crds | kubectl apply -f -"
      : messageOf(error);
    if (!this.#lostAt) this.#log.warn({ kind: this.kind.kind, problem }, "cannot follow the store");
    this.#problem = problem;
    this.#lostAt ??= performance.now();
    // A missing permission may stay missing for good, and each attempt is a line in an audit log.
    const isDenied = hasReason(error, "Forbidden") && this.#listedRound === 0;
    return backoffMs(failures, isDenied ? 30_000 : undefined);
  }

  #listed(problem: string | undefined): void {
    this.#listedRound = this.#round.number;
    this.#problem = problem;
    this.#lostAt = undefined;
    this.#progress.emit("step");
  }

  async #list(signal: AbortSignal): Promise<string> {
    const missing = new Set(this.#versions.keys());
    const { namespace } = this.#options;
    let version = "";
    for await (const page of pagesOf(this.#store, this.kind, { limit: 200, namespace })) {
      version ||= page.resourceVersion;
      for (const object of page.items) {
        missing.delete(keyOf(object.metadata));
        this.#take(object);
      }
      await yieldToOthers();
      if (signal.aborted) return version;
    }
    // Only a complete list is evidence that something is gone.
    for (const name of missing) this.#drop(name);
    return version;
  }

  #apply({ type, object }: Change): void {
    const { namespace } = this.#options;
    if (namespace && object.metadata.namespace !== namespace) return;
    if (type === "DELETED") this.#drop(keyOf(object.metadata));
    else this.#take(object);
    this.#progress.emit("step");
  }

  #take(object: Resource): void {
    const name = keyOf(object.metadata);
    const { resourceVersion } = object.metadata;
    if (this.#versions.get(name) === resourceVersion) return;
    this.#versions.set(name, resourceVersion);
    this.#lastChange = Date.now();
    const checked = check(this.#schema, object);
    if (checked.ok) {
      this.#consume(name, checked.value);
      return;
    }
    const problems = checked.problems.map(describeProblem);
    const message = "ignored an invalid object, and kept its last valid version if there was one";
    this.#log.warn({ kind: this.kind.kind, name, problems }, message);
  }

  #drop(name: string): void {
    if (!this.#versions.delete(name)) return;
    this.#lastChange = Date.now();
    this.#consume(name, undefined);
  }
}
