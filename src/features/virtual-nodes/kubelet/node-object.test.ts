import { expect, test } from "vitest";
import { mergePatch } from "../../../core/json.ts";
import { newNode, nodePatch, statusPatch, wholeNode } from "./node-object.ts";

const hard = { cpu: "500m", memory: "8Gi", pods: "110" };
const factsWith = (spec = {}, more = {}) => ({
  settings: { nodename: "burst", nodeIp: "127.0.0.9", nodeCheckNetwork: true },
  spec: { clusterID: "east", resourceQuota: { hard }, ...spec },
  ...{ architecture: "arm64", kubeletVersion: "v1.34.3", outage: undefined, ...more },
});
const patched = (node, patch = {}) => wholeNode.parse(mergePatch(node, patch));
const conditionsOf = ({ status }) =>
  Object.fromEntries(status.conditions.map((it) => [it.type, it.status]));

test("a new Node has Liqo's labels and taint, and the quota as its capacity", () => {
  const spec = { labels: { tier: "spare" }, taints: [{ key: "dear", effect: "NoSchedule" }] };
  const node = newNode(factsWith(spec), "now");
  expect(node.metadata.labels).toEqual({
    "liqo.io/type": "virtual-node",
    type: "virtual-kubelet",
    "liqo.io/remote-cluster-id": "east",
    "kubernetes.io/hostname": "burst",
    "kubernetes.io/role": "agent",
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": "arm64",
    "node.kubernetes.io/exclude-from-external-load-balancers": "true",
    "storage.liqo.io/available": "false",
    tier: "spare",
  });
  expect(node.spec.taints).toEqual([
    { key: "virtual-node.liqo.io/not-allowed", value: "true", effect: "NoExecute" },
    ...spec.taints,
  ]);
  expect(node.status).toMatchObject({
    ...{ capacity: hard, allocatable: hard, daemonEndpoints: { kubeletEndpoint: { Port: 10250 } } },
    nodeInfo: { kubeletVersion: "v1.34.3", architecture: "arm64" },
  });
  expect(nodePatch(patched(node), factsWith(spec))).toBeUndefined();
});

test("the spec chooses the architecture, and one that is not known yet is left as it is", () => {
  const labels = { "kubernetes.io/arch": "riscv64" };
  expect(newNode(factsWith({ labels }), "now").status.nodeInfo.architecture).toBe("riscv64");
  const node = patched(newNode(factsWith(), "now"));
  expect(nodePatch(node, factsWith({}, { architecture: undefined }))).toBeUndefined();
});

test("a node whose pods are sent to one architecture has that one", () => {
  const offloadingPatch = { nodeSelector: { "kubernetes.io/arch": "s390x" } };
  const { labels } = newNode(factsWith({ offloadingPatch }), "now").metadata;
  expect(labels["kubernetes.io/arch"]).toBe("s390x");
});

const calm = { MemoryPressure: "False", DiskPressure: "False", PIDPressure: "False" };
const pressed = { MemoryPressure: "True", DiskPressure: "True", PIDPressure: "True" };
const unchecked = { settings: { nodename: "burst", nodeCheckNetwork: false } };

test.each([
  ["with room", factsWith(), { Ready: "True", ...calm, NetworkUnavailable: "False" }],
  ["unchecked", factsWith({}, unchecked), { Ready: "True", ...calm }],
  [
    "with no memory",
    factsWith({ resourceQuota: { hard: { cpu: 1, memory: "0" } } }, unchecked),
    { Ready: "False", ...pressed },
  ],
  [
    "in an outage",
    factsWith({}, { outage: "no answer" }),
    { Ready: "False", ...calm, NetworkUnavailable: "True" },
  ],
])("the conditions %s", (_name, facts, want) => {
  expect(conditionsOf(newNode(facts, "now"))).toEqual(want);
});

test("a status keeps others' conditions, and the time of each transition", () => {
  const node = patched(newNode(factsWith(), "then"));
  node.status.conditions.push({ type: "KernelDeadlock", status: "False" });
  const after = patched(node, statusPatch(node, factsWith({}, unchecked), "now"));
  expect(conditionsOf(after)).toEqual({ Ready: "True", ...calm, KernelDeadlock: "False" });
  expect(after.status.conditions[0]).toMatchObject({
    lastHeartbeatTime: "now",
    lastTransitionTime: "then",
  });
});
