import { hasReason, retryingConflicts } from "../../adapters/store/api-error.ts";
import { keyOf, refOf, type Store } from "../../adapters/store/store.ts";
import { messageOf } from "../../core/problems.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import { type Pod, podKind } from "../../core/resources/pod.ts";
import type { Log } from "../../runtime/log.ts";
import { reread } from "./courier.ts";
import type { EventOutbox } from "./event-outbox.ts";

/** Tells a pod's owner why it is not bound, through its `PodScheduled` condition and Events. */
export class PodReports {
  readonly #store: Store;
  readonly #log: Log;
  readonly #events: EventOutbox;

  constructor(store: Store, events: EventOutbox, log: Log) {
    this.#store = store;
    this.#events = events;
    this.#log = log;
  }

  /** Says whether that worked. The cluster autoscaler acts on the reason `Unschedulable`. */
  async unbound(known: Pod, reason: "Unschedulable" | "SchedulerError", message: string) {
    let attempts = 0;
    try {
      const isNews = await retryingConflicts(async () => {
        const pod = attempts++ === 0 ? known : await reread(this.#store, podKind, known);
        return !!pod && !pod.spec.nodeName && this.#setCondition(pod, reason, message);
      });
      if (isNews) this.#events.unbound(known, message);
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
    await this.#store.patch(refOf(podKind, pod), patch, "status");
    return true;
  }
}
