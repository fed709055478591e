import type { Taint } from "./node.ts";
import type { Toleration } from "./pod.ts";

// The names that the controller, the virtual kubelet and the pod scheduler meet in. Those that
// Liqo has too are Liqo's, so that selectors and tolerations written for it keep working.

export const offloadingApi = "offloading.liqo.io/v1beta1";

/** On a Node, with the value `virtualNodeType`. */
export const nodeTypeLabel = "liqo.io/type";
export const virtualNodeType = "virtual-node";

/** On a Node, and on a virtual kubelet's Deployment and pods. */
export const remoteClusterLabel = "liqo.io/remote-cluster-id";

/** With `remoteClusterLabel`, these two identify a virtual kubelet's Deployment and pods. */
export const componentLabel = "offloading.liqo.io/component";
export const virtualNodeLabel = "liqo.io/virtual-node";

/** The value of `componentLabel`, and the name of the container. */
export const virtualKubelet = "virtual-kubelet";

/** On whatever a virtual kubelet makes in the remote cluster: the two clusters' ids. */
export const originLabel = "offloading.liqo.io/origin";
export const destinationLabel = "offloading.liqo.io/destination";
/** On a remote pod: the virtual node that its original is bound to. */
export const nodeNameLabel = "offloading.liqo.io/nodename";

/** On a local pod that has a remote copy. */
export const shadowPodLabel = "liqo.io/shadowPod";

/** On a VirtualNode whose remote is gone for good, so that its deletion waits for nothing there. */
export const unreachableAnnotation = "liqo.io/foreign-cluster-permanently-unreachable";

/** Keeps off a virtual node every pod whose namespace has not opted in. */
export const virtualNodeTaint = {
  key: "virtual-node.liqo.io/not-allowed",
  value: "true",
  effect: "NoExecute",
} as const satisfies Taint;

export const virtualNodeToleration = {
  key: virtualNodeTaint.key,
  operator: "Exists",
  effect: virtualNodeTaint.effect,
} as const satisfies Toleration;

/**
 * A virtual kubelet puts this on its VirtualNode before it makes anything in the remote cluster.
 * When the VirtualNode is deleted and its pods are gone, it clears the remote and takes this off.
 * So the controller keeps it running until then, and takes this off itself if the remote is dead.
 */
export const remoteObjectsFinalizer = "berth/remote-objects";
