import { hasReason } from "../../adapters/store/api-error.ts";
import { refOf, type Store } from "../../adapters/store/store.ts";
import { InvalidInput, messageOf } from "../../core/problems.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import { requestProblems } from "../../core/resources/maintenance-rules.ts";
import {
  type NodeMaintenance,
  nodeMaintenanceKind,
} from "../../core/resources/node-maintenance.ts";
import type { Holds } from "./holds.ts";
import { isOver, nextStep } from "./lifecycle.ts";
import { type Machine, type Machines, noSuchMachine } from "./machines.ts";
import type { Policy } from "./policy.ts";
import { done, joined, type Progress, statusOf } from "./progress.ts";
import { failedDrainsOf, finalizer, noted, type Phase, phaseOf } from "./request.ts";
import type { RequestBook } from "./request-book.ts";
import type { Job, Side } from "./side.ts";

type Parts = Readonly<{
  store: Store;
  book: RequestBook;
  machines: Machines;
  holds: Holds;
  /** In the order in which they are emptied. */
  sides: readonly Side[];
  policy(): Policy;
  /** Rejects while the machines are not known. */
  ready(): Promise<void>;
}>;

/** For what no event announces, such as a pod that has ended. */
const pollMs = { busy: 2000, resting: 30_000 };

/** Takes a granted request one step further. Each of its writes brings the next turn. */
export class Turn {
  readonly #parts: Parts;
  readonly #signal: AbortSignal;
  /** As of this turn's last write. */
  #request: NodeMaintenance;

  constructor(parts: Parts, request: NodeMaintenance, signal: AbortSignal) {
    this.#parts = parts;
    this.#request = request;
    this.#signal = signal;
  }

  /** Returns how soon to look again, unless something changes before. */
  async take(): Promise<number | undefined> {
    const request = this.#request;
    const phase = phaseOf(request) ?? "Pending";
    if (isOver(request)) return this.#end(phase).then(() => undefined);
    if (phase === "Pending") return undefined;
    const machine = await this.#machine();
    const { finalizers, deletionTimestamp } = request.metadata;
    if (machine && (finalizers?.includes(finalizer) || deletionTimestamp)) {
      return this.#advance(machine, phase);
    }
    const message = noSuchMachine(request.spec.nodeName);
    await (machine ? this.#adopt(machine) : this.#parts.book.report(request, { phase, message }));
    return undefined;
  }

  async #machine(): Promise<Machine | undefined> {
    await this.#parts.ready();
    return this.#parts.machines.find(this.#request.spec.nodeName);
  }

  #jobOn(machine: Machine): Job {
    return { request: this.#request, machine, note: this.#note, signal: this.#signal };
  }

  readonly #note: Job["note"] = async (what, value) => {
    this.#request = await this.#parts.book.note(this.#request, what, value);
  };

  /** A request goes with its Node, unless it has an owner already. */
  #adopt({ node }: Machine) {
    const { finalizers = [], ownerReferences } = this.#request.metadata;
    const { name, uid } = node?.metadata ?? {};
    const owner = { apiVersion: "v1", kind: "Node", name, uid };
    return this.#parts.book.patchMetadata(this.#request, {
      finalizers: [...finalizers, finalizer],
      ...(node && !ownerReferences && { ownerReferences: [owner] }),
    });
  }

  async #advance(machine: Machine, phase: Phase): Promise<number | undefined> {
    const { store, book, policy } = this.#parts;
    const progress = await this.#work(this.#jobOn(machine), phase).catch((error): Progress => {
      if (this.#signal.aborted || phase === "Ready" || hasReason(error, "Conflict")) throw error;
      return { waitsFor: [messageOf(error)] };
    });
    const { waitsFor } = progress;
    const [isHypervisor, now] = [machine.hypervisor !== undefined, Date.now()];
    const step = nextStep(this.#request, phase, { waitsFor, isHypervisor, policy: policy(), now });
    if (step.kind === "expire") {
      const { resourceVersion } = this.#request.metadata;
      await store.delete(refOf(nodeMaintenanceKind, this.#request), resourceVersion);
      return undefined;
    }
    const next = step.kind === "enter" ? step.phase : phase;
    const status = statusOf(this.#request, progress);
    if (step.kind === "enter") await this.#noteEntry(next, timestampOf(now));
    await book.report(this.#request, { phase: next, message: step.message, status });
    if (step.kind === "enter") return undefined;
    const poll = waitsFor.length > 0 && phase !== "DrainFailed" ? pollMs.busy : pollMs.resting;
    return Math.min(poll, (step.until ?? Number.POSITIVE_INFINITY) - now);
  }

  async #work(job: Job, phase: Phase): Promise<Progress> {
    const { sides, holds } = this.#parts;
    const problems = phase === "Ready" ? [] : requestProblems(job.request.spec);
    await holds.close(job.request, job.machine);
    if (phase === "DrainFailed") await holds.cancel(job.request);
    if (problems.length > 0) throw new InvalidInput(problems);
    let progress = done;
    for (const side of sides) {
      progress = joined(progress, (await workOf(side, job, phase)) ?? done);
      // The pods stay until the VMs are gone, since a migration may need some of them.
      if (progress.waitsFor.length > 0) break;
    }
    return progress;
  }

  /** Before the status, so that no phase is ever seen without its clock. */
  async #noteEntry(phase: Phase, now: string): Promise<void> {
    const request = this.#request;
    const waits = phase === "WaitForPodCompletion" && request.spec.waitForPodCompletion;
    if (waits) await this.#note("waitStart", now);
    if (phase === "Cordon" || phase === "Draining") await this.#note("drainStart", now);
    if (phase === "Ready" && !noted(request, "readyTime")) await this.#note("readyTime", now);
    if (phase === "Pending") await this.#note("failedDrains", `${failedDrainsOf(request) + 1}`);
  }

  async #end(phase: Phase): Promise<void> {
    const { book, holds, sides } = this.#parts;
    const { finalizers = [] } = this.#request.metadata;
    if (!finalizers.includes(finalizer)) return holds.release(this.#request);
    try {
      await holds.cancel(this.#request);
      const machine = await this.#machine();
      if (machine) for (const side of sides) await side.reopen(this.#jobOn(machine));
      await holds.release(this.#request);
    } catch (error) {
      if (this.#signal.aborted || hasReason(error, "Conflict")) throw error;
      const message = `cannot open the host again: ${messageOf(error)}`;
      await book.report(this.#request, { phase, message });
      throw error;
    }
    const others = finalizers.filter((it) => it !== finalizer);
    await book.patchMetadata(this.#request, { finalizers: others });
  }
}

function workOf(side: Side, job: Job, phase: Phase): Promise<Progress> | undefined {
  if (phase === "Cordon") return side.close(job).then(() => done);
  if (phase === "WaitForPodCompletion") return side.awaitCompletion?.(job);
  if (phase === "Draining") return side.drain(job);
  return phase === "Scheduled" ? undefined : side.inspect(job);
}
