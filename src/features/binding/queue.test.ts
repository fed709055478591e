import { expect, test } from "vitest";
import { aNode, aPod, podWorld } from "../../../test/support/pods.ts";
import { Openings } from "./openings.ts";
import { podTrade } from "./pod-trade.ts";
import { Queue, refusalOf } from "./queue.ts";

const trade = podTrade({});

function queueOf(...pods) {
  const queue = new Queue(trade);
  for (const pod of pods) queue.set(pod.metadata.name, pod);
  return queue;
}

function drain(queue) {
  const ids = [];
  for (let next = queue.take(); next; next = queue.take()) ids.push(next.id);
  return ids;
}

const madeIn = (year) => ({ metadata: { creationTimestamp: `${year}-01-01T00:00:00Z` } });

test("turns go by priority, then by age, and a pod that is gone has none", () => {
  const queue = queueOf(
    aPod("young", madeIn(2031)),
    aPod("old", madeIn(2030)),
    aPod("gone", { priority: 9 }),
    aPod("urgent", { priority: 1, ...madeIn(2032) }),
  );
  queue.set("gone", undefined);
  expect(drain(queue)).toEqual(["urgent", "old", "young"]);
  expect(queue.counts).toEqual({ queued: 0, unschedulable: 0, binding: 3 });
});

test("a new pod of the same name ends the old one's ticket", () => {
  const queue = queueOf(aPod("web-0", { metadata: { uid: "1" } }));
  const old = queue.take();
  expect(queue.set("web-0", aPod("web-0", { metadata: { uid: "2" } }))).toBe(old);
  queue.requeue(old);
  expect(drain(queue)).toEqual(["web-0"]);
});

/** Both pods are refused and parked: one for room, and one for want of a neighbour. */
function parked() {
  const world = podWorld([
    aNode("n1"),
    aPod("sitting", { nodeName: "n1", requests: { cpu: "3" } }),
  ]);
  const near = [
    { labelSelector: { matchLabels: { app: "db" } }, topologyKey: "kubernetes.io/hostname" },
  ];
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: near } };
  const queue = queueOf(aPod("large", { requests: { cpu: "2" } }), aPod("lonely", { affinity }));
  const openings = new Openings();
  const at = openings.survey(world.ledger.hosts);
  for (const ticket of [queue.take(), queue.take()]) {
    const { explanation } = world.decide(ticket.subject);
    queue.park(ticket, refusalOf(ticket.workload, explanation, at, trade.farSightedSteps));
  }
  function woken() {
    queue.wake(openings.survey(world.ledger.hosts));
    return { pods: drain(queue), nodes: openings.since(at) };
  }
  return { world, queue, openings, woken };
}

test.each([
  ["nothing", () => {}, [], []],
  ["a node's heartbeat", ({ world }) => world.put(aNode("n1")), [], []],
  ["a pod's arrival", ({ world }) => world.put(aPod("x", { nodeName: "n1" })), ["lonely"], []],
  ["a pod's end", ({ world }) => world.remove(aPod("sitting")), ["large", "lonely"], ["n1"]],
  ["a new node", ({ world }) => world.put(aNode("n2")), ["large", "lonely"], ["n2"]],
  ["a node's end", ({ world }) => world.remove(aNode("n1")), ["lonely"], []],
  ["a new pipeline", ({ openings }) => openings.openAll(), ["large", "lonely"], undefined],
  ["a change of the pod", ({ queue }) => queue.set("large", aPod("large")), ["large"], []],
])("%s wakes the pods that it can help", (_, change, pods, nodes) => {
  const scene = parked();
  change(scene);
  expect(scene.woken()).toEqual({ pods, nodes });
});

test("a claim that comes true opens nothing", () => {
  const { world, openings } = parked();
  world.place(aPod("small"));
  const at = openings.survey(world.ledger.hosts);
  world.put(aPod("small", { nodeName: "n1" }));
  openings.survey(world.ledger.hosts);
  expect(openings.since(at)).toEqual([]);
});

test.each([
  ["a lesser newcomer", -1, true, ["large", "lonely", "new"]],
  ["an equal one", 0, true, ["new"]],
  ["a lesser one, with no new room", -1, false, ["new"]],
])("the turns while retries rest, with %s", (_, priority, isFreed, turns) => {
  const { world, queue, openings } = parked();
  if (isFreed) world.remove(aPod("sitting"));
  queue.set("new", aPod("new", { priority }));
  queue.wakeUrgent(openings.survey(world.ledger.hosts));
  expect(drain(queue)).toEqual(turns);
});
