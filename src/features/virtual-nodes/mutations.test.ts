import { expect, test } from "vitest";
import { aPod } from "../../../test/support/pods.ts";
import { selectsNode } from "../../core/selector.ts";
import { offloadingOf } from "./mutations.ts";

const virtual = { "liqo.io/type": "virtual-node" };
const nodes = Object.entries({
  local: {},
  "local-ssd": { disk: "ssd" },
  east: { ...virtual, region: "east" },
  "east-ssd": { ...virtual, region: "east", disk: "ssd" },
  west: { ...virtual, region: "west" },
}).map(([name, labels]) => ({ name, labels: new Map(Object.entries(labels)) }));

const having = (key, value) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values: [value] }] }],
});
const requiring = (selector) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: selector } },
});
const remote = { podOffloadingStrategy: "Remote" };
const inEast = { clusterSelector: having("region", "east") };
const onSsd = requiring(having("disk", "ssd"));

test.each([
  ["the default", {}, {}, "local local-ssd east east-ssd west"],
  ["Remote", remote, {}, "east east-ssd west"],
  ["a cluster selector", inEast, {}, "local local-ssd east east-ssd"],
  ["Remote and a selector", { ...remote, ...inEast }, {}, "east east-ssd"],
  ["a selector and the pod's own affinity", inEast, onSsd, "local-ssd east-ssd"],
  ["Remote and the pod's own affinity", remote, onSsd, "east-ssd"],
  ["Remote and a term that selects nothing", remote, requiring({ nodeSelectorTerms: [{}] }), ""],
])("with %s, a pod is given the toleration and its nodes", (_, consent, spec, want) => {
  const [toleration, affinity] = offloadingOf(aPod("p", spec), consent).changes;
  expect(toleration[1]).toMatchObject({ key: "virtual-node.liqo.io/not-allowed" });
  const allowed = nodes.filter((it) => !affinity || selectsNode(affinity[1], it));
  expect(allowed.map(({ name }) => name).join(" ")).toBe(want);
});

const ownerReferences = [{ kind: "DaemonSet", name: "d", uid: "1", controller: true }];

test.each([
  ["a Local namespace's", {}, { podOffloadingStrategy: "Local" }],
  ["a DaemonSet's", { metadata: { ownerReferences } }, remote],
  [
    "a virtual kubelet's",
    { labels: { "offloading.liqo.io/component": "virtual-kubelet" } },
    remote,
  ],
  ["a bound and tolerant", { nodeName: "a", tolerations: [{ operator: "Exists" }] }, remote],
])("%s pod is left as it is", (_, spec, consent) => {
  const { kind, changes = [] } = offloadingOf(aPod("p", spec), consent);
  expect([kind, changes]).toEqual(["accept", []]);
});

test("a pod with storage stays here with a warning, and is refused where it may not", () => {
  const pod = aPod("p", { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "c" } }] });
  const why = expect.stringContaining('volume "data", and storage is not offloaded');
  expect(offloadingOf(pod, {})).toEqual({ kind: "accept", warning: why });
  expect(offloadingOf(pod, remote)).toEqual({ kind: "refuse", why });
});
