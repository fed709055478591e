import { hasReason } from "../../adapters/store/api-error.ts";
import { pagesOf, refOf, type Store } from "../../adapters/store/store.ts";
import type { Decision } from "../../core/engine/decision.ts";
import { messageOf } from "../../core/problems.ts";
import { type HistoryEntry, historyKind } from "../../core/resources/history.ts";
import { writeEvent } from "../../runtime/events.ts";
import type { Log } from "../../runtime/log.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { AnyScheduler, Aside } from "../../runtime/scheduler/scheduler.ts";
import { repeat } from "../../runtime/timing.ts";
import { historyName, keptEntries, recorded } from "./history-entries.ts";

export type HistoryParts = Readonly<{
  store: Store;
  scheduler: AnyScheduler;
  /** For the pipelines that do not say. */
  isOnByDefault: boolean;
  keepMs: number;
  /** Only a cluster has Events. */
  withEvents: boolean;
  log: Log;
}>;

const managedBy = "app.kubernetes.io/managed-by";

/** The journal is the record, so a store that cannot keep up loses Histories, and no more. */
const maxWaiting = 2000;

/** Writes Histories behind the answers. Decisions that pile up for a workload take one write. */
export async function keepHistories(parts: HistoryParts, signal: AbortSignal): Promise<void> {
  const { scheduler, isOnByDefault, keepMs, log } = parts;
  const waiting = new Map<string, readonly Decision[]>();
  const loop = new ReconcileLoop("histories", flush, log);
  let isInUse = isOnByDefault;

  async function flush(name: string) {
    const decisions = waiting.get(name) ?? [];
    await write(parts, name, decisions);
    const later = waiting.get(name)?.filter((it) => !decisions.includes(it)) ?? [];
    if (later.length > 0) waiting.set(name, later);
    else waiting.delete(name);
  }

  function enqueue(decision: Decision, { wantsHistory = isOnByDefault }: Aside) {
    if (!wantsHistory || decision.mode !== "claim") return;
    isInUse = true;
    const name = historyName(decision);
    if (waiting.size >= maxWaiting && !waiting.has(name)) {
      return log.warn({ name }, "too many Histories are waiting; skipped one");
    }
    waiting.set(name, [...(waiting.get(name) ?? []).slice(-keptEntries), decision]);
    loop.mark(name);
  }

  const onFailure = (error: unknown) =>
    log.warn({ cause: messageOf(error) }, "cannot clean up Histories");
  scheduler.on("decided", enqueue);
  await Promise.all([
    loop.run(signal),
    repeat(
      Math.min(keepMs, 3_600_000),
      signal,
      () => isInUse && sweep(parts, signal).catch(onFailure),
    ),
  ]);
  scheduler.off("decided", enqueue);
}

async function write(parts: HistoryParts, name: string, decisions: readonly Decision[]) {
  const { store, withEvents, log } = parts;
  const [first] = decisions;
  if (!first) return;
  const { domain, workloadId, workload } = first;
  const object =
    (await store.get({ kind: historyKind, name })) ??
    (await store.create(historyKind, {
      apiVersion: historyKind.apiVersion,
      kind: historyKind.kind,
      metadata: { name, labels: { [managedBy]: "berth" } },
      spec: { schedulingDomain: domain, resourceID: workloadId, availabilityZone: workload.zone },
    }));
  const status = recorded(historyKind.schema.safeParse(object).data?.status, decisions, Date.now());
  await store.replace(historyKind, { ...object, status }, "status");
  if (withEvents && status.current) {
    await writeEvent(store, object, occurrenceOf(domain, status.current), log);
  }
}

function occurrenceOf(domain: string, entry: HistoryEntry) {
  const outcome = entry.successful
    ? ({ type: "Normal", reason: "SchedulingSucceeded", action: "Scheduled" } as const)
    : ({ type: "Warning", reason: "SchedulingFailed", action: "FailedScheduling" } as const);
  const note = entry.explanation?.split("\n\n")[0];
  return { ...outcome, note, reportingController: `berth-${domain}-scheduler` };
}

/** Deletes Berth's own old Histories of workloads that no host has. */
async function sweep({ store, scheduler, keepMs }: HistoryParts, signal: AbortSignal) {
  for await (const { items } of pagesOf(store, historyKind)) {
    for (const object of items) {
      if (signal.aborted || scheduler.problem) return;
      const history = historyKind.schema.safeParse(object).data;
      if (history?.metadata.labels?.[managedBy] !== "berth") continue;
      const { metadata, spec, status } = history;
      const time = Date.parse(status?.current?.timestamp ?? metadata.creationTimestamp ?? "");
      if (spec.schedulingDomain !== scheduler.domain.name || time + keepMs > Date.now()) continue;
      const fleet = scheduler.ledger.view();
      if (fleet.hostsRunning(spec.resourceID)[0] || fleet.holdsOf(spec.resourceID)[0]) continue;
      await store.delete(refOf(historyKind, object), metadata.resourceVersion).catch((error) => {
        if (!hasReason(error, "Conflict", "NotFound")) throw error;
      });
    }
  }
}
