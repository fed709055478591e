import type { Cloud } from "../../adapters/openstack/cloud.ts";
import { Incomplete, readTable } from "../../adapters/openstack/tables.ts";
import { OpenStackError } from "../../adapters/openstack/transport.ts";
import type { Store } from "../../adapters/store/store.ts";
import { sameJson, withoutNulls } from "../../core/json.ts";
import { messageOf } from "../../core/problems.ts";
import {
  type Datasource,
  datasourceKind,
  type OpenStackSource,
  planOf,
  type SyncPlan,
} from "../../core/resources/datasource.ts";
import { withConditions } from "../../core/resources/fields.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { RowStore } from "../../runtime/row-store.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import { LoginProblem, Logins } from "./logins.ts";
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

const maxRetryMs = 60_000;

/** Keeps the rows of every Datasource fresh for one term of a leader, and then lets them go. */
export class DatasourceController {
  readonly #parts: Parts;
  readonly #logins: Logins;
  readonly #statuses: ReconcileLoop;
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
    const plan = planOf(datasource.spec);
    if (!sameJson(sourceOf(old?.plan), sourceOf(plan))) rows.drop(name);
    const state = plan.kind === "none" ? plan : ({ kind: "starting" } as const);
    const job = { datasource, plan, state, end: new AbortController() };
    this.#jobs.set(name, job);
    // Rows that outlive an edit keep their status until the sync that it starts has ended.
    if (!rows.of(name)) this.#statuses.mark(name);
    if (plan.kind === "openstack") void this.#keepSynced(job, plan.source, plan.intervalMs);
  }

  async #keepSynced(job: Job, source: OpenStackSource, intervalMs: number): Promise<void> {
    const { name } = job.datasource.metadata;
    const { signal } = job.end;
    for (let failures = 0; !signal.aborted; ) {
      const startedAt = performance.now();
      const failure = await this.#sync(job, source).then(() => undefined, failureOf);
      if (signal.aborted) return;
      this.#parts.meter(source.table, name, (performance.now() - startedAt) / 1000, !failure);
      if (failure && failures === 0) this.#parts.log.warn({ name, ...failure }, "cannot sync");
      failures = failure ? failures + 1 : 0;
      const waitMs = failure
        ? backoffMs(failures + 3, Math.min(intervalMs, maxRetryMs))
        : intervalMs;
      const nextAt = Date.now() + waitMs;
      job.state = failure ? { kind: "failed", nextAt, ...failure } : { kind: "synced", nextAt };
      this.#statuses.mark(name);
      await pause(waitMs, signal);
    }
  }

  async #sync({ datasource, end: { signal } }: Job, source: OpenStackSource): Promise<void> {
    const { metadata, spec } = datasource;
    const { table, deletedWithinMs } = source;
    const cloud = await this.#logins.clientFor(source, spec.ssoSecretRef);
    const rows = await readTable(table, { cloud, deletedWithinMs, signal });
    signal.throwIfAborted();
    const origin = { datasource: metadata.name, domain: spec.schedulingDomain };
    this.#parts.rows.put({ ...origin, table, rows, syncedAt: Date.now() });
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

const sourceOf = (plan: SyncPlan | undefined) => (plan?.kind === "openstack" ? plan.source : null);

function failureOf(error: unknown) {
  return { reason: reasonFor(error), cause: messageOf(error) };
}

function reasonFor(error: unknown): string {
  if (error instanceof LoginProblem) return error.reason;
  if (error instanceof Incomplete) return "OpenStackDatasourceSyncIncomplete";
  if (OpenStackError.has(error, 401)) return "KeystoneAuthenticationFailed";
  return "OpenStackDatasourceSyncFailed";
}
