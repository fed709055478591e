import { expect, test } from "vitest";
import { aNode } from "../../../test/support/pods.ts";
import { aKubelet, aVirtualNode } from "../../../test/support/virtual-nodes.ts";
import { kubeletState, nodeState, statusOf } from "./status.ts";

const metadata = { generation: 2, annotations: { "berth/virtual-node": "tenant/east" } };
const rolledOut = { observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
const crashing = {
  state: { waiting: { message: "back-off 10s" } },
  lastState: { terminated: { message: "starting\nerror: bad flag\n" } },
};
const podWith = (container) => aKubelet("p", { status: { containerStatuses: [container] } });

test.each([
  ["just written", undefined, [], "Creating RollingOut 0 of 1 replicas available"],
  ["rolled out", rolledOut, [], "Running Available"],
  ["changed since", { ...rolledOut, observedGeneration: 1 }, [], "Running RollingOut"],
  [
    "without its image",
    {},
    [podWith({ state: { waiting: { message: "no pull" } } })],
    "p: no pull",
  ],
  ["crashing", {}, [podWith(crashing)], "pod p: error: bad flag"],
  ["over a quota", { conditions: [{ type: "ReplicaFailure", message: "quota" }] }, [], "; quota"],
])("a Deployment that is %s", (_, status, kubeletPods, want) => {
  const deployment = aKubelet("vk-east", { metadata, status });
  const seen = { virtualNode: aVirtualNode(), deployment, deployments: [deployment], kubeletPods };
  expect(Object.values(kubeletState(seen, undefined)).join(" ")).toContain(want);
});

const gap = { millicpu: 1500, memory: 2 ** 30, pods: 9 };
const gpuTaint = { key: "gpu", effect: "NoSchedule" };

test.each([
  [[], "there is no remote node, or the offloadingPatch selects none"],
  [[{ taints: [gpuTaint], gaps: [gap] }], "every remote node has a taint, such as gpu:NoSchedule"],
  [[{ taints: [], gaps: [] }], "every untainted remote node is full, cordoned or not ready"],
  [
    [{ taints: [], gaps: [gap] }],
    "1500m CPU and 1Gi free over there; the largest gap has 1500m CPU and 1Gi",
  ],
])("the remote's pools %j are told as: %s", (pools, message) => {
  const sized = pools.map((pool) => ({ ...pool, sizes: [gap] }));
  const report = { state: "known", free: gap, pools: sized, settled: [] };
  const node = aNode("east", { labels: { "liqo.io/type": "virtual-node" } });
  node.metadata.annotations = { "berth/remote-room": JSON.stringify(report) };
  expect(nodeState({ node }, { status: "Running" }).message).toBe(message);
});

test("there is one condition of each type, which keeps its time while its status does", () => {
  const [running, creating] = [{ status: "Running" }, { status: "Creating" }];
  const first = statusOf({ kubelet: running, node: creating }, undefined, 0);
  expect(statusOf({ kubelet: running, node: running }, first, 60_000).conditions).toEqual([
    { type: "VirtualKubelet", ...running, lastTransitionTime: "1970-01-01T00:00:00Z" },
    { type: "Node", ...running, lastTransitionTime: "1970-01-01T00:01:00Z" },
  ]);
});
