import { createHash } from "node:crypto";
import { hasReason } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import { replacementPatch, sameJson } from "../../core/json.ts";
import type { Move } from "../../core/ledger/holds.ts";
import {
  type Descheduling,
  deschedulingLabels,
  endingOf,
  deschedulingKind as kind,
} from "../../core/resources/descheduling.ts";
import { type Condition, timestampOf, withConditions } from "../../core/resources/fields.ts";
import { isOutcome, type Report } from "./report.ts";

export const refType = "novaServerUUID";
export const hostType = "novaComputeHostName";

/** Starts the owner of a move that a Descheduling asked for. Its `requestId` is the uid. */
export const requestOwner = "descheduling/";

/** A planned move's name comes from its hold, so that a crash cannot leave it with two. */
export function recordNameOf({ owner, workloadId, requestId, madeAt }: Move): string {
  if (owner.startsWith(requestOwner)) return owner.slice(requestOwner.length);
  const digest = createHash("sha256").update(`${workloadId}\n${requestId}\n${madeAt}`);
  return `${objectNameOf(workloadId)}-${digest.digest("hex").slice(0, 8)}`;
}

/** A UUID is left as it is. Callers of /v1 may have chosen any id. */
export function objectNameOf(vm: string): string {
  const words = vm.toLowerCase().match(/[a-z0-9]{1,40}/g) ?? ["vm"];
  return words.slice(0, 5).join("-");
}

/** False for an object that has only taken the name of a deleted one. */
export function isRecordOf({ owner, requestId }: Move, { metadata }: Descheduling): boolean {
  return !owner.startsWith(requestOwner) || metadata.uid === requestId;
}

/** The Deschedulings in the store. */
export class Records {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async read(name: string): Promise<Descheduling | undefined> {
    const object = await this.#store.get({ kind, name });
    return object && kind.schema.parse(object);
  }

  async create(name: string, spec: Descheduling["spec"], labels: Record<string, string>) {
    const object = {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata: { name, labels },
      spec: { refType, prevHostType: hostType, ...spec },
    };
    return kind.schema.parse(await this.#store.create(kind, object));
  }

  createFor(move: Move): Promise<Descheduling> {
    const { workloadId: ref, source: prevHost, host: targetHost, reason, owner, allowCold } = move;
    const spec = { ref, prevHost, targetHost, reason, berth: { owner, allowCold } };
    return this.create(recordNameOf(move), spec, { [deschedulingLabels.plan]: move.requestId });
  }

  /** An ending is final. */
  async write(object: Descheduling, report: Report, move?: Move): Promise<void> {
    if (endingOf(object)) return;
    const { metadata, status: before } = object;
    const conditions = withConditions(before?.conditions, conditionsOf(report, move), Date.now());
    const details = { ...(move ? detailsOf(move) : before?.berth) };
    const berth = { ...details, phase: report.phase, message: report.message };
    // Cortex's CRD prunes `berth`, which is no reason to write it again and again.
    if (sameJson([conditions, berth], [before?.conditions, before?.berth ?? berth])) return;
    const newHost = isOutcome(report) ? report.newHost : undefined;
    const status = {
      ...(newHost && { newHost, newHostType: hostType }),
      conditions,
      berth: replacementPatch(before?.berth ?? {}, berth),
    };
    const { name, resourceVersion } = metadata;
    await this.#store.patch({ kind, name }, { metadata: { resourceVersion }, status }, "status");
  }

  async delete({ metadata: { name, resourceVersion } }: Descheduling): Promise<void> {
    await this.#store.delete({ kind, name }, resourceVersion).catch((error: unknown) => {
      if (!hasReason(error, "NotFound")) throw error;
    });
  }
}

/** `InProgress` is true from when room is held, and tells Cortex's executor to keep off. */
function conditionsOf(report: Report, move: Move | undefined): Condition[] {
  const { phase, message } = report;
  const isOver = isOutcome(report);
  const reason = isOver ? report.reason : phase;
  const verdict = phase === "Succeeded" ? "True" : "False";
  return [
    { type: "Ready", status: isOver ? verdict : "Unknown", reason, message },
    { type: "InProgress", status: move && !isOver ? "True" : "False", reason, message: "" },
  ];
}

function detailsOf({ host, startedAt, progress = {} }: Move) {
  const { failedOn = [], call, lastError } = progress;
  return {
    target: host,
    method: call?.method,
    attempts: failedOn.length + (call ? 1 : 0),
    lastError,
    startedAt: startedAt === undefined ? undefined : timestampOf(startedAt),
  };
}
