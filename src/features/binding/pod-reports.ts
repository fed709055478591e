import { randomUUID } from "node:crypto";
import { hasReason, retryingConflicts } from "../../adapters/store/api-error.ts";
import { keyOf, type Ref, refOf, type Store } from "../../adapters/store/store.ts";
import { messageOf, parse } from "../../core/problems.ts";
import { eventAbout, eventKind, type Occurrence } from "../../core/resources/event.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { type Pod, podKind } from "../../core/resources/pod.ts";
import type { Log } from "../../runtime/log.ts";

export const refTo = (pod: Pod): Ref => refOf(podKind, pod);

/** The pod as the API server has it now, unless it is gone or another has its name. */
export async function reread(store: Store, pod: Pod): Promise<Pod | undefined> {
  const object = await store.get(refTo(pod));
  return object && object.metadata.uid === pod.metadata.uid
    ? parse(podKind.schema, object)
    : undefined;
}

/** The journal is the record, so an API server that cannot keep up loses Events, and no more. */
const maxWaitingEvents = 20_000;

/** Tells a pod's owner what became of it, through its `PodScheduled` condition and Events. */
export class PodReports {
  readonly #store: Store;
  readonly #log: Log;
  readonly #isBusy: () => boolean;
  readonly #term: AbortSignal;
  readonly #waiting = new Set<Resource>();
  #underWay = 0;
  #isFailing = false;

  /** While `isBusy`, Events go out one at a time, and leave the API server to the bindings. */
  constructor(store: Store, log: Log, isBusy: () => boolean, term: AbortSignal) {
    this.#store = store;
    this.#log = log;
    this.#isBusy = isBusy;
    this.#term = term;
  }

  bound(pod: Pod, node: string): void {
    const note = `Successfully assigned ${pod.metadata.namespace}/${pod.metadata.name} to ${node}`;
    this.#announce(pod, { type: "Normal", reason: "Scheduled", action: "Binding", note });
  }

  /** Says whether that worked. The cluster autoscaler acts on the reason `Unschedulable`. */
  async unbound(known: Pod, reason: "Unschedulable" | "SchedulerError", message: string) {
    const what = { reason: "FailedScheduling", action: "Scheduling", note: message };
    let attempts = 0;
    try {
      const isNews = await retryingConflicts(async () => {
        const pod = attempts++ === 0 ? known : await reread(this.#store, known);
        return !!pod && !pod.spec.nodeName && this.#setCondition(pod, reason, message);
      });
      if (isNews) this.#announce(known, { type: "Warning", ...what });
      return true;
    } catch (error) {
      if (hasReason(error, "NotFound")) return true;
      const about = { pod: keyOf(known.metadata), cause: messageOf(error) };
      this.#log.warn(about, "cannot write a pod's condition");
      return false;
    }
  }

  async #setCondition(pod: Pod, reason: string, message: string): Promise<boolean> {
    const all = pod.status?.conditions ?? [];
    const before = all.find(({ type }) => type === "PodScheduled");
    if (before?.reason === reason && before.message === message) return false;
    const since = before?.status === "False" ? before.lastTransitionTime : undefined;
    const condition = {
      ...{ type: "PodScheduled", status: "False", reason, message },
      observedGeneration: pod.metadata.generation,
      lastTransitionTime: since ?? timestampOf(Date.now()),
    };
    const patch = {
      metadata: { resourceVersion: pod.metadata.resourceVersion },
      status: { conditions: [...all.filter((it) => it !== before), condition] },
    };
    await this.#store.patch(refTo(pod), patch, "status");
    return true;
  }

  #announce(pod: Pod, what: Omit<Occurrence, "reportingController">): void {
    if (this.#waiting.size >= maxWaitingEvents) return;
    const occurrence = { ...what, reportingController: "berth" };
    this.#waiting.add(eventAbout(pod, occurrence, Date.now(), randomUUID().slice(0, 8)));
    this.#send();
  }

  #send(): void {
    for (const event of this.#waiting) {
      if (this.#term.aborted || this.#underWay >= (this.#isBusy() ? 1 : 16)) return;
      this.#waiting.delete(event);
      this.#underWay++;
      void this.#write(event);
    }
  }

  async #write(event: Resource): Promise<void> {
    try {
      await this.#store.create(eventKind, event);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) this.#log.warn({ cause: messageOf(error) }, "cannot write an Event");
      this.#isFailing = true;
    }
    this.#underWay--;
    this.#send();
  }
}
