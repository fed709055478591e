import { daemonSetOf, fateOf, inScopeOf } from "../../core/domains/pods/evictable.ts";
import type { Blocker } from "../../core/planner/plan.ts";
import { messageOf, parse } from "../../core/problems.ts";
import type { KindName } from "../../core/resources/kind.ts";
import type { DrainSpec } from "../../core/resources/node-maintenance.ts";
import { type Pod, podKind } from "../../core/resources/pod.ts";
import { hasReason } from "../store/api-error.ts";
import { keyOf, pagesOf } from "../store/store.ts";
import type { RemoteStore } from "./remote-store.ts";

export type DrainSurvey = Readonly<{
  /** Every pod on the node. */
  total: number;
  /** Those that have to leave, whether they may or not. The drain is done once there are none. */
  leaving: readonly Pod[];
  /** While there is any, no pod is evicted. */
  objections: readonly Blocker[];
}>;

const daemonSetKind: KindName = {
  apiVersion: "apps/v1",
  kind: "DaemonSet",
  plural: "daemonsets",
  namespaced: true,
};

/** Under the 10 s that a stale budget asks to be waited for: the next pass is the retry. */
const evictionMs = 8000;
const evictedAtOnce = 16;

/**
 * Drains nodes in passes, each from a fresh list, so it keeps nothing and may stop anywhere.
 *
 *     const survey = await drain.survey("node-1", spec);
 *     if (survey.leaving.length > 0) inTheWay = await drain.evict(survey, signal);
 */
export class PodDrain {
  readonly #cluster: RemoteStore;
  readonly #ownPod: string | undefined;

  /** `ownPod`, as `namespace/name`, is left where it is. */
  constructor(cluster: RemoteStore, ownPod?: string) {
    this.#cluster = cluster;
    this.#ownPod = ownPod;
  }

  async podsOn(node: string): Promise<Pod[]> {
    const list: RemoteStore["list"] = (kind, options) =>
      this.#cluster.list(kind, { ...options, fieldSelector: `spec.nodeName=${node}` });
    const pods: Pod[] = [];
    for await (const { items } of pagesOf({ list }, podKind)) {
      pods.push(...items.map((item) => parse(podKind.schema, item)));
    }
    return pods.filter(({ metadata }) => keyOf(metadata) !== this.#ownPod);
  }

  async survey(node: string, spec: DrainSpec): Promise<DrainSurvey> {
    const pods = await this.podsOn(node);
    const judged = await Promise.all(
      pods
        .filter(inScopeOf(spec))
        .map(async (pod) => ({ pod, fate: fateOf(pod, spec, await this.#isOrphan(pod)) })),
    );
    return {
      total: pods.length,
      leaving: judged.flatMap(({ pod, fate }) => (fate.kind === "stay" ? [] : pod)),
      objections: judged.flatMap(({ pod, fate }) =>
        fate.kind === "object" ? blockerOf(pod, fate.code, fate.message) : [],
      ),
    };
  }

  /** Asks once for each pod, and returns what is in the way. No consent overrides a budget. */
  async evict({ leaving, objections }: DrainSurvey, signal: AbortSignal): Promise<Blocker[]> {
    if (objections.length > 0) return [...objections];
    const due = leaving.filter(({ metadata }) => !metadata.deletionTimestamp);
    const refusals: Blocker[] = [];
    for (let at = 0; at < due.length && !signal.aborted; at += evictedAtOnce) {
      const batch = due.slice(at, at + evictedAtOnce).map((pod) => this.#evict(pod, signal));
      refusals.push(...(await Promise.all(batch)).flat());
    }
    return refusals;
  }

  async #evict(pod: Pod, signal: AbortSignal): Promise<Blocker[]> {
    const { name, namespace, uid } = pod.metadata;
    const eviction = {
      apiVersion: "policy/v1",
      kind: "Eviction",
      metadata: { name, namespace },
      // A StatefulSet's replacement has the same name.
      deleteOptions: { preconditions: { uid } },
    };
    try {
      const ref = { kind: podKind, name, namespace };
      await this.#cluster.post(ref, "eviction", eviction, signal, evictionMs);
      return [];
    } catch (error) {
      if (hasReason(error, "NotFound", "Conflict")) return [];
      const budget = hasReason(error, "TooManyRequests") ? error.problems[0] : undefined;
      if (budget) return [blockerOf(pod, "disruption-budget", budget.message)];
      return [blockerOf(pod, "eviction-failed", messageOf(error))];
    }
  }

  async #isOrphan(pod: Pod): Promise<boolean> {
    const name = daemonSetOf(pod);
    if (name === undefined) return false;
    const { namespace } = pod.metadata;
    return (await this.#cluster.get({ kind: daemonSetKind, name, namespace })) === undefined;
  }
}

function blockerOf({ metadata, spec }: Pod, code: string, message: string): Blocker {
  return { workload: keyOf(metadata), host: spec.nodeName ?? "", code, message };
}
