import { countOf } from "../../core/text.ts";
import type { Log } from "../../runtime/log.ts";
import type { Metrics } from "../../runtime/metrics.ts";
import type { MirrorStatus } from "../../runtime/mirror.ts";
import type { Commitment, Skipped } from "./commitments.ts";
import type { Write } from "./sync-plan.ts";

type Round = Readonly<{
  listed: readonly (Commitment | Skipped)[];
  failures: readonly string[];
  seconds: number;
}>;

const prefix = "committed_resource_syncer_";

/** How the sync with Limes goes, for `berth status`, the log and the metrics. */
export class SyncReport {
  readonly #log: Log;
  readonly #count;
  #last: (Round & Readonly<{ at: string }>) | undefined;
  #refusal: string | undefined;
  #isRefusing = false;

  constructor(metrics: Metrics, log: Log) {
    this.#log = log;
    const family = (name: string, help: string, ...labels: string[]) => ({
      name: prefix + name,
      help,
      labels,
    });
    this.#count = {
      errors: metrics.counter(family("errors_total", "Calls of a sync that failed.")),
      skipped: metrics.counter(family("commitments_skipped_total", "In each sync.", "reason")),
      create: metrics.counter(family("cr_creates_total", "Reservations created.")),
      update: metrics.counter(family("cr_updates_total", "Reservations updated.")),
      delete: metrics.counter(family("cr_deletes_total", "Reservations deleted.")),
      seconds: metrics.histogram(
        family("duration_seconds", "Of a read of Limes."),
        [1, 10, 60, 300],
      ),
    };
    metrics.gauge(family("limes_commitments_active", "Commitments that are reserved for."), () =>
      this.#last ? [[{}, this.status.objects]] : [],
    );
  }

  get status(): MirrorStatus {
    const { listed = [], at } = this.#last ?? {};
    const [first, ...others] = this.#problems;
    return {
      kind: "Limes",
      synced: at !== undefined,
      objects: listed.filter(({ kind }) => kind !== "skipped").length,
      lastChange: at,
      problem: others.length > 0 ? `${first} (and ${countOf(others.length, "other")})` : first,
    };
  }

  /** Until the next sync, nothing is worth writing. */
  get isRefusing(): boolean {
    return this.#isRefusing;
  }

  get #problems(): string[] {
    const { listed = [], failures = [] } = this.#last ?? {};
    const skipped = listed.flatMap((it) => (it.kind === "skipped" ? it.message : []));
    return [...(this.#refusal ? [this.#refusal] : []), ...failures, ...skipped];
  }

  synced(round: Round): void {
    const told = new Set(this.#problems);
    this.#last = { ...round, at: new Date().toISOString() };
    this.#isRefusing = false;
    const news = this.#problems.filter((it) => !told.has(it));
    for (const problem of news.slice(0, 100)) this.#log.warn({ problem }, "not synced from Limes");
    this.#count.errors({}, round.failures.length);
    this.#count.seconds({}, round.seconds);
    for (const it of round.listed)
      if (it.kind === "skipped") this.#count.skipped({ reason: it.reason });
  }

  wrote(kind: Write["kind"]): void {
    this.#count[kind]({});
    if (kind !== "delete") this.#refusal = undefined;
  }

  refuse(problem: string): void {
    if (!this.#refusal) this.#log.warn({ problem }, "not synced from Limes");
    this.#refusal = problem;
    this.#isRefusing = true;
  }

  reset(): void {
    this.#last = undefined;
    this.#isRefusing = false;
    this.#refusal = undefined;
  }
}
