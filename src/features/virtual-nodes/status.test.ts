import { expect, test } from "vitest";
import { aKubelet, aVirtualNode } from "../../../test/support/virtual-nodes.ts";
import { kubeletState, statusOf } from "./status.ts";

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

test("there is one condition of each type, which keeps its time while its status does", () => {
  const [running, creating] = [{ status: "Running" }, { status: "Creating" }];
  const first = statusOf({ kubelet: running, node: creating }, undefined, 0);
  expect(statusOf({ kubelet: running, node: running }, first, 60_000).conditions).toEqual([
    { type: "VirtualKubelet", ...running, lastTransitionTime: "1970-01-01T00:00:00Z" },
    { type: "Node", ...running, lastTransitionTime: "1970-01-01T00:01:00Z" },
  ]);
});
