import { EventEmitter, once } from "node:events";
import { messageOf } from "../../core/problems.ts";
import type { Log } from "../../runtime/log.ts";
import { pause, repeat } from "../../runtime/timing.ts";
import type { ClaimWatch } from "./claim-watch.ts";
import type { Pace } from "./reader.ts";
import type { Sync } from "./sync.ts";

type Parts = Readonly<{
  sync: Sync;
  claims: ClaimWatch;
  pace: Pace;
  /** After each pass, with the hosts that it found right and the time when it began. */
  onPass(inStep: readonly string[], startedAt: number): void;
  log: Log;
}>;

type Job = "sync" | "claims" | "groups" | "servers";

const pollsPerGroupList = 5;
const mostUrgentHosts = 16;

/** Follows the cloud for one term of office. Every job outlasts its failures. */
export class Follower {
  readonly #parts: Parts;
  readonly #troubles = new Map<Job, string>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #touched = new Set<string>();
  #urgent = new Set<string>();
  #passes = { begun: 0, ended: 0, lastMs: 0 };
  #lastGood: number | undefined;
  #lastChange: number | undefined;
  #failure: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get hasSynced(): boolean {
    return this.#lastGood !== undefined;
  }

  /** Why the last pass failed as a whole. */
  get failure(): string | undefined {
    return this.#failure;
  }

  get status() {
    const [trouble] = this.#troubles.values();
    const good = this.#lastGood;
    const age = this.#failure && good && Math.round((Date.now() - good) / 1000);
    return {
      synced: this.hasSynced,
      objects: this.#parts.sync.picture.hosts.size,
      lastChange: this.#lastChange ? new Date(this.#lastChange).toISOString() : undefined,
      problem: age ? `keeping the figures of ${age} s ago: ${this.#failure}` : trouble,
    };
  }

  async run(signal: AbortSignal): Promise<void> {
    const { sync, pace } = this.#parts;
    const every = async (ms: number, job: Job, work: () => Promise<void>) => {
      await pause(ms, signal);
      await repeat(ms, signal, () => this.hasSynced && this.#attempt(job, work, signal));
    };
    await Promise.all([
      this.#keepSyncing(signal),
      every(pace.pollMs / 2, "claims", () => this.#reviewClaims(signal)),
      every(pace.pollMs * pollsPerGroupList, "groups", () => sync.reader.readGroupsIfDue(signal)),
      every(pace.sweepMs, "servers", () => sync.reader.readAllServers(signal)),
    ]);
  }

  /** Reads these hosts and the open claims afresh, and gives up after the time. */
  async catchUp(hosts: readonly string[], withinMs: number): Promise<void> {
    if (this.#failure || this.#passes.lastMs > withinMs * 2) return;
    const signal = AbortSignal.timeout(withinMs);
    for (const host of hosts) if (this.#urgent.size < mostUrgentHosts) this.#urgent.add(host);
    const wanted = this.#passes.begun + 1;
    this.#events.emit("wake");
    const passed = async () => {
      while (this.#passes.ended < wanted) await once(this.#events, "pass", { signal });
    };
    const looks = Promise.allSettled([passed(), this.#parts.claims.review(new Set(), signal)]);
    // A call that waits for its turn does not heed the signal.
    await Promise.race([looks, once(signal, "abort")]);
  }

  async #keepSyncing(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const startedAt = performance.now();
      this.#passes.begun++;
      this.#failure = await this.#attempt("sync", () => this.#pass(startedAt, signal), signal);
      this.#passes.lastMs = performance.now() - startedAt;
      this.#passes.ended++;
      this.#events.emit("pass");
      await this.#rest(signal);
    }
  }

  async #rest(signal: AbortSignal): Promise<void> {
    if (this.#urgent.size > 0 && !this.#failure) return;
    const timer = setTimeout(() => this.#events.emit("wake"), this.#parts.pace.pollMs);
    await once(this.#events, "wake", { signal }).catch(() => {});
    clearTimeout(timer);
  }

  async #pass(startedAt: number, signal: AbortSignal): Promise<string | undefined> {
    const { sync, onPass, log } = this.#parts;
    const urgent = this.#urgent;
    this.#urgent = new Set();
    const { touched, inStep, failures, hasWritten } = await sync.pass(urgent, signal);
    const ms = Math.round(performance.now() - startedAt);
    const about = { hosts: inStep.length, servers: sync.picture.servers.size, ms };
    log[this.hasSynced ? "debug" : "info"](about, "read the cloud");
    for (const id of touched) this.#touched.add(id);
    this.#lastGood = Date.now();
    if (hasWritten) this.#lastChange = this.#lastGood;
    onPass(inStep, startedAt);
    const more = failures.length > 1 ? ` (and ${failures.length - 1} more hosts)` : "";
    return failures[0] && failures[0] + more;
  }

  #reviewClaims(signal: AbortSignal): Promise<void> {
    const touched = new Set(this.#touched);
    this.#touched.clear();
    return this.#parts.claims.review(touched, signal);
  }

  /** The work may return a trouble that it got past. Only one that it throws is passed on. */
  async #attempt(job: Job, work: () => Promise<unknown>, signal: AbortSignal) {
    try {
      const trouble = await work();
      this.#note(job, typeof trouble === "string" ? trouble : undefined);
      return undefined;
    } catch (error) {
      if (!signal.aborted) this.#note(job, messageOf(error));
      return messageOf(error);
    }
  }

  /** Logs a trouble when it starts and ends, and not at each retry. */
  #note(job: Job, cause: string | undefined): void {
    const { log } = this.#parts;
    if (cause === undefined) {
      if (this.#troubles.delete(job)) log.info({ job }, "the inventory works again");
      return;
    }
    if (!this.#troubles.has(job)) log.warn({ job, cause }, "the inventory failed; will try again");
    this.#troubles.set(job, cause);
  }
}
