import { describe, expect, test } from "vitest";
import { aNode, aPod, podWorld } from "../../../../../test/support/pods.ts";
import { roomAnnotation } from "../../../../core/domains/pods/remote/room-report.ts";
import { GiB } from "../../../../core/quantity.ts";
import {
  virtualNodeTaint,
  virtualNodeToleration,
} from "../../../../core/resources/offloading-names.ts";
import { surveyRoom } from "./survey.ts";

const hard = { cpu: "16", memory: "64Gi", pods: "50" };
const cpus = (cpu: number) => ({ millicpu: cpu * 1000, pods: 1 });
const tenant = (nodeName, cpu) => aPod(`on-${nodeName}`, { nodeName, requests: { cpu } });
const gpu = { key: "gpu", effect: "NoSchedule" };

const roomOn = (remote, { settled = [], offloadingPatch = {} } = {}) =>
  surveyRoom(podWorld(remote).ledger.hosts, settled, { resourceQuota: { hard }, offloadingPatch });

function virtualNode(room) {
  const labels = { "liqo.io/type": "virtual-node", region: "far" };
  const node = aNode("far", { labels, allocatable: hard, taints: [virtualNodeTaint] });
  const annotations = room && { [roomAnnotation]: JSON.stringify(room) };
  return { ...node, metadata: { ...node.metadata, annotations } };
}

const consent = (spec = {}) => ({
  ...{ apiVersion: "offloading.liqo.io/v1beta1", kind: "NamespaceOffloading" },
  ...{ metadata: { name: "offloading", namespace: "default" }, spec },
});

const guest = (name, cpu, { tolerations = [], ...spec } = {}) =>
  aPod(name, { requests: { cpu }, tolerations: [virtualNodeToleration, ...tolerations], ...spec });

function verdictOn(world, pod) {
  const { hosts, explanation } = world.decide(pod);
  const [reason] = explanation.reasons;
  return reason ? `${reason.kind}: ${reason.example}` : hosts.join();
}

describe("the report", () => {
  test("has each open node's free room, and their sum within what is left of the quota", () => {
    const remote = [aNode("a"), aNode("b", { allocatable: { cpu: "64" } }), tenant("a", "3")];
    const amounts = (cpu, pods = 50) => ({ millicpu: cpu * 1000, memory: 8 * GiB, pods });
    expect(roomOn(remote, { settled: [cpus(3), cpus(3)] })).toEqual({
      state: "known",
      free: { ...amounts(10, 48), memory: 16 * GiB },
      pools: [{ taints: [], sizes: [amounts(16)], gaps: [amounts(16), amounts(1)] }],
      settled: [{ size: cpus(3), count: 2 }],
    });
  });

  test("stays small for a large remote, and keeps the one node of an odd shape", () => {
    const like = Array.from({ length: 500 }, (_, at) => aNode(`n${at}`));
    const odd = aNode("odd", { allocatable: { cpu: "500m", memory: "9Gi" } });
    const room = roomOn([...like, odd]);
    expect(JSON.stringify(room).length).toBeLessThan(4096);
    expect(room.pools[0].gaps).toContainEqual({ millicpu: 500, memory: 9 * GiB, pods: 50 });
  });
});

const unready = { ...aNode("a"), status: { ...aNode("a").status, conditions: [] } };
const ssd = aNode("ssd", { labels: { disk: "ssd" }, allocatable: { cpu: "2" } });
const onSsd = { matchExpressions: [{ key: "disk", operator: "Exists" }] };
const nodeAffinity = {
  requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onSsd] },
};
const tolerant = { tolerations: [{ key: "gpu", operator: "Exists" }] };

test.each([
  ["a gap of its size", [aNode("a"), tenant("a", "1")], {}, /^far$/],
  [
    "only smaller nodes",
    [ssd, aNode("b", { allocatable: { cpu: "1" } })],
    {},
    /^never: .* large enough: the nearest has 2000 of millicpu in all, and the pod needs 3000/,
  ],
  [
    "room only in total",
    [aNode("a"), aNode("b"), tenant("a", "2"), tenant("b", "1500m")],
    {},
    /^not-now: .* the nearest has 2500 of millicpu free, and the pod needs 3000/,
  ],
  ["an overfull node", [aNode("a"), tenant("a", "9")], {}, /^not-now: .* has 0 of millicpu free/],
  ["a cordoned node", [aNode("a", { unschedulable: true })], {}, /^not-now: .* with room/],
  ["a node that is not ready", [unready], {}, /^not-now: .* with room/],
  ["no node", [], {}, /^not-now: .* no remote node that its pods may use/],
  ["a taint", [aNode("a", { taints: [gpu] })], {}, /^never: .* such as gpu:NoSchedule/],
  ["a taint that the patch tolerates", [aNode("a", { taints: [gpu] })], tolerant, /^far$/],
  ["the patch's selector", [aNode("a"), ssd], { nodeSelector: { disk: "ssd" } }, /large enough/],
  ["the patch's affinity", [aNode("a"), ssd], { affinity: { nodeAffinity } }, /large enough/],
])("a pod of 3 CPUs, and a remote with %s", (_, remote, offloadingPatch, want) => {
  const world = podWorld([virtualNode(roomOn(remote, { offloadingPatch })), consent()]);
  expect(verdictOn(world, guest("new", "3"))).toMatch(want);
});

