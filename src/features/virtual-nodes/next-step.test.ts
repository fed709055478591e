import { expect, test } from "vitest";
import { aKubelet, aVirtualNode } from "../../../test/support/virtual-nodes.ts";
import { nextStep } from "./next-step.ts";

const now = Date.parse("2030-01-01T00:01:00Z");
const deleted = { deletionTimestamp: "2030-01-01T00:00:00Z" };
const clearing = { ...deleted, finalizers: ["berth/remote-objects"] };
const givenUp = { annotations: { "liqo.io/foreign-cluster-permanently-unreachable": "true" } };

const ownedBy = (owner) => ({ annotations: { "berth/virtual-node": owner } });
const made = (owner = "tenant/east") => ({ metadata: { name: "east", ...ownedBy(owner) } });
const beatAt = (renewTime) => ({ ...made(), spec: { renewTime, leaseDurationSeconds: 40 } });
const silent = { heartbeat: beatAt("2030-01-01T00:00:20Z") };
const deployment = aKubelet("vk-east", { metadata: ownedBy("tenant/east") });

const whole = {
  ...{ now, account: made(), binding: made(), deployment, deployments: [deployment] },
  kubeletPods: [aKubelet("new", { args: ["--create-node=false"] })],
  node: { ...made(), spec: { unschedulable: true } },
  heartbeat: beatAt("2030-01-01T00:00:21Z"),
  pods: { leaving: [] },
};
const open = { node: { ...made(), spec: {} } };
const busy = { pods: { leaving: [{}] } };
const outdated = { kubeletPods: [aKubelet("old", { args: ["--create-node=true"] })] };
const undeployed = { deployment: undefined, deployments: [] };
const stopped = { ...undeployed, kubeletPods: [] };
const unbound = { ...stopped, binding: undefined, account: undefined };
const nodeless = { node: undefined, heartbeat: undefined };

function stepOf(metadata, facts) {
  const virtualNode = aVirtualNode("east", { createNode: false }, metadata);
  const step = nextStep({ ...whole, virtualNode, ...facts });
  return [step.kind, step.reason ?? step.of?.kind].filter(Boolean).join(" ");
}

test.each([
  ["an open Node", { ...open, ...busy, ...outdated }, "cordon"],
  ["pods", busy, "evict"],
  ["pods on a Node that is missing", { ...busy, ...nodeless }, "evict"],
  ["an empty Node", {}, "delete Deployment"],
  ["no Node", nodeless, "delete Deployment"],
  ["a Deployment that has lost its labels", { deployments: [] }, "delete Deployment"],
  ["two Deployments", { deployments: [deployment, aKubelet("b")] }, "wait SeveralDeployments"],
  ["a pod of the kubelet", undeployed, "wait KubeletRunning"],
  ["no kubelet", stopped, "delete ClusterRoleBinding"],
  ["no binding", { ...stopped, binding: undefined }, "delete ServiceAccount"],
  [
    "another's binding and account",
    { ...stopped, binding: made("x/y"), account: { metadata: {} } },
    "delete Node",
  ],
  ["only the Node", unbound, "delete Node"],
  [
    "a Node that somebody holds",
    { ...unbound, node: { ...whole.node, metadata: clearing } },
    "wait Finalizers",
  ],
  ["only the heartbeat", { ...unbound, node: undefined }, "delete Lease"],
  ["nothing", { ...unbound, ...nodeless }, "finish"],
])("a deletion that finds %s", (_, facts, want) => {
  expect(stepOf(deleted, facts)).toBe(want);
});

test.each([
  ["a kubelet that would make the Node again", { ...open, ...outdated }, "wait KubeletOutdated"],
  [
    "such a kubelet that has ended",
    { ...open, kubeletPods: [aKubelet("old", { status: { phase: "Failed" } })] },
    "cordon",
  ],
  ["pods", busy, "evict"],
  ["an empty Node", {}, "delete Node"],
  ["only the kubelet", nodeless, "finish"],
])("createNode: false that finds %s", (_, facts, want) => {
  expect(stepOf({}, facts)).toBe(want);
});

test.each([
  ["answers", {}, {}, "evict", "wait ClearingRemote"],
  ["is silent", {}, silent, "evict", "wait ClearingRemote"],
  ["is given up, but answers", givenUp, {}, "evict", "wait ClearingRemote"],
  ["is given up and silent", givenUp, silent, "abandon-pods", "abandon-remote"],
  ["is given up, and has no Node", givenUp, nodeless, "abandon-pods", "abandon-remote"],
])("a remote that %s", (_, metadata, facts, withPods, without) => {
  expect(stepOf({ ...clearing, ...metadata }, { ...facts, ...busy })).toBe(withPods);
  expect(stepOf({ ...clearing, ...metadata }, facts)).toBe(without);
});
