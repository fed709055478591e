import { expect, test } from "vitest";
import { aNode, aPod, podWorld } from "../../../test/support/pods.ts";
import { inherit } from "./inheritance.ts";

const replicaOf = (uid, name, { metadata, ...spec } = {}) => {
  const ownerReferences = [{ kind: "StatefulSet", name: uid, uid, controller: true }];
  return aPod(name, {
    requests: { cpu: "3" },
    metadata: { ownerReferences, ...metadata },
    ...spec,
  });
};

test.each([
  { name: "a replacement", owner: "web", pod: "new", old: "gone", want: ["b"] },
  { name: "one of the same name", owner: "web", pod: "old", old: "gone", want: ["b"] },
  { name: "one for a pod that is ending", owner: "web", pod: "new", old: "ending", want: ["b"] },
  { name: "a further replica", owner: "web", pod: "new", old: "running", want: [] },
  { name: "a stranger", owner: "other", pod: "new", old: "gone", want: [] },
])("the room held for an evicted pod gives $name $want", ({ owner, pod, old, want }) => {
  const metadata = old === "ending" ? { deletionTimestamp: "2030-01-01T00:00:00Z" } : {};
  const residents = old === "gone" ? [] : [replicaOf("web", "old", { nodeName: "a", metadata })];
  const world = podWorld([aNode("a", { unschedulable: true }), aNode("b"), ...residents]);
  const { ledger } = world;
  world.place(replicaOf("web", "model"));
  const held = { kind: "move", subject: "workload", source: "a", heir: "web", after: [] };
  ledger.hold({ ...ledger.release("default/model"), ...held, workloadId: "default/old" });

  const pending = replicaOf(owner, pod);
  inherit(ledger, `default/${pod}`, pending);
  expect(world.place(pending).hosts).toEqual(want);
  expect(ledger.moves.size).toBe(1);
});
