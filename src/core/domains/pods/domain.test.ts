import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { aNode, aPod, feasibleNodes, podWorld } from "../../../../test/support/pods.ts";
import { hold } from "../../ledger/holds.ts";
import { podDomain } from "./domain.ts";

const [zone, hostname] = ["topology.kubernetes.io/zone", "kubernetes.io/hostname"];
const inZone = (name, value, rest = {}) => aNode(name, { labels: { [zone]: value }, ...rest });
const nodes = [inZone("a1", "a"), inZone("a2", "a"), inZone("b1", "b"), aNode("nowhere")];
const all = ["a1", "a2", "b1", "nowhere"];

const web = { app: "web" };
const term = (topologyKey, matchLabels = web, rest = {}) => ({
  labelSelector: { matchLabels },
  topologyKey,
  ...rest,
});
const required = (terms) => ({ requiredDuringSchedulingIgnoredDuringExecution: terms });
const preferred = (terms) => ({ preferredDuringSchedulingIgnoredDuringExecution: terms });
const near = (...terms) => ({ affinity: { podAffinity: required(terms) } });
const apart = (...terms) => ({ affinity: { podAntiAffinity: required(terms) } });
const spread = (rest = {}) => ({
  labels: web,
  topologySpreadConstraints: [
    { ...term(zone), maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", ...rest },
  ],
});
const on = (nodeName, spec = {}) => aPod(`on-${nodeName}`, { nodeName, labels: web, ...spec });
const port = (rest = {}) => ({ ports: [{ hostPort: 80, ...rest }] });
const rbd = (readOnly) => ({ volumes: [{ name: "d", rbd: { image: "x", readOnly } }] });
const team = {
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name: "team", labels: { a: "b" } },
};
const terminating = { metadata: { deletionTimestamp: "2030-01-01T00:00:00Z" } };
const butNot = (...names) => all.filter((name) => !names.includes(name));

