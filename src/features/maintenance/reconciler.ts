import { hasReason } from "../../adapters/store/api-error.ts";
import { refOf, type Store } from "../../adapters/store/store.ts";
import { messageOf } from "../../core/problems.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import {
  type NodeMaintenance,
  nodeMaintenanceKind,
} from "../../core/resources/node-maintenance.ts";
import { compareText } from "../../core/text.ts";
import { noSuchMachine } from "./grants.ts";
import type { Holds } from "./holds.ts";
import { isOver, nextStep } from "./lifecycle.ts";
import type { Machine, Machines } from "./machines.ts";
import type { Policy } from "./policy.ts";
import {
  failedDrainsOf,
  finalizer,
  isGranted,
  noted,
  type Phase,
  phaseOf,
  planIdOf,
} from "./request.ts";
import type { Report, RequestBook } from "./request-book.ts";
import { done, type Job, type Progress, type Side } from "./side.ts";

type Parts = Readonly<{
  store: Store;
  book: RequestBook;
  machines: Machines;
  holds: Holds;
  sides: readonly Side[];
  policy(): Policy;
  /** Rejects while the machines are not known. */
  ready(): Promise<void>;
  signal: AbortSignal;
}>;

/** For what no event announces, such as a pod that has ended. */
const pollMs = { busy: 2000, resting: 30_000 };

/** Takes each request through its phases, but for the grant. */
export class Reconciler {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Returns how soon to look again, unless something changes before. */
  async reconcile(key: string): Promise<number | undefined> {
    const { book, machines, ready, signal } = this.#parts;
    const request = book.get(key);
    if (!request) return undefined;
    const phase = phaseOf(request);
    const { finalizers, deletionTimestamp } = request.metadata;
    if (!isOver(request) && !isGranted(request)) {
      if (!phase) await book.report(request, { phase: "Pending", message: "" });
      return undefined;
    }
    await ready();
    const { nodeName } = request.spec;
    const machine = machines.find(nodeName);
    if (isOver(request) || !phase) await this.#end(request, machine);
    else if (!machine) await book.report(request, { phase, message: noSuchMachine(nodeName) });
    else if (finalizers?.includes(finalizer) || deletionTimestamp) {
      return this.#advance({ request, machine, signal }, phase);
    } else await this.#adopt(request, machine);
    return undefined;
  }

  /** A request goes with its Node. */
  #adopt(request: NodeMaintenance, { node }: Machine) {
    const { finalizers = [] } = request.metadata;
    return this.#parts.book.patchMetadata(request, {
      finalizers: [...finalizers, finalizer],
      ...(node && !request.metadata.ownerReferences && { ownerReferences: [referenceTo(node)] }),
    });
  }

  async #advance(job: Job, phase: Phase): Promise<number | undefined> {
    const { store, book, holds, policy, signal } = this.#parts;
    await holds.close(job.request, job.machine);
    const progress = await this.#work(job, phase).catch((error: unknown): Progress => {
      if (signal.aborted || phase === "Ready" || hasReason(error, "Conflict")) throw error;
      return { waitsFor: [messageOf(error)], ...job.request.status?.berth };
    });
    let { request } = job;
    const isHypervisor = job.machine.hypervisor !== undefined;
    const now = Date.now();
    const step = nextStep(request, phase, { ...progress, isHypervisor, policy: policy(), now });
    if (step.kind === "expire") {
      await store.delete(refOf(nodeMaintenanceKind, request), request.metadata.resourceVersion);
      return undefined;
    }
    const next = step.kind === "enter" ? step.phase : phase;
    if (step.kind === "enter") request = await this.#noteEntry(request, next, timestampOf(now));
    const status = statusOf(request, progress);
    await book.report(request, { phase: next, message: step.message, status });
    const poll = progress.waitsFor.length > 0 && phase !== "DrainFailed" ? "busy" : "resting";
    return step.kind === "stay"
      ? Math.min((step.until ?? Infinity) - now, pollMs[poll])
      : undefined;
  }

  async #work(job: Job, phase: Phase): Promise<Progress> {
    const { sides, holds } = this.#parts;
    switch (phase) {
      case "Cordon":
        for (const side of sides) await side.close(job);
        return done;
      case "WaitForPodCompletion":
        return together(sides.map((side) => side.awaitCompletion?.(job)));
      case "Draining":
        return together(sides.map((side) => side.drain(job)));
      case "DrainFailed":
        await holds.cancel(job.request);
        return together(sides.map((side) => side.inspect(job)));
      case "Ready":
        return together(sides.map((side) => side.inspect(job)));
      default:
        return done;
    }
  }

  /** Before the status, so that no phase is ever seen without its clock. */
  async #noteEntry(request: NodeMaintenance, phase: Phase, now: string) {
    const { book } = this.#parts;
    if (phase === "WaitForPodCompletion" && request.spec.waitForPodCompletion) {
      return book.note(request, "waitStart", now);
    }
    if (phase === "Draining") return book.note(request, "drainStart", now);
    if (phase === "Pending")
      return book.note(request, "failedDrains", `${failedDrainsOf(request) + 1}`);
    const isFirstReady = phase === "Ready" && !noted(request, "readyTime");
    return isFirstReady ? book.note(request, "readyTime", now) : request;
  }

  async #end(request: NodeMaintenance, machine: Machine | undefined): Promise<void> {
    const { book, holds, sides, signal } = this.#parts;
    const { finalizers = [] } = request.metadata;
    await holds.cancel(request);
    if (!finalizers.includes(finalizer)) return holds.release(request);
    try {
      if (machine) for (const side of sides) await side.reopen({ request, machine, signal });
    } catch (error) {
      const message = `cannot open the host again: ${messageOf(error)}`;
      if (!signal.aborted)
        await book.report(request, { phase: phaseOf(request) ?? "Pending", message });
      throw error;
    }
    await holds.release(request);
    await book.patchMetadata(request, { finalizers: finalizers.filter((it) => it !== finalizer) });
  }
}

function referenceTo({ metadata: { name, uid } }: NonNullable<Machine["node"]>) {
  return { apiVersion: "v1", kind: "Node", name, uid };
}

/** No side's work is left running when another's fails. */
async function together(work: readonly (Promise<Progress> | undefined)[]): Promise<Progress> {
  await Promise.allSettled(work);
  const all = (await Promise.all(work)).filter((it) => it !== undefined);
  const listed = <T>(lists: readonly (readonly T[] | undefined)[]) =>
    lists.some(Boolean) ? lists.flatMap((it) => it ?? []) : undefined;
  return {
    waitsFor: all.flatMap((it) => it.waitsFor),
    status: Object.assign({}, ...all.map((it) => it.status)),
    moves: listed(all.map((it) => it.moves)),
    blockers: listed(all.map((it) => it.blockers)),
    unchecked: listed(all.map((it) => it.unchecked)),
  };
}

function statusOf(request: NodeMaintenance, progress: Progress): Report["status"] {
  const before = request.status?.berth;
  const moves = progress.moves ?? before?.moves ?? [];
  const berth = {
    plan: planIdOf(request),
    moves: moves.toSorted((a, b) => compareText(a.workload, b.workload)),
    blockers: [...(progress.blockers ?? before?.blockers ?? [])],
    unchecked: [...new Set([...(before?.unchecked ?? []), ...(progress.unchecked ?? [])])],
  };
  return { ...progress.status, berth };
}
