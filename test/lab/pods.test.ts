import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { aNode, aPod } from "../support/pods.ts";
import { startControllers } from "./support/control-plane.ts";
import { startSite } from "./support/site.ts";

let site;
let release;
let berth;

// From the chart, so that every test also proves its permissions.
beforeAll(async () => {
  site = await startSite();
  await startControllers(site, ["persistentvolume-binder"], {
    args: ["--pvclaimbinder-sync-period=1s"],
  });
  release = await site.install({ controllers: { pods: true } });
  berth = await release.startPod();
}, 180_000);

afterAll(async () => {
  try {
    await site?.reset();
  } finally {
    await cleanUp();
  }
});

const inDefault = "/api/v1/namespaces/default";
const paths = {
  Node: "/api/v1/nodes",
  Pod: `${inDefault}/pods`,
  PersistentVolume: "/api/v1/persistentvolumes",
  PersistentVolumeClaim: `${inDefault}/persistentvolumeclaims`,
  StorageClass: "/apis/storage.k8s.io/v1/storageclasses",
  ValidatingAdmissionPolicy: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies",
  ValidatingAdmissionPolicyBinding:
    "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings",
};

async function create(...objects) {
  for (const body of objects) {
    await site.client.json({ method: "POST", path: paths[body.kind], body });
  }
}
const get = (kind, name) => site.client.json({ path: `${paths[kind]}/${name}` });
const patch = (kind, name, body) =>
  site.client.json({ method: "PATCH", path: `${paths[kind]}/${name}`, body });
const remove = (kind, name) =>
  site.client.json({
    method: "DELETE",
    path: `${paths[kind]}/${name}`,
    body: { gracePeriodSeconds: 0 },
  });

/** Each test has nodes of its own, and its pods select them. */
function pool(name: string) {
  return {
    node: (id, { labels = {}, ...rest } = {}) =>
      aNode(id, { labels: { pool: name, ...labels }, ...rest }),
    pod: (id, spec = {}) => aPod(id, { nodeSelector: { pool: name }, ...spec }),
  };
}

const nodeOf = (name) => eventually(async () => (await get("Pod", name)).spec.nodeName);

const conditionOf = (name, reason = "Unschedulable", text = "") =>
  eventually(async () =>
    (await get("Pod", name)).status.conditions?.find(
      (it) => it.type === "PodScheduled" && it.reason === reason && it.message.includes(text),
    ),
  );

async function eventsOf(name, reason) {
  const query = { fieldSelector: `involvedObject.name=${name},reason=${reason}` };
  return (await site.client.json({ path: `${inDefault}/events`, query })).items;
}
const eventOf = (name, reason) => eventually(async () => (await eventsOf(name, reason))[0]);

const whole = { requests: { cpu: "4" } };

test("binds the pods that name it, tells of it, and explains by namespace/name", async () => {
  const { node, pod } = pool("names");
  await create(node("names-1"), pod("foreign", { schedulerName: "default-scheduler" }));
  for (const schedulerName of ["berth", "cortex", "pods"]) {
    await create(pod(`for-${schedulerName}`, { schedulerName, requests: { cpu: "250m" } }));
    expect(await nodeOf(`for-${schedulerName}`)).toBe("names-1");
  }
  expect((await get("Pod", "foreign")).spec.nodeName).toBeUndefined();
  expect((await eventOf("for-berth", "Scheduled")).message).toContain("to names-1");

  const { uid } = (await get("Pod", "for-berth")).metadata;
  expect(await berth.explain(uid)).toMatchObject({ domain: "pods", host: "names-1" });
  expect(await berth.explain("default/for-berth")).toMatchObject({
    workload: { resources: { millicpu: 250, pods: 1 } },
    claimIsOpen: false,
  });
  const today = await berth.get("/v1/decisions/default%2Ffor-berth?host=names-1");
  expect(today.hostVerdict.accepted).toBe(true);
});

test("a pod that does not fit says why, once, and wakes for each kind of new room", async () => {
  const { node, pod } = pool("room");
  await create(node("room-1"), pod("other", { ...whole, schedulerName: "x", nodeName: "room-1" }));
  await create(pod("first", whole));
  const { message } = await conditionOf("first");
  expect(message).toContain("1 node: millicpu is short by 4000: needs 4000, 0 free.");
  expect(await eventOf("first", "FailedScheduling")).toMatchObject({ type: "Warning", message });

  await create(aNode("of-no-use"), node("room-2"));
  expect(await nodeOf("first")).toBe("room-2");
  expect(await eventsOf("first", "FailedScheduling")).toHaveLength(1);

  const cordoned = node("room-3", { unschedulable: true });
  const openings = {
    deletion: [() => remove("Pod", "other"), "room-1"],
    success: [() => patch("Pod", "first/status", { status: { phase: "Succeeded" } }), "room-2"],
    uncordon: [() => patch("Node", "room-3", { spec: { unschedulable: false } }), "room-3"],
  };
  await create(cordoned);
  for (const [name, [open, where]] of Object.entries(openings)) {
    await create(pod(name, whole));
    await conditionOf(name);
    await open();
    expect(await nodeOf(name)).toBe(where);
  }
});

