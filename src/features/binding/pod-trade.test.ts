import { expect, test } from "vitest";
import { aNode, aPod, podWorld } from "../../../test/support/pods.ts";
import { parse } from "../../core/problems.ts";
import { podKind } from "../../core/resources/pod.ts";
import { podTrade } from "./pod-trade.ts";

const storageClass = {
  ...{ apiVersion: "storage.k8s.io/v1", kind: "StorageClass", metadata: { name: "late" } },
  ...{ provisioner: "csi.example.com", volumeBindingMode: "WaitForFirstConsumer" },
};
const volume = { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: "made" }, spec: {} };
const aClaim = (annotations = {}, volumeName = undefined) => ({
  ...{ apiVersion: "v1", kind: "PersistentVolumeClaim" },
  metadata: { name: "data", namespace: "default", annotations },
  spec: { storageClassName: "late", volumeName, resources: { requests: { storage: "1Gi" } } },
});

/** Binds a pod whose node changes while its volume is made. */
function bindAcross(change, tolerations) {
  const world = podWorld([aNode("a"), storageClass, aClaim()]);
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  const pod = parse(podKind.schema, aPod("p", { volumes, tolerations }));
  world.place(pod);
  const bindings = [];
  const cluster = {
    async patch() {
      world.put(aNode("a", change));
      world.put(volume);
      world.put(aClaim({ "pv.kubernetes.io/bind-completed": "yes" }, "made"));
    },
    post: async (_, __, { target }) => bindings.push(target.name),
    create: async () => {},
  };
  const { ledger, knowledge } = world;
  const trade = podTrade({ cluster, knowledge, scheduler: { ledger } });
  const claim = ledger.claims.get("default/p");
  const errand = { claim, isWanted: () => true, aside: (wait) => wait() };
  const clerk = trade.clerkFor(AbortSignal.abort(), () => false);
  return { bindings, bound: clerk.bind(pod, trade.workloadOf(pod), errand) };
}

const changes = [
  { name: "cordoned", change: { unschedulable: true }, why: "it is cordoned" },
  { name: "tainted", change: { taints: [{ key: "ill", effect: "NoSchedule" }] }, why: "taint ill" },
];

test.each(changes)("a node that is $name meanwhile gets no binding", async ({ change, why }) => {
  const { bindings, bound } = bindAcross(change, []);
  await expect(bound).rejects.toThrow(why);
  expect(bindings).toEqual([]);
});

test.each(changes)("a pod that tolerates a $name node is bound", async ({ change }) => {
  const { bindings, bound } = bindAcross(change, [{ operator: "Exists" }]);
  expect([await bound, bindings]).toEqual([true, ["a"]]);
});
