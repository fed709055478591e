import { daemonSetOf, isStatic } from "../../core/domains/pods/evictable.ts";
import { obstacleToOffloading } from "../../core/domains/pods/offloadable.ts";
import type { OffloadingSpec } from "../../core/resources/namespace-offloading.ts";
import {
  componentLabel,
  nodeTypeLabel,
  remoteClusterLabel,
  virtualKubelet,
  virtualNodeTaint,
  virtualNodeToleration,
  virtualNodeType,
} from "../../core/resources/offloading-names.ts";
import type { Pod } from "../../core/resources/pod.ts";
import { defaultPodCount, type VirtualNode } from "../../core/resources/virtual-node.ts";
import type { VkOptions } from "../../core/resources/vk-options-template.ts";
import type { NodeSelectorTerm } from "../../core/selector.ts";
import { tolerates } from "../../core/taints.ts";

export type Mutation =
  | Readonly<{ kind: "refuse"; why: string }>
  | Readonly<{ kind: "accept"; warning?: string; changes?: readonly Change[] }>;

/** A value to set, or with a last step of `-`, to append. */
export type Change = readonly [path: readonly string[], value: unknown];

export const unchanged: Mutation = { kind: "accept" };

export function defaultsOf({ metadata, spec }: VirtualNode, options: VkOptions): Change[] {
  const changes: [given: unknown, ...Change][] = [
    [spec.createNode, ["spec", "createNode"], options.createNode ?? true],
    [
      spec.disableNetworkCheck,
      ["spec", "disableNetworkCheck"],
      options.disableNetworkCheck ?? false,
    ],
    [spec.resourceQuota?.hard?.pods, ["spec", "resourceQuota", "hard", "pods"], defaultPodCount],
    [
      metadata.labels?.[remoteClusterLabel],
      ["metadata", "labels", remoteClusterLabel],
      spec.clusterID,
    ],
  ];
  return changes.flatMap(([given, ...change]) => (given === undefined ? [change] : []));
}

const ofType = (operator: string) => ({ key: nodeTypeLabel, operator, values: [virtualNodeType] });

/** Terms are alternatives, so two sets of them both hold only in their pairs. */
function bothOf(these: readonly NodeSelectorTerm[], those: readonly NodeSelectorTerm[]) {
  // An empty term selects nothing, and must not begin to select by being added to.
  const isEmpty = (term: NodeSelectorTerm) =>
    !term.matchExpressions?.length && !term.matchFields?.length;
  const joined = <T>(a: T[] = [], b: T[] = []) =>
    a.length + b.length > 0 ? [...a, ...b] : undefined;
  return these.flatMap((one) =>
    those.map((other) =>
      isEmpty(one) || isEmpty(other)
        ? {}
        : {
            matchExpressions: joined(one.matchExpressions, other.matchExpressions),
            matchFields: joined(one.matchFields, other.matchFields),
          },
    ),
  );
}

/** The nodes that a namespace's pods may use. Nothing if that is all of them. */
function termsOf({ podOffloadingStrategy, clusterSelector }: OffloadingSpec) {
  const { nodeSelectorTerms: clusters = [] } = clusterSelector ?? {};
  const virtual = [{ matchExpressions: [ofType("In")] }];
  const remote = clusters.length > 0 ? bothOf(clusters, virtual) : virtual;
  if (podOffloadingStrategy === "Remote") return remote;
  return clusters.length > 0 ? [{ matchExpressions: [ofType("NotIn")] }, ...remote] : undefined;
}

/** What a new pod of a namespace that has opted in needs, to go where the namespace says. */
export function offloadingOf(pod: Pod, consent: OffloadingSpec): Mutation {
  const { metadata, spec } = pod;
  const belongsHere =
    daemonSetOf(pod) !== undefined ||
    isStatic(pod) ||
    metadata.labels?.[componentLabel] === virtualKubelet;
  if (belongsHere || consent.podOffloadingStrategy === "Local") return unchanged;
  const obstacle = obstacleToOffloading(pod)?.message;
  if (obstacle && consent.podOffloadingStrategy === "Remote") {
    return {
      kind: "refuse",
      why: `its namespace runs pods only remotely, but the pod ${obstacle}`,
    };
  }
  if (obstacle) return { kind: "accept", warning: `the pod stays in this cluster: it ${obstacle}` };

  const changes: Change[] = [];
  if (!tolerates(spec.tolerations ?? [], virtualNodeTaint)) {
    changes.push([["spec", "tolerations", "-"], virtualNodeToleration]);
  }
  // A pod that names its node is past scheduling, and its kubelet would reject a mismatch.
  const terms = spec.nodeName ? undefined : termsOf(consent);
  if (terms) {
    const required = "requiredDuringSchedulingIgnoredDuringExecution";
    const own = spec.affinity?.nodeAffinity?.[required]?.nodeSelectorTerms;
    const nodeSelectorTerms = own ? bothOf(own, terms) : terms;
    changes.push([["spec", "affinity", "nodeAffinity", required], { nodeSelectorTerms }]);
  }
  return { kind: "accept", changes };
}
