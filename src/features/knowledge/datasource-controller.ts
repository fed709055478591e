import type { Cloud } from "../../adapters/openstack/cloud.ts";
import type { Store } from "../../adapters/store/store.ts";
import { sameJson, withoutNulls } from "../../core/json.ts";
import {
  type Datasource,
  datasourceKind,
  planOf,
  type SyncPlan,
} from "../../core/resources/datasource.ts";
import { withConditions } from "../../core/resources/fields.ts";
import { Turns } from "../../core/turns.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { RowStore } from "../../runtime/row-store.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import { Logins } from "./logins.ts";
import { type Outcome, openStackReader, prometheusReader, type Reader } from "./readers.ts";
import type { SyncMeter } from "./sync-metrics.ts";
import { figuresOf, readinessOf, type SyncState } from "./sync-status.ts";

type Parts = Readonly<{
  store: Store;
  rows: RowStore;
  /** Of a Secret whose reference names none. */
  namespace: string;
  /** For a Datasource that names no Secret. */
  cloud: Cloud | undefined;
  meter: SyncMeter;
  log: Log;
}>;

/** The work on one version of one Datasource's spec. */
type Job = {
  readonly datasource: Datasource;
  readonly plan: SyncPlan;
  readonly end: AbortController;
  state: SyncState;
};

type Plan = Exclude<SyncPlan, { kind: "none" }>;

const maxRetryMs = 60_000;
const queriesAtOnce = 4;

/** Keeps the rows of every Datasource fresh for one term of a leader, and then lets them go. */
export class DatasourceController {
  readonly #parts: Parts;
  readonly #logins: Logins;
  readonly #statuses: ReconcileLoop;
  readonly #queries = new Turns(queriesAtOnce);
  readonly #jobs = new Map<string, Job>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#logins = new Logins(parts);
    this.#statuses = new ReconcileLoop("datasources", (name) => this.#report(name), parts.log);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { store, log } = this.#parts;
    const notice = (name: string, it: Datasource | undefined) => {
      if (!signal.aborted) this.#notice(name, it);
    };
    await new Mirror(store, datasourceKind, notice, log, { optional: true }).start(signal);
    await this.#statuses.run(signal);
    for (const name of this.#jobs.keys()) this.#notice(name, undefined);
    this.#logins.close();
  }

  #notice(name: string, datasource: Datasource | undefined): void {
    const { rows } = this.#parts;
    const old = this.#jobs.get(name);
    if (old && datasource && isSameSpec(old.datasource, datasource)) return;
    old?.end.abort();
    if (!datasource) {
      this.#jobs.delete(name);
      rows.drop(name);
      return;
    }
    const plan = planOf(datasource);
    if (!sameJson(sourceOf(old?.plan), sourceOf(plan))) rows.drop(name);
    const state = plan.kind === "none" ? plan : ({ kind: "starting" } as const);
    const job = { datasource, plan, state, end: new AbortController() };
    this.#jobs.set(name, job);
    // Rows that outlive an edit keep their status until the sync that it starts has ended.
    if (!rows.of(name)) this.#statuses.mark(name);
    if (plan.kind !== "none") void this.#keepSynced(job, plan);
  }

  #readerFor({ kind, source }: Plan): Reader {
    return kind === "openstack"
      ? openStackReader(source, this.#logins)
      : prometheusReader(source, this.#logins, this.#queries);
  }

  async #keepSynced(job: Job, plan: Plan): Promise<void> {
    const { name } = job.datasource.metadata;
    const { signal } = job.end;
    const { meter, log } = this.#parts;
    const read = this.#readerFor(plan);
    for (let failures = 0, hasSynced = false; !signal.aborted; ) {
      const startedAt = performance.now();
      const outcome = await read(job.datasource, signal);
      if (signal.aborted) return;
      meter(plan.source, name, (performance.now() - startedAt) / 1000, outcome);
      hasSynced ||= outcome.kind === "synced";
      // Rows from before an edit are not this reader's to expire.
      if (hasSynced) this.#keep(job.datasource, plan, outcome);
      failures = outcome.kind === "failed" ? failures + 1 : 0;
      const retryMs = backoffMs(failures + 3, Math.min(plan.intervalMs, maxRetryMs));
      const waitMs = failures > 0 ? retryMs : plan.intervalMs;
      const { reason } = outcome;
      const nextAt = Date.now() + waitMs;
      if (outcome.kind === "synced") {
        job.state = { kind: "synced", nextAt, reason, remarks: outcome.remarks };
      } else {
        job.state = { kind: "failed", nextAt, reason, cause: outcome.cause };
        if (failures === 1) log.warn({ name, reason, cause: outcome.cause }, "cannot sync");
      }
      this.#statuses.mark(name);
      await pause(waitMs, signal);
    }
  }

  #keep({ metadata, spec }: Datasource, { maxAgeMs }: Plan, outcome: Outcome): void {
    const { rows } = this.#parts;
    const origin = { datasource: metadata.name, domain: spec.schedulingDomain };
    const held = rows.of(metadata.name);
    if (outcome.kind === "synced") {
      rows.put({ ...origin, ...outcome.content, maxAgeMs, syncedAt: Date.now() });
    } else if (held && outcome.remaining) {
      rows.put({ ...held, rows: outcome.remaining });
    }
  }

  async #report(name: string): Promise<void> {
    const { store, rows } = this.#parts;
    const ref = { kind: datasourceKind, name };
    const stored = datasourceKind.schema.safeParse(await store.get(ref)).data;
    const job = this.#jobs.get(name);
    if (!stored || !job || !isSameSpec(job.datasource, stored)) return;
    const held = rows.of(name);
    if (held && job.state.kind === "starting") return;
    const { generation, resourceVersion } = stored.metadata;
    const ready = { ...readinessOf(job.state, held), observedGeneration: generation };
    const conditions = withConditions(stored.status?.conditions, [ready], Date.now());
    const status = { ...figuresOf(job.state, held), conditions };
    if (sameJson(withoutNulls({ ...stored.status, ...status }), stored.status)) return;
    await store.patch(ref, { metadata: { resourceVersion }, status }, "status");
  }
}

const isSameSpec = (a: Datasource, b: Datasource) =>
  a.metadata.uid === b.metadata.uid && a.metadata.generation === b.metadata.generation;

const sourceOf = (plan: SyncPlan | undefined) => (plan?.kind === "none" ? undefined : plan?.source);
