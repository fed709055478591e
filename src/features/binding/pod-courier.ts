import type { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { Turns } from "../../adapters/openstack/turns.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { Pod } from "../../core/resources/pod.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import { refTo, reread } from "./pod-reports.ts";

/** More gain nothing: an API server is as fast with these as with hundreds. */
const bindingsAtOnce = 32;

/** A server's own fault may hide a write that still goes through, so it is not believed at once. */
const triesOnFaults = 3;

/** Delivers bindings, many at a time. */
export class PodCourier {
  readonly #cluster: RemoteStore;
  readonly #term: AbortSignal;
  readonly #turns = new Turns(bindingsAtOnce);

  constructor(cluster: RemoteStore, term: AbortSignal) {
    this.#cluster = cluster;
    this.#term = term;
  }

  /**
   * Says whether it bound the pod. It rejects only once the pod is known to be unbound, as the
   * claim must not end before that: without an answer it asks again for as long as it `isWanted`.
   */
  async bind(pod: Pod, node: string, isWanted: () => boolean): Promise<boolean> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.#turns.take(async () => isWanted() && this.#post(pod, node));
      } catch (error) {
        const isFinal = error instanceof ApiError && (error.status < 500 || tries >= triesOnFaults);
        const now = isFinal ? await this.#whereIs(pod) : undefined;
        if (now?.isPending) throw error;
        if (now) return now.node === node;
        await pause(backoffMs(tries), this.#term);
      }
    }
  }

  async #post(pod: Pod, node: string): Promise<true> {
    const { name, uid } = pod.metadata;
    await this.#cluster.post(refTo(pod), "binding", {
      apiVersion: "v1",
      kind: "Binding",
      metadata: { name, uid },
      target: { kind: "Node", name: node },
    });
    return true;
  }

  /** Nothing if that cannot be told. */
  async #whereIs(pod: Pod) {
    try {
      const now = await reread(this.#cluster, pod);
      return { node: now?.spec.nodeName, isPending: now !== undefined && !now.spec.nodeName };
    } catch {
      return undefined;
    }
  }
}