test.each([
  ["an exact fit", { requests: { cpu: "1" } }, [on("a1", { requests: { cpu: "3" } })], all],
  [
    "a millicpu too many",
    { requests: { cpu: "1001m" } },
    [on("a1", { requests: { cpu: "3" } })],
    butNot("a1"),
  ],
  [
    "an overfull resource that it does not ask for",
    {},
    [on("a1", { requests: { cpu: "9" } })],
    all,
  ],
  ["a finished pod", port(), [{ ...on("a1", port()), status: { phase: "Failed" } }], all],
  ["a terminating pod", port(), [on("a1", { ...port(), ...terminating })], butNot("a1")],
  [
    "an extended resource",
    { requests: { "x.io/gpu": 1 } },
    [aNode("gpu", { allocatable: { "x.io/gpu": 1 } })],
    ["gpu"],
  ],
  [
    "huge pages, which are apart from memory",
    { requests: { memory: "8Gi", "hugepages-1Gi": "1Gi" } },
    [aNode("huge", { allocatable: { "hugepages-1Gi": "4Gi" } })],
    ["huge"],
  ],
  ["the pod count", {}, [aNode("one", { allocatable: { pods: "1" } }), on("one")], all],
  ["a node selector", { nodeSelector: { [zone]: "a" } }, [], ["a1", "a2"]],
  [
    "an empty node affinity term",
    { affinity: { nodeAffinity: required({ nodeSelectorTerms: [{}] }) } },
    [],
    [],
  ],
  ["another protocol", port({ protocol: "UDP" }), [on("a1", port())], all],
  [
    "another address",
    port({ hostIP: "127.0.0.2" }),
    [on("a1", port({ hostIP: "127.0.0.3" }))],
    all,
  ],
  ["any address", port({ hostIP: "127.0.0.2" }), [on("a1", port())], butNot("a1")],
  ["a disk that both read", rbd(true), [on("a1", rbd(true))], all],
  ["a disk that one writes", rbd(true), [on("a1", rbd(false))], butNot("a1")],
  ["affinity", near(term(zone)), [on("a1")], ["a1", "a2"]],
  ["affinity to nobody", near(term(zone)), [], []],
  ["affinity of the first of a group", { labels: web, ...near(term(zone)) }, [], butNot("nowhere")],
  [
    "two affinity terms that different pods meet",
    near(term(zone), term(zone, { app: "db" })),
    [on("a1"), on("a2", { labels: { app: "db" } })],
    [],
  ],
  ["anti-affinity", apart(term(zone)), [on("a1")], ["b1", "nowhere"]],
  ["anti-affinity to another namespace", apart(term(zone)), [on("a1", { namespace: "team" })], all],
  [
    "anti-affinity by a namespace's labels",
    apart(term(hostname, web, { namespaceSelector: { matchLabels: { a: "b" } } })),
    [team, on("a1", { namespace: "team" }), on("b1")],
    butNot("a1"),
  ],
  [
    "a running pod's anti-affinity",
    { labels: web },
    [on("b1", { labels: {}, ...apart(term(zone)) })],
    butNot("b1"),
  ],
  ["spread", spread(), [on("a1")], ["b1"]],
  ["spread with a terminating pod", spread(), [on("a1", terminating)], butNot("nowhere")],
  ["spread over too few domains", spread({ minDomains: 3 }), [on("a1"), on("b1")], []],
  [
    "spread over the selected nodes",
    { ...spread(), nodeSelector: { [zone]: "a" } },
    [on("a1")],
    ["a1", "a2"],
  ],
  [
    "spread that ignores the selector",
    { ...spread({ nodeAffinityPolicy: "Ignore" }), nodeSelector: { [zone]: "a" } },
    [on("a1")],
    [],
  ],
  [
    "spread by revision",
    { ...spread({ matchLabelKeys: ["rev"] }), labels: { ...web, rev: "2" } },
    [on("a1")],
    butNot("nowhere"),
  ],
  ["a gate", { schedulingGates: [{ name: "g" }] }, [], []],
  ["a resource claim", { resourceClaims: [{ name: "gpu" }] }, [], []],
])("%s, whatever the pipeline lists", (_, spec, others, want) => {
  const [pod, objects] = [aPod("new", spec), [...nodes, ...others]];
  expect(feasibleNodes(pod, objects)).toEqual(want);
  expect(podWorld(objects, { filters: [{ name: "noop" }] }).decide(pod).hosts).toEqual(want);
});

test.each([
  [[], false],
  [[{ key: "k", value: "v" }], true],
  [[{ key: "k" }], false],
  [[{ key: "k", operator: "Exists", effect: "NoSchedule" }], false],
  [[{ key: "k", operator: "Exists", effect: "NoExecute" }], true],
  [[{ operator: "Exists" }], true],
])("tolerations %j of a NoExecute taint: %s", (tolerations, fits) => {
  const node = aNode("n", { taints: [{ key: "k", value: "v", effect: "NoExecute" }] });
  expect(feasibleNodes(aPod("p", { tolerations }), [node])).toEqual(fits ? ["n"] : []);
});

test("a pod may tolerate a cordon, but not a closure, nor get past nodeavailable", () => {
  const objects = [aNode("cordoned", { unschedulable: true }), aNode("closing")];
  const tolerant = aPod("p", { tolerations: [{ operator: "Exists" }] });
  const world = podWorld(objects);
  world.ledger.hold({ kind: "closure", host: "closing", owner: "x", why: "it is being emptied" });
  expect(world.decide(aPod("p")).hosts).toEqual([]);
  expect(world.decide(tolerant).hosts).toEqual(["cordoned"]);

  const unready = { ...aNode("unready"), status: { allocatable: { pods: "1" } } };
  const cortex = podWorld([...objects, unready], {
    filters: [{ name: "nodeavailable", params: { x: 1 } }],
  });
  expect(cortex.decide(tolerant).hosts).toEqual(["closing"]);
});