test("new room goes to the highest priority, and no pod is preempted", async () => {
  const { node, pod } = pool("rank");
  const body = { metadata: { name: "high" }, value: 1000 };
  await site.client.json({
    method: "POST",
    path: "/apis/scheduling.k8s.io/v1/priorityclasses",
    body,
  });
  await create(node("rank-1"), pod("sitting", whole));
  await nodeOf("sitting");
  await create(pod("older", whole));
  await eventually(() =>
    create(pod("urgent", { ...whole, priorityClassName: "high" })).then(() => true),
  );
  expect((await conditionOf("urgent")).message).toContain("does not support preemption");
  expect((await conditionOf("older")).message).not.toContain("preemption");
  await remove("Pod", "sitting");
  expect(await nodeOf("urgent")).toBe("rank-1");
  expect((await get("Pod", "older")).spec.nodeName).toBeUndefined();
});

test("gates, resource claims, taints and affinity each hold a pod until they are met", async () => {
  const { node, pod } = pool("held");
  const near = { labelSelector: { matchLabels: { app: "db" } }, topologyKey: "pool" };
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [near] } };
  await create(
    node("held-1"),
    pod("gated", { labels: { app: "db" }, schedulingGates: [{ name: "example.com/quota" }] }),
    pod("follower", { affinity }),
    pod("device", { resourceClaims: [{ name: "gpu", resourceClaimName: "gpu" }] }),
  );
  await conditionOf("device", "Unschedulable", "does not support dynamic resource claims");
  await conditionOf("follower", "Unschedulable", "has no pod with app=db in pool=held");
  await conditionOf("gated", "SchedulingGated");
  const { explanation } = await eventually(() => berth.explain("default/gated"));
  expect(explanation.reasons.map((it) => it.example).join()).toContain("example.com/quota");

  await patch("Pod", "gated", { spec: { schedulingGates: null } });
  expect([await nodeOf("gated"), await nodeOf("follower")]).toEqual(["held-1", "held-1"]);

  const tainted = pool("tainted");
  await create(tainted.node("tainted-1", { taints: [{ key: "a", effect: "NoSchedule" }] }));
  await create(tainted.pod("fussy"));
  await conditionOf("fussy", "Unschedulable", "a:NoSchedule");
  const { tolerations } = (await get("Pod", "fussy")).spec;
  await patch("Pod", "fussy", { spec: { tolerations: [...tolerations, { operator: "Exists" }] } });
  expect(await nodeOf("fussy")).toBe("tainted-1");
});

test("a burst of anti-affine pods is kept apart by their claims", async () => {
  const { node, pod } = pool("burst");
  const labels = { app: "burst" };
  const apart = { labelSelector: { matchLabels: labels }, topologyKey: "kubernetes.io/hostname" };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
  const names = Array.from({ length: 30 }, (_, at) => `burst-${at}`);
  await Promise.all(names.slice(0, 20).map((name) => create(node(name))));
  await Promise.all(names.map((name) => create(pod(name, { labels, affinity }))));
  const bound = await eventually(async () => {
    const query = { labelSelector: "app=burst" };
    const { items } = await site.client.json({ path: paths.Pod, query });
    const nodes = items.flatMap((it) => it.spec.nodeName ?? []);
    return items.every((it) => it.status.conditions) && nodes.length >= 20 && nodes;
  });
  expect(bound.toSorted()).toEqual(names.slice(0, 20).toSorted());
});

