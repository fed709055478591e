import { type JsonObject, own, sameJson } from "../../../core/json.ts";
import type { Condition } from "../../../core/resources/fields.ts";
import type { NamespaceOffloading } from "../../../core/resources/namespace-offloading.ts";

/** How one virtual node fares with the remote namespace of this name. */
export type Standing = Readonly<{ name: string; problem: string | undefined }>;

/** Each node has an entry of its own in the status. Without a standing, the entry is removed. */
export function standingPatch(
  { metadata, status = {} }: NamespaceOffloading,
  node: string,
  standing: Standing | undefined,
  now: string,
): JsonObject | undefined {
  const entries = new Map(Object.entries(status.remoteNamespacesConditions ?? {}));
  const [before] = own(status.remoteNamespacesConditions ?? {}, node) ?? [];
  const entry = standing && [conditionOf(standing, before, now)];
  const remoteNamespaceName = standing?.name ?? status.remoteNamespaceName;
  const isTold = sameJson(entry, entries.get(node));
  if (isTold && remoteNamespaceName === status.remoteNamespaceName) return undefined;
  if (entry) entries.set(node, entry);
  else entries.delete(node);
  return {
    metadata: { resourceVersion: metadata.resourceVersion },
    status: {
      remoteNamespaceName,
      offloadingPhase: phaseOf([...entries.values()].flat()),
      remoteNamespacesConditions: { [node]: entry ?? null },
    },
  };
}

function conditionOf({ problem }: Standing, before: Condition | undefined, now: string): Condition {
  const status = problem ? "False" : "True";
  return {
    type: "Ready",
    status,
    reason: problem ? "NamespaceRefused" : "NamespaceCreated",
    message: problem,
    lastTransitionTime: before?.status === status ? before.lastTransitionTime : now,
  };
}

function phaseOf(conditions: readonly Condition[]): string {
  const failures = conditions.filter(({ status }) => status !== "True").length;
  if (conditions.length === 0) return "NoClusterSelected";
  if (failures === 0) return "Ready";
  return failures === conditions.length ? "AllFailed" : "SomeFailed";
}
