import type { Resource } from "../../core/resources/kind.ts";
import {
  componentLabel,
  remoteClusterLabel,
  virtualKubelet,
  virtualNodeLabel,
} from "../../core/resources/offloading-names.ts";
import type { VirtualNode } from "../../core/resources/virtual-node.ts";
import { selects } from "../../core/selector.ts";
import { countOf, someOf, tally } from "../../core/text.ts";
import { hasValue, type Wanted } from "./arguments.ts";
import type { KubeletPod } from "./kubelet-objects.ts";

type Labelled = Readonly<{ metadata: Pick<Resource["metadata"], "name" | "namespace" | "labels"> }>;

/** No other label takes part in a lookup, so changing one cannot hide a Deployment or its pods. */
export function identityOf({ metadata, spec }: VirtualNode) {
  return {
    [componentLabel]: virtualKubelet,
    [remoteClusterLabel]: spec.clusterID,
    [virtualNodeLabel]: metadata.name,
  };
}

export function belongingTo<T extends Labelled>(node: VirtualNode, objects: readonly T[]): T[] {
  const selector = { matchLabels: identityOf(node) };
  return objects.filter(
    ({ metadata }) =>
      metadata.namespace === node.metadata.namespace && selects(selector, metadata.labels),
  );
}

const namesOf = (objects: readonly Labelled[]) => objects.map(({ metadata }) => metadata.name);

type Found<T> =
  | Readonly<{ kind: "none" }>
  | Readonly<{ kind: "one"; deployment: T }>
  | Readonly<{ kind: "several"; problem: string }>;

export function findDeployment<T extends Labelled>(node: VirtualNode, all: readonly T[]): Found<T> {
  const [deployment, ...twins] = belongingTo(node, all);
  if (!deployment) return { kind: "none" };
  if (twins.length === 0) return { kind: "one", deployment };
  const problem = `${tally(namesOf([deployment, ...twins]), "Deployment")} have its labels`;
  return { kind: "several", problem: `${problem}; delete all but one` };
}

/** Names the virtual kubelet's pods, whatever their phase. Nothing once they are absent. */
export function remainingPods(node: VirtualNode, all: readonly Labelled[]): string | undefined {
  const names = namesOf(belongingTo(node, all));
  if (names.length === 0) return undefined;
  return `${countOf(names.length, "pod")} of the virtual kubelet (${someOf(names)})`;
}

/** The pods in which a flag has another value than the wanted one, as its program reads them. */
export function inconsistentPods(
  node: VirtualNode,
  all: readonly KubeletPod[],
  wanted: readonly Wanted[],
): string[] {
  const differs = ({ name, args = [] }: KubeletPod["spec"]["containers"][number]) =>
    name === virtualKubelet && !wanted.every((flag) => hasValue(args, flag));
  return namesOf(belongingTo(node, all).filter(({ spec }) => spec.containers.some(differs)));
}