test("a failed binding frees its room for the next pod, and is tried again", async () => {
  const { node, pod } = pool("failing");
  const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"] };
  const metadata = { name: "no-binding" };
  const policy = {
    matchConstraints: { resourceRules: [{ ...rule, resources: ["pods/binding"] }] },
    validations: [{ expression: "request.name != 'doomed'", message: "not this one" }],
  };
  const validationActions = ["Deny"];
  await create(
    { kind: "ValidatingAdmissionPolicy", metadata, spec: policy },
    {
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: metadata.name, validationActions },
    },
    pod("doomed", whole),
  );
  const body = { metadata: { name: "doomed" }, target: { name: "failing-1" } };
  const trial = {
    method: "POST",
    path: `${paths.Pod}/doomed/binding`,
    query: { dryRun: "All" },
    body,
  };
  await eventually(() =>
    site.client.json(trial).then(
      () => false,
      (it) => /not this/.test(it.message),
    ),
  );

  await create(node("failing-1"));
  await conditionOf("doomed", "SchedulerError", "not this one");
  await create(pod("next", whole));
  expect(await nodeOf("next")).toBe("failing-1");

  await remove("ValidatingAdmissionPolicyBinding", metadata.name);
  await remove("Pod", "next");
  expect(await nodeOf("doomed")).toBe("failing-1");
});

const accessModes = ["ReadWriteOnce"];

const aClass = (name, provisioner) => ({
  ...{ kind: "StorageClass", metadata: { name }, provisioner },
  volumeBindingMode: "WaitForFirstConsumer",
});

const aClaim = (name, storageClassName) => ({
  ...{ kind: "PersistentVolumeClaim", metadata: { name } },
  spec: { storageClassName, accessModes, resources: { requests: { storage: "1Gi" } } },
});

function aVolume(name, storageClassName, node, rest = {}) {
  const matchExpressions = [{ key: "kubernetes.io/hostname", operator: "In", values: [node] }];
  const nodeAffinity = { required: { nodeSelectorTerms: [{ matchExpressions }] } };
  const spec = { storageClassName, accessModes, capacity: { storage: "1Gi" }, nodeAffinity };
  const source = { csi: { driver: "disks.example.com", volumeHandle: name } };
  return { kind: "PersistentVolume", metadata: { name }, spec: { ...spec, ...source, ...rest } };
}

const mounting = (claimName) => ({
  volumes: [{ name: "data", persistentVolumeClaim: { claimName } }],
});

test("claims that wait get a volume each, and their pods go where it is", async () => {
  const { node, pod } = pool("local");
  const names = ["local-1", "local-2"];
  await create(aClass("local", "kubernetes.io/no-provisioner"), node("local-0"));
  for (const name of names)
    await create(node(name), aClaim(name, "local"), pod(name, mounting(name)));
  await conditionOf("local-2", "Unschedulable", "has no free volume");
  await create(...names.map((name) => aVolume(name, "local", name)));
  const nodes = [await nodeOf("local-1"), await nodeOf("local-2")];
  expect(nodes.toSorted()).toEqual(names);
  const claims = await Promise.all(names.map((name) => get("PersistentVolumeClaim", name)));
  expect(claims.map((it) => it.spec.volumeName)).toEqual(nodes);
});

test("a provisioner is told the node, may turn it down, and is waited for", async () => {
  const { node, pod } = pool("made");
  const selected = "volume.kubernetes.io/selected-node";
  const selection = () =>
    eventually(
      async () => (await get("PersistentVolumeClaim", "made")).metadata.annotations?.[selected],
    );
  await create(aClass("made", "disks.example.com"), node("made-1"), aClaim("made", "made"));
  await create(pod("maker", mounting("made")));
  expect(await selection()).toBe("made-1");

  await create(node("made-2"), pod("meanwhile"));
  await nodeOf("meanwhile");
  await patch("Node", "made-1", { spec: { unschedulable: true } });
  await patch("PersistentVolumeClaim", "made", { metadata: { annotations: { [selected]: null } } });
  await conditionOf("maker", "SchedulerError", "no volume could be made");
  expect(await selection()).toBe("made-2");
  expect((await get("Pod", "maker")).spec.nodeName).toBeUndefined();

  const { name, namespace, uid } = (await get("PersistentVolumeClaim", "made")).metadata;
  await create(aVolume("made", "made", "made-2", { claimRef: { name, namespace, uid } }));
  expect(await nodeOf("maker")).toBe("made-2");
});

test("a server that may not read pods is ready for all else, and says so", async () => {
  const limited = await site.install();
  limited.expectsDenials = true;
  const token = await site.serviceAccountToken(limited.name, limited.name);
  const kubeconfig = site.kubeconfigFor({ token }, { namespace: limited.name });
  const args = ["--kubeconfig", kubeconfig, "--lease-name", limited.name];
  const server = await startBerth({ args });
  expect((await server.call("GET", "/readyz")).status).toBe(200);
  const status = await eventually(async () => {
    const result = await server.cli(["status"]);
    return result.stdout.includes("pods: cannot follow pods") && result;
  });
  expect(status.code).toBe(0);
  await server.stop();
});
