import {
  type NamespaceOffloading,
  offloadingName,
  selectsVirtualNode,
} from "../../../core/resources/namespace-offloading.ts";
import type { Labelled } from "../../../core/selector.ts";

/** Where the pods of a local namespace run. */
export type Mapping = Readonly<
  | { kind: "open"; namespace: string }
  /** Pods that are over there stay, and no more follow. */
  | { kind: "closed"; namespace: string; why: string }
  | { kind: "none"; why: string }
>;

export type Host = Readonly<{ node: Labelled; homeClusterId: string; isLeaving: boolean }>;

export function mappingOf(offloading: NamespaceOffloading | undefined, host: Host): Mapping {
  if (!offloading || offloading.metadata.deletionTimestamp) {
    const why = `its namespace has no NamespaceOffloading named "${offloadingName}"`;
    return { kind: "none", why };
  }
  const { metadata, spec = {} } = offloading;
  const namespace = {
    DefaultName: `${metadata.namespace}-${host.homeClusterId}`,
    EnforceSameName: metadata.namespace,
    SelectedName: spec.remoteNamespaceName,
  }[spec.namespaceMappingStrategy ?? "DefaultName"];
  if (!namespace)
    return { kind: "none", why: "its NamespaceOffloading has no remoteNamespaceName" };
  const closed = (why: string) => ({ kind: "closed", namespace, why }) as const;
  if (host.isLeaving) return closed("the virtual node is being removed");
  if (spec.podOffloadingStrategy === "Local") {
    return closed("the podOffloadingStrategy of its namespace is Local");
  }
  if (!selectsVirtualNode(offloading, host.node)) {
    return closed("the clusterSelector of its namespace leaves this node out");
  }
  return { kind: "open", namespace };
}
