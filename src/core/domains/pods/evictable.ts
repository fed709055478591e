import { controllerOf } from "../../resources/kind.ts";
import { resourceNameMatcher } from "../../resources/maintenance-rules.ts";
import type { DrainSpec } from "../../resources/node-maintenance.ts";
import { hasFinished, type Pod } from "../../resources/pod.ts";
import { parseSelector, selects } from "../../selector.ts";

type Fate =
  | Readonly<{ kind: "stay" | "evict" }>
  /** It has to leave, and the drain has no consent for that. */
  | Readonly<{ kind: "object"; code: string; message: string }>;

const stay = { kind: "stay" } as const;
const objection = (code: string, message: string) => ({ kind: "object", code, message }) as const;

export const daemonSetOf = ({ metadata }: Pod) =>
  controllerOf(metadata)?.kind === "DaemonSet" ? controllerOf(metadata)?.name : undefined;

/** A kubelet runs it from a file, and the API server only shows it. */
export const isStatic = ({ metadata }: Pod) =>
  metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined;

/** Whether the drain is about this pod at all. No other pod can stand in its way. */
export function inScopeOf({ podSelector, podEvictionFilters = [] }: DrainSpec) {
  const selector = parseSelector(podSelector);
  const filters = podEvictionFilters.map((it) => resourceNameMatcher(it.byResourceNameRegex ?? ""));
  const requested = ({ spec }: Pod) =>
    spec.containers.flatMap(({ resources }) => Object.keys(resources?.requests ?? {}));
  return (pod: Pod) =>
    selects(selector, pod.metadata.labels) &&
    (filters.length === 0 || requested(pod).some((name) => filters.some((takes) => takes(name))));
}

/** What a drain does with a pod in its scope. An orphan's DaemonSet is gone. */
export function fateOf(pod: Pod, { force, deleteEmptyDir }: DrainSpec, isOrphan: boolean): Fate {
  const { metadata, spec } = pod;
  if (isStatic(pod)) return stay;
  if (hasFinished(pod)) return { kind: "evict" };
  if (daemonSetOf(pod) && !isOrphan) return stay;
  // Somebody else has given that consent already.
  if (metadata.deletionTimestamp) return { kind: "evict" };
  if (isOrphan && !force) {
    return objection("no-controller", "its DaemonSet is gone; drainSpec.force evicts it anyway");
  }
  if (!deleteEmptyDir && spec.volumes?.some(({ emptyDir }) => emptyDir)) {
    return objection("empty-dir", "would lose its emptyDir; drainSpec.deleteEmptyDir allows that");
  }
  if (!force && !controllerOf(metadata)) {
    return objection("no-controller", "nothing would replace it; drainSpec.force evicts it anyway");
  }
  return { kind: "evict" };
}
