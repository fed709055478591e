import { mergePatch } from "../../src/core/json.ts";
import { copyOf } from "../../src/features/virtual-nodes/kubelet/pod-copy.ts";
import { wholePodKind } from "../../src/features/virtual-nodes/kubelet/whole-pod.ts";

export const self = {
  nodename: "burst",
  homeClusterId: "home-1",
  foreignClusterId: "east",
  nodeIp: "127.0.0.9",
};

/** As it would come back from an API server, with a merge patch applied. */
export const stored = (pod, patch = {}) =>
  wholePodKind.schema.parse(JSON.parse(JSON.stringify(mergePatch(pod, patch))));

export const aLocalPod = (patch = {}) =>
  stored(
    {
      ...{ apiVersion: "v1", kind: "Pod", status: { phase: "Pending" } },
      metadata: { name: "web", namespace: "shop", uid: "local-1" },
      spec: { nodeName: "burst", containers: [{ name: "main", image: "shop:1" }] },
    },
    patch,
  );

export const aCopyOf = (local, patch = {}, offloadingPatch = {}) => {
  const copy = copyOf(local, "shop-home", { self, patch: offloadingPatch });
  return stored({ ...copy, status: { phase: "Pending" } }, patch);
};

/** The status that a kubelet gives a pod of one container. */
export function statusIn(phase: string, restartCount = 0) {
  const ready = phase === "Running";
  const state = ready ? { running: {} } : { terminated: { exitCode: phase === "Failed" ? 1 : 0 } };
  return {
    phase,
    conditions: [{ type: "Ready", status: ready ? "True" : "False" }],
    containerStatuses: [{ name: "main", ready, restartCount, state }],
  };
}