describe("claims count as bound pods do", () => {
  const lonely = (name) =>
    aPod(name, { labels: web, ...apart(term(zone)), nodeSelector: { [zone]: "a" } });

  test("until they are released, and after the journal has given them back", () => {
    const world = podWorld(nodes);
    expect(world.place(lonely("first")).hosts).toEqual(["a1", "a2"]);
    expect(world.decide(lonely("second")).hosts).toEqual([]);
    expect(world.decide(lonely("first")).hosts).toEqual(["a1", "a2"]);

    const restarted = podWorld(nodes);
    restarted.ledger.restore(JSON.parse(JSON.stringify(world.ledger.holds)).map(hold.parse));
    expect(restarted.decide(aPod("plain", { labels: web })).hosts).toEqual(["b1", "nowhere"]);

    world.ledger.release("default/first");
    expect(world.decide(lonely("second")).hosts).toEqual(["a1", "a2"]);
  });

  test("on a fork alone, and a bound pod is never in its own way", () => {
    const bound = aPod("bound", { ...lonely("").spec, labels: web, nodeName: "a1" });
    const world = podWorld([...nodes, bound]);
    expect(world.decide(bound).hosts.toSorted()).toEqual(["a1", "a2"]);
    expect(world.decide(lonely("other")).hosts).toEqual([]);

    const fork = world.ledger.fork();
    const [taken] = world.place(aPod("tried", port()), fork).hosts;
    expect(world.decide(aPod("next", port())).hosts).toContain(taken);
    expect(world.decide(aPod("next", port()), fork).hosts).not.toContain(taken);
  });
});

describe("the built-in pipeline", () => {
  const first = (spec, others = []) =>
    podWorld([...nodes, ...others]).decide(aPod("new", spec)).hosts[0];
  const busy = on("b1", { requests: { cpu: "3", memory: "6Gi" } });
  const replica = {
    ownerReferences: [{ kind: "ReplicaSet", name: "r", uid: "1", controller: true }],
  };

  test("takes the emptiest node, also for pods that request nothing", () => {
    expect(first({}, [on("a1"), on("a2")])).toBe("b1");
  });

  test("puts each preference above that", () => {
    const preference = { matchExpressions: [{ key: zone, operator: "In", values: ["b"] }] };
    const nodeAffinity = preferred([{ weight: 1, preference }]);
    const leaning = preferred([{ weight: 1, podAffinityTerm: term(zone) }]);
    const drawing = { ...busy, spec: { ...busy.spec, affinity: { podAffinity: leaning } } };
    expect(first({ affinity: { nodeAffinity } }, [busy])).toBe("b1");
    expect(first({ affinity: { podAffinity: leaning } }, [busy])).toBe("b1");
    expect(first({ labels: web }, [drawing])).toBe("b1");
    expect(first({ affinity: { podAntiAffinity: leaning } }, [on("a1"), busy])).toBe("nowhere");
    expect(first(spread({ whenUnsatisfiable: "ScheduleAnyway" }), [on("a1"), on("a2"), busy])).toBe(
      "b1",
    );
    expect(first({ metadata: replica }, [on("a1", { metadata: replica })])).toBe("b1");
    expect(first({}, [aNode("a0", { taints: [{ key: "k", effect: "PreferNoSchedule" }] })])).toBe(
      "a1",
    );
  });
});

test("binpack counts what runs, by Cortex's resource names", () => {
  const objects = [
    ...nodes,
    on("a2", { requests: { cpu: "2" } }),
    on("b1", { requests: { memory: "4Gi" } }),
  ];
  const by = (resourceWeights) =>
    podWorld(objects, { weighers: [{ name: "binpack", params: { resourceWeights } }] }).decide(
      aPod("new", { requests: { cpu: "1", memory: "2Gi" } }),
    ).hosts[0];
  expect([by({ cpu: 2 }), by({ cpu: 0.5 })]).toEqual(["a2", "b1"]);
});

test.each([...podDomain.filters, ...podDomain.weighers])(
  "the manual has a row for $name",
  ({ name }) => {
    const page = readFileSync(new URL("../../../../docs/pods.md", import.meta.url), "utf8");
    expect(page).toContain(`\n| \`${name}\` `);
  },
);
