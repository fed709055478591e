import { expect, test } from "vitest";
import { aNode, aPod, podWorld } from "../../../../../test/support/pods.ts";

const [zone, hostname] = ["topology.kubernetes.io/zone", "kubernetes.io/hostname"];
const nodes = ["a", "b"].map((name) => aNode(name, { labels: { [zone]: name } }));
const accessModes = ["ReadWriteOnce"];
const object = (kind, metadata, rest) => ({ apiVersion: "v1", kind, metadata, ...rest });

const aClass = (rest = {}) =>
  object(
    "StorageClass",
    { name: "c" },
    { provisioner: "csi", volumeBindingMode: "WaitForFirstConsumer", ...rest },
  );
const manual = aClass({ provisioner: "kubernetes.io/no-provisioner" });

function aClaim(name, spec = {}, metadata = {}) {
  const annotations = spec.volumeName ? { "pv.kubernetes.io/bind-completed": "yes" } : {};
  const resources = { requests: { storage: "2Gi" } };
  return object(
    "PersistentVolumeClaim",
    { name, namespace: "default", annotations, ...metadata },
    { spec: { storageClassName: "c", accessModes, resources, ...spec } },
  );
}

function aVolume(name, node, { labels = {}, storage = "2Gi", ...rest } = {}) {
  const matchExpressions = [{ key: hostname, operator: "In", values: [node] }];
  const nodeAffinity = node && { required: { nodeSelectorTerms: [{ matchExpressions }] } };
  const csi = { driver: "csi", volumeHandle: name };
  const spec = {
    storageClassName: "c",
    accessModes,
    capacity: { storage },
    nodeAffinity,
    csi,
    ...rest,
  };
  return object("PersistentVolume", { name, labels }, { spec, status: { phase: "Available" } });
}

const using = (name, claims, spec = {}) =>
  aPod(name, {
    volumes: claims.map((claimName) => ({ name: claimName, persistentVolumeClaim: { claimName } })),
    ...spec,
  });

const bound = aClaim("data", { volumeName: "v" });
const limitOnA = object(
  "CSINode",
  { name: "a" },
  { spec: { drivers: [{ name: "csi", allocatable: { count: 1 } }] } },
);
const roomIn = (name, capacity) =>
  object(
    "CSIStorageCapacity",
    { name },
    { storageClassName: "c", nodeTopology: { matchLabels: { [zone]: name } }, capacity },
  );

test.each([
  ["that does not exist", [], [], "no-claim"],
  ["that is being deleted", [aClaim("data", {}, { deletionTimestamp: "x" })], [], "claim-deleted"],
  ["whose volume is gone", [bound], [], "claim-lost"],
  [
    "that binds at once, and has not yet",
    [aClass({ volumeBindingMode: "Immediate" }), aClaim("data")],
    [],
    "claim-unbound",
  ],
  ["with a local volume", [bound, aVolume("v", "b")], ["b"], "volume-elsewhere"],
  [
    "with a volume in a zone",
    [bound, aVolume("v", undefined, { labels: { [zone]: "a__c" } })],
    ["a"],
    "volume-elsewhere",
  ],
  [
    "for one pod, which another has",
    [
      aClaim("data", { volumeName: "v", accessModes: ["ReadWriteOncePod"] }),
      aVolume("v"),
      using("old", ["data"], { nodeName: "a" }),
    ],
    [],
    "claim-in-use",
  ],
  [
    "that waits, with one volume large enough",
    [manual, aClaim("data"), aVolume("v", "a", { storage: "1Gi" }), aVolume("w", "b")],
    ["b"],
    "no-volume",
  ],
  [
    "that waits, with a volume set aside",
    [
      manual,
      aClaim("data"),
      aVolume("v", "a", { claimRef: { namespace: "default", name: "data" } }),
      aVolume("w", "b"),
    ],
    ["a"],
    "no-volume",
  ],
  [
    "that waits, with volumes of other kinds",
    [
      manual,
      aClaim("data"),
      aVolume("v", "a", { volumeMode: "Block" }),
      aVolume("w", "b", { accessModes: ["ReadOnlyMany"] }),
    ],
    [],
    "no-volume",
  ],
  [
    "whose class keeps to a zone",
    [
      aClass({ allowedTopologies: [{ matchLabelExpressions: [{ key: zone, values: ["b"] }] }] }),
      aClaim("data"),
    ],
    ["b"],
    "class-elsewhere",
  ],
  [
    "whose volume is being made",
    [aClass(), aClaim("data", {}, { annotations: { "volume.kubernetes.io/selected-node": "b" } })],
    ["b"],
    "claim-elsewhere",
  ],
  [
    "whose driver publishes its room",
    [
      aClass(),
      aClaim("data"),
      object("CSIDriver", { name: "csi" }, { spec: { storageCapacity: true } }),
      roomIn("a", "1Gi"),
      roomIn("b", "2Gi"),
    ],
    ["b"],
    "no-storage-room",
  ],
  [
    "beyond a node's limit",
    [
      aClass(),
      aClaim("data"),
      aClaim("other"),
      limitOnA,
      using("old", ["other"], { nodeName: "a" }),
    ],
    ["b"],
    "too-many-volumes",
  ],
  [
    "that is attached already",
    [bound, aVolume("v"), limitOnA, using("old", ["data"], { nodeName: "a" })],
    ["a", "b"],
    undefined,
  ],
])("a claim %s", (_, objects, hosts, code) => {
  const answer = podWorld([...nodes, ...objects]).decide(using("new", ["data"]));
  expect([answer.hosts.toSorted(), answer.explanation.reasons[0]?.code]).toEqual([hosts, code]);
});

test("an ephemeral volume's claim must be the pod's own", () => {
  const pod = aPod("new", { metadata: { uid: "1" }, volumes: [{ name: "tmp", ephemeral: {} }] });
  const ownedBy = (uid) =>
    aClaim(
      "new-tmp",
      {},
      { ownerReferences: [{ kind: "Pod", name: "new", uid, controller: true }] },
    );
  const fits = (uid) => podWorld([...nodes, aClass(), ownedBy(uid)]).decide(pod).outcome;
  expect([fits("1"), fits("2")]).toEqual(["placed", "refused"]);
});

test("a decision books the smallest volumes, and no other claim gets them", () => {
  const volumes = [
    aVolume("large", "a", { storage: "9Gi" }),
    aVolume("small", "a"),
    aVolume("far", "b"),
  ];
  const world = podWorld([
    ...nodes,
    manual,
    ...volumes,
    ...["x", "y", "z"].map((it) => aClaim(it)),
  ]);
  expect(world.place(using("both", ["x", "y"])).hosts).toEqual(["a"]);
  expect(world.ledger.claims.get("default/both").footprint.bookings).toEqual([
    { claim: "default/x", volume: "small" },
    { claim: "default/y", volume: "large" },
  ]);
  expect(world.decide(using("other", ["z"])).hosts).toEqual(["b"]);
  expect(world.decide(using("sharer", ["x"])).hosts).toEqual(["a"]);
});

test("pods that share a claim follow the first to where its volume will be made", () => {
  const world = podWorld([...nodes, aClass(), aClaim("data")]);
  const [chosen] = world.place(using("first", ["data"])).hosts;
  expect(world.decide(using("second", ["data"])).hosts).toEqual([chosen]);
});