test("a pod's own toleration opens the tainted remote nodes", () => {
  const world = podWorld([virtualNode(roomOn([aNode("a", { taints: [gpu] })])), consent()]);
  expect(verdictOn(world, guest("new", "3", tolerant))).toBe("far");
});

test("a gap is promised once: to a claim, then to the bound pod, until the report has it", () => {
  const remote = [aNode("a"), aNode("b")];
  const world = podWorld([virtualNode(roomOn(remote)), consent()]);
  const placed = ["1", "2", "3"].map((name) => world.place(guest(name, "3")).outcome);
  expect(placed).toEqual(["placed", "placed", "refused"]);
  const promised = /^not-now: keeps its remote gaps for 2 pods on the way there/;
  expect(verdictOn(world, guest("3", "3"))).toMatch(promised);

  for (const name of ["1", "2"]) world.put(guest(name, "3", { nodeName: "far" }));
  expect(verdictOn(world, guest("3", "3"))).toMatch(promised);

  const grown = [...remote, aNode("c"), tenant("a", "3"), tenant("b", "3")];
  world.put(virtualNode(roomOn(grown, { settled: [cpus(3), cpus(3)] })));
  expect(verdictOn(world, guest("3", "3"))).toBe("far");
});

test.each([
  [{ state: "pending", why: "loading" }, [], /^not-now: .* now: loading/],
  [{ state: "unknown", why: "denied" }, ["far"], /^unchecked: .* by its quota.*: denied/],
  [undefined, ["far"], /^unchecked: .* reports none/],
  [{ state: "of a later version" }, ["far"], /^unchecked: .* reports none/],
])("with the report %j", (room, hosts, want) => {
  const world = podWorld([virtualNode(room), consent()]);
  expect(world.decide(guest("new", "9")).hosts).toEqual(hosts);
  expect(verdictOn(world, guest("new", "9"))).toMatch(want);
});

describe("consent", () => {
  const far = virtualNode(roomOn([aNode("a")]));
  const inRegion = (region) => ({
    clusterSelector: {
      nodeSelectorTerms: [
        { matchExpressions: [{ key: "region", operator: "In", values: [region] }] },
      ],
    },
  });
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];

  test.each([
    ["is missing", [], guest("p", "1"), /namespace default has not opted in/],
    ["and the toleration are missing", [], aPod("p"), /has the taint virtual-node/],
    ["is for local pods", [consent({ podOffloadingStrategy: "Local" })], guest("p", "1"), /opted/],
    ["is for other clusters", [consent(inRegion("near"))], guest("p", "1"), /has not opted in/],
    ["is for this cluster", [consent(inRegion("far"))], guest("p", "1"), /^far$/],
    ["cannot help a pod with storage", [consent()], aPod("p", { volumes }), /storage is not off/],
  ])("%s", (_, consents, pod, want) => {
    expect(verdictOn(podWorld([far, ...consents]), pod)).toMatch(want);
  });
});

test.each([
  ["the built-in", undefined, "local"],
  ["one that does not mention it", { weighers: [{ name: "leastallocated" }] }, "local"],
  ["one that says otherwise", { weighers: [{ name: "localfirst", multiplier: -1 }] }, "far"],
])("a nearly full local node, under %s", (_, pipeline, want) => {
  const objects = [
    virtualNode(roomOn([aNode("a")])),
    consent(),
    aNode("local"),
    tenant("local", 3),
  ];
  expect(podWorld(objects, pipeline).decide(guest("new", "1")).hosts[0]).toBe(want);
});

test("without a virtual node, none of its steps runs", () => {
  const world = podWorld([virtualNode(undefined), aNode("local")]);
  const stepsRun = () => world.decide(guest("p", "1")).explanation.steps.map(({ step }) => step);
  const ours = ["offloading", "remoteroom", "localfirst"];
  expect(stepsRun()).toEqual(expect.arrayContaining(ours));
  world.remove(virtualNode(undefined));
  expect(stepsRun().filter((step) => ours.includes(step))).toEqual([]);
});
