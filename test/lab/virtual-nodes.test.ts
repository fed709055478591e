import { setMaxListeners } from "node:events";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ApiClient } from "../../src/adapters/kubernetes/client.ts";
import { PodDrain } from "../../src/adapters/kubernetes/pod-drain.ts";
import { RemoteStore } from "../../src/adapters/kubernetes/remote-store.ts";
import { VirtualNodeController } from "../../src/features/virtual-nodes/controller.ts";
import { deploymentKind } from "../../src/features/virtual-nodes/kubelet-objects.ts";
import { createLog } from "../../src/runtime/log.ts";
import { version } from "../../src/runtime/version.ts";
import { cleanUp, eventually } from "../support/berth.ts";
import { aNode, aPod } from "../support/pods.ts";
import { publicData } from "../support/public-data.ts";
import { anOffloading, aVirtualNode, someVkOptions } from "../support/virtual-nodes.ts";
import { startControllers, startKubeScheduler } from "./support/control-plane.ts";
import { createAll, follow, scheduledCondition } from "./support/objects.ts";
import { freePorts } from "./support/programs.ts";
import { startSite } from "./support/site.ts";
import { reportPhase, startTwoClusters } from "./support/two-clusters.ts";
import { playKubelets, runVirtualKubelets } from "./support/workloads.ts";

// The tests follow one story: each begins where the last one ended.

let local, remote, wire, release, berth, webhookPort, kubelets;
let pods, copies, nodes;
const turnedDown = new Set();

const tenant = "/namespaces/tenant";
const paths = {
  virtualNode: `/apis/offloading.liqo.io/v1beta1${tenant}/virtualnodes/east`,
  deployment: `/apis/apps/v1${tenant}/deployments/vk-east`,
  account: `/api/v1${tenant}/serviceaccounts/east`,
  binding: "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/liqo-node-east",
  budget: "/apis/policy/v1/namespaces/batch/poddisruptionbudgets/keep",
};
const get = (path, { client } = local) => client.json({ path });
const patch = (path, body, { client } = local) => client.json({ method: "PATCH", path, body });
const remove = (path, body?) => local.client.json({ method: "DELETE", path, body });
const asList = (items) => JSON.stringify({ apiVersion: "v1", kind: "List", items });
const tryToApply = (...items) => local.kubectl(["apply", "-f", "-"], asList(items));
async function apply(...items) {
  const { code, stderr } = await tryToApply(...items);
  return code === 0 || Promise.reject(new Error(stderr));
}
const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
const job = (name, cpu, spec = {}) =>
  aPod(name, { namespace: "batch", requests: { cpu }, ...spec });
const pod = (name) => pods.get(`batch/${name}`);
const copy = (name) => copies.get(`batch-home/${name}`);
const runOn = (node, ...names) =>
  eventually(() =>
    names.every((it) => pod(it)?.spec.nodeName === node && pod(it).status.phase === "Running"),
  );
const namesIn = async (cluster, kinds, ...flags) =>
  (await cluster.kubectl(["get", kinds, "-A", "-o", "name", ...flags])).stdout.match(/\S+/g) ?? [];

const shows = (type, wanted, path = paths.virtualNode) =>
  eventually(async () => {
    const { status } = await get(path);
    expect(status.conditions.find((it) => it.type === type)).toMatchObject(wanted);
    return status;
  });
const saying = (text) => ({ message: expect.stringMatching(text) });

const tuned = { vkOptionsTemplateRef: { name: "brisk" } };
const east = aVirtualNode("east", {
  ...tuned,
  resourceQuota: { hard: { cpu: 16, memory: "64Gi" } },
});

const valuesWith = (failurePolicy: string) => ({
  controllers: { pods: true, virtualNodes: true },
  config: { clusterId: "home" },
  webhook: { url: `https://127.0.0.1:${webhookPort}/validate`, failurePolicy },
});

beforeAll(async () => {
  const clusters = await startTwoClusters(startSite);
  ({ local, remote, wire } = clusters);
  [webhookPort] = await freePorts(1);
  release = await local.install(valuesWith("Fail"));
  [berth] = await Promise.all([
    release.startPod({ webhookPort }),
    startControllers(local, ["deployment", "replicaset", "garbagecollector", "disruption"]),
    startControllers(remote, ["namespace"]),
    startKubeScheduler(remote),
    createAll(local, [
      namespace("tenant"),
      namespace("batch"),
      aNode("near", { allocatable: { cpu: 2 } }),
    ]),
    createAll(
      remote,
      ["far-1", "far-2"].map((name) => aNode(name)),
    ),
  ]);
  kubelets = await runVirtualKubelets(local);
  pods = await playKubelets(local, ["near"]);
  copies = await playKubelets(remote, ["far-1", "far-2", "far-3"]);
  nodes = await follow(local, "Node");
  await follow(remote, "Pod", (it) => {
    if (scheduledCondition(it)?.status === "False") turnedDown.add(it.metadata.name);
  });
  const stringData = { kubeconfig: clusters.guestKubeconfig };
  const secret = { apiVersion: "v1", kind: "Secret", metadata: east.metadata, stringData };
  const extraArgs = ["--heartbeat-seconds=1", "--lease-seconds", "3"];
  await eventually(() =>
    apply(secret, someVkOptions("brisk", { extraArgs }), anOffloading("batch")),
  );
}, 900_000);
afterAll(cleanUp);

test("a VirtualNode gets its defaults, its kubelet and its Node, and shows the remote's room", async () => {
  await eventually(() => apply(east));
  expect((await get(paths.virtualNode)).spec).toMatchObject({
    createNode: true,
    disableNetworkCheck: false,
    resourceQuota: { hard: { pods: "110" } },
  });
  await shows("VirtualKubelet", { status: "Running", reason: "Available" });
  const ready = { status: "Running", ...saying(/^8 CPU and 16Gi free.* gap has 4 CPU and 8Gi$/) };
  const { berth: ours } = await shows("Node", ready);
  expect(ours.room).toMatchObject({ state: "known", largestGaps: [{ cpu: "4" }, { cpu: "4" }] });
  expect(await berth.get("/metrics")).toContain('berth_virtual_nodes{status="Running"} 1');

  const { spec } = (await get(paths.deployment)).spec.template;
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await apply(
    { ...namespace("strict"), metadata: { name: "strict", labels } },
    { apiVersion: "v1", kind: "Pod", metadata: { name: "kubelet", namespace: "strict" }, spec },
  );
});

test("once the local node is full, pods run over there with what they use, and report back", async () => {
  const metadata = (name) => ({ name, namespace: "batch" });
  const volumes = [
    { name: "a", configMap: { name: "settings" } },
    { name: "b", secret: { secretName: "used" } },
  ];
  await apply(
    { apiVersion: "v1", kind: "ConfigMap", metadata: metadata("settings"), data: { a: "1" } },
    { apiVersion: "v1", kind: "Secret", metadata: metadata("used"), data: { b: "Mg==" } },
    { apiVersion: "v1", kind: "Secret", metadata: metadata("unused") },
    job("first", 1),
    job("second", 1),
  );
  await runOn("near", "first", "second");
  await apply(job("third", 1, { volumes, restartPolicy: "Never" }));
  await runOn("east", "third");
  const there = "/api/v1/namespaces/batch-home";
  expect((await get(`${there}/configmaps/settings`, remote)).data).toEqual({ a: "1" });
  expect((await get(`${there}/secrets`, remote)).items).toMatchObject([{ data: { b: "Mg==" } }]);
  await reportPhase(remote, copy("third"), "Succeeded");
  await eventually(() => pod("third").status.phase === "Succeeded");
});

test("a pod too big for any remote node stays pending and says so, while small ones pass", async () => {
  await apply(job("giant", 6), job("small", "500m"));
  await runOn("east", "small");
  await eventually(() =>
    expect(scheduledCondition(pod("giant")).message).toMatch(
      /no remote node that is large enough: the nearest has 4000 of millicpu in all, .* needs 6000/,
    ),
  );
  expect(copy("giant")).toBeUndefined();
});

test("a burst gets one gap each, and the rest follow when the remote grows", async () => {
  const burst = ["a", "b", "c", "d", "e"];
  await createAll(
    local,
    burst.map((name) => job(name, 3)),
  );
  const bound = () => burst.filter((name) => pod(name)?.spec.nodeName);
  await eventually(() => bound().length === 2);
  await runOn("east", ...bound());
  await shows("Node", saying(/^1500m CPU/));
  expect(bound()).toHaveLength(2);

  await createAll(remote, [aNode("far-3")]);
  await eventually(() => bound().length === 3);
  await runOn("east", ...bound());
  expect([...turnedDown]).toEqual([]);
  for (const name of [...burst, "giant"]) await remove(`/api/v1/namespaces/batch/pods/${name}`);
});

test("a login that may not see the remote's nodes says so, and pods pass by the quota", async () => {
  const path = "/apis/rbac.authorization.k8s.io/v1/clusterroles/berth-guest";
  const { rules } = await get(path, remote);
  await patch(path, { rules: rules.filter((it) => !it.resources.includes("nodes")) }, remote);
  const restart = ["-n", "tenant", "rollout", "restart", "deployment/vk-east"];
  expect((await local.kubectl(restart)).code).toBe(0);
  await shows("Node", { status: "Running", ...saying(/not known: .* may not list nodes/) });
  await apply(job("hopeful", 6));
  await eventually(() => turnedDown.has("hopeful"));
  expect(
    (await berth.cli(["explain", "batch/hopeful"], { env: { BERTH_TOKEN: "operator-token-7f3a" } }))
      .stdout,
  ).toContain("judged by its quota");
  await patch(path, { rules }, remote);
  await remove("/api/v1/namespaces/batch/pods/hopeful");
  await shows("Node", saying(/free over there/));
});

test("what cannot work is refused up front, with the reason", async () => {
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  expect((await tryToApply(job("stored", 0, { volumes }))).stderr).toMatch(
    /Warning: the pod stays in this cluster: .* storage is not offloaded/,
  );
  await apply(namespace("away"), anOffloading("away", { podOffloadingStrategy: "Remote" }));
  await eventually(async () => {
    const dryRun = ["create", "--dry-run=server", "-f", "-"];
    const { stderr } = await local.kubectl(
      dryRun,
      asList([aPod("p", { namespace: "away", volumes })]),
    );
    return expect(stderr).toMatch(
      /denied the request: .* only remotely, .* storage is not offloaded/,
    );
  });
  await apply(aPod("light", { namespace: "away" }));
  await eventually(() => copies.has("away-home/light"));
  expect((await tryToApply(aVirtualNode("near"))).stderr).toContain(
    'there is a Node "near" already',
  );
});

test("Liqo's own sample is admitted", async () => {
  const sample = publicData("virtual-nodes/offloading_v1beta1_virtualnode.yaml");
  await apply(namespace("liqo-tenant-cool-firefly"));
  expect(await local.kubectl(["apply", "--dry-run=server", "-f", sample])).toMatchObject({
    code: 0,
  });
});

test("edits to what it made are undone, and what others made is never taken over", async () => {
  const before = await get(paths.deployment);
  await patch(paths.deployment, { metadata: { labels: null }, spec: { minReadySeconds: 9 } });
  const { subjects } = await get(paths.binding);
  await patch(paths.binding, { subjects: [...subjects, { kind: "User", name: "somebody" }] });
  await eventually(async () => {
    const { metadata, spec } = await get(paths.deployment);
    expect([metadata.labels, spec]).toEqual([before.metadata.labels, before.spec]);
    return expect((await get(paths.binding)).subjects).toEqual(subjects);
  });

  const account = {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "app", namespace: "tenant" },
  };
  await apply(account, aVirtualNode("app"), namespace("zone"));
  const path = paths.virtualNode.replace("east", "app");
  await shows("Node", { reason: "NameTaken", ...saying(/ServiceAccount app was not made/) }, path);
  await apply(aVirtualNode("app", {}, { namespace: "zone" }));
  const namesake = saying(/the VirtualNode tenant\/app has this name/);
  await shows("Node", namesake, path.replace("tenant", "zone"));
  await remove(path.replace("tenant", "zone"));
  await remove(path);
  expect((await get(paths.account.replace("east", "app"))).metadata.labels).toBeUndefined();
});

const budget = {
  ...{ apiVersion: "policy/v1", kind: "PodDisruptionBudget" },
  metadata: { name: "keep", namespace: "batch" },
  spec: { minAvailable: 1, selector: { matchLabels: { keep: "me" } } },
};

test("createNode: false replaces the kubelet, drains within budgets, and removes the Node", async () => {
  await apply(job("precious", 1, { labels: { keep: "me" } }), budget);
  await runOn("east", "precious");
  await eventually(async () => (await get(paths.budget)).status.currentHealthy === 1);
  const [former] = kubelets.running.keys();
  await patch(paths.virtualNode, { spec: { createNode: false } });
  await eventually(() => nodes.get("east").spec.unschedulable);
  expect(kubelets.running.has(former)).toBe(false);
  await shows("Node", { status: "Draining", ...saying(/1 pod .*batch\/precious: .*budget keep/) });

  await Promise.all([berth.stop(), kubelets.crash()]);
  // With Berth down and `Fail`, only the namespaces that have opted in are affected.
  await apply(aPod("bystander"), aPod("own", { namespace: release.name }));
  await remove(paths.budget);
  berth = await release.startPod({ webhookPort });
  await shows("Node", { status: "None", reason: "NotWanted" });
  await shows("VirtualKubelet", { status: "Running" });
  expect(await namesIn(local, "nodes,leases", "--field-selector=metadata.name=east")).toEqual([]);
  await eventually(
    async () =>
      (await namesIn(remote, "pods,secrets", "-l", "offloading.liqo.io/origin")).length === 0,
  );

  await patch(paths.virtualNode, { spec: { createNode: true } });
  await shows("Node", { status: "Running", reason: "Ready" });
});

/** Runs a controller under Berth's account, and kills it as soon as it has written anything. */
async function oneWrite(token: string) {
  const client = new ApiClient({ ...local.endpoint, token });
  const death = new AbortController();
  setMaxListeners(0, death.signal);
  const [send, written] = [client.json.bind(client), []];
  client.json = async (call) => {
    if (!call.method) return send(call);
    if (death.signal.aborted) throw new Error("it has been killed");
    if (call.path.endsWith("/status")) return send(call);
    death.abort();
    written.push(`${call.method} ${call.path.split("/").slice(-2).join("/")}`);
    await send({ ...call, signal: undefined });
    throw new Error("it was killed before the answer came");
  };
  const cluster = new RemoteStore(client);
  const home = async () => ({
    clusterId: "home",
    namespace: release.name,
    role: `${release.name}-virtual-kubelet`,
  });
  const parts = {
    cluster,
    home,
    drain: new PodDrain(cluster),
    defaults: { containerImage: `berth:${version}`, imagePullSecrets: [] },
  };
  await new VirtualNodeController({
    ...parts,
    log: createLog("silent"),
    signal: death.signal,
  }).run();
  client.close();
  return written[0];
}

async function expectNothingLeftHere() {
  const kinds = "virtualnodes,deployments,pods,serviceaccounts,clusterrolebindings,nodes,leases";
  await eventually(async () =>
    expect((await namesIn(local, kinds)).filter((it) => it.includes("east"))).toEqual([]),
  );
  expect([...pods.values()].filter(({ spec }) => spec.nodeName === "east")).toEqual([]);
  expect(kubelets.running.size).toBe(0);
}

test("deletion runs in order and leaves nothing in either cluster, killed after every write", async () => {
  await apply(job("last", 1, { volumes: [{ name: "b", secret: { secretName: "used" } }] }));
  await runOn("east", "last");
  await Promise.all([berth.stop(), release.upgrade(valuesWith("Ignore"))]);
  const token = await local.serviceAccountToken(release.name, release.name);
  await remove(paths.virtualNode);
  const writes = [];
  while (writes.at(-1) !== "PATCH virtualnodes/east" && writes.length < 10) {
    writes.push(await oneWrite(token));
    if (writes.at(-1).endsWith("eviction")) await kubelets.crash();
  }
  // Kubernetes deletes the Node's Lease too, and may be the first to.
  expect(writes.filter((it) => it !== "DELETE leases/east")).toEqual([
    "PATCH nodes/east",
    "POST last/eviction",
    "DELETE deployments/vk-east",
    "DELETE clusterrolebindings/liqo-node-east",
    "DELETE serviceaccounts/east",
    "DELETE nodes/east",
    "PATCH virtualnodes/east",
  ]);
  await expectNothingLeftHere();
  const ours = ["-l", "offloading.liqo.io/origin"];
  expect(await namesIn(remote, "pods,configmaps,secrets", ...ours)).toEqual([]);
  await eventually(async () => (await namesIn(remote, "namespaces", ...ours)).length === 0);
});

test("a VirtualNode that got past the webhook says what is wrong with it", async () => {
  await apply(aVirtualNode("unjudged", { clusterID: "No Good" }));
  berth = await release.startPod({ webhookPort });
  const unjudged = paths.virtualNode.replace("east", "unjudged");
  await shows("Node", { reason: "Invalid", ...saying(/spec.clusterID/) }, unjudged);
  await remove(unjudged);
});

/** With a kubelet of no replicas, and a Node and a pod that stand in for its work. */
async function anotherComesAndGoes() {
  const west = aVirtualNode("west", { createNode: false, vkOptionsTemplateRef: { name: "idle" } });
  const at = (path) => path.replace("east", "west");
  const labels = { "liqo.io/type": "virtual-node", "liqo.io/remote-cluster-id": "east" };
  await apply(someVkOptions("idle", { replicas: 0 }), west);
  await createAll(local, [aPod("stuck", { nodeName: "west" })]);
  await createAll(local, [aNode("west", { labels })]);
  await eventually(() => nodes.get("west")?.spec.unschedulable);
  await patch(at(paths.virtualNode), { spec: { createNode: true } });
  await eventually(() => !nodes.get("west").spec.unschedulable);

  await remove(at(paths.deployment));
  const { metadata, spec } = await eventually(() => get(at(paths.deployment)));
  const twin = { ...metadata, name: "twin", uid: undefined, resourceVersion: undefined };
  await local.store.create(deploymentKind, { metadata: twin, spec });
  await remove("/api/v1/namespaces/default/pods/stuck", { gracePeriodSeconds: 0 });
  await remove(at(paths.virtualNode));
  const blocked = { status: "Deleting", ...saying(/2 Deployments \(twin, vk-west\)/) };
  await shows("VirtualKubelet", blocked, at(paths.virtualNode));
  await remove(paths.deployment.replace("vk-east", "twin"));
  await eventually(async () => (await namesIn(local, "vn")).length === 1 && !nodes.has("west"));
}

test("an outage shows, and a deletion waits alone for the remote, until that is given up", async () => {
  await apply(east);
  await apply(job("stranded", 1));
  await runOn("east", "stranded");
  wire.stall();
  await shows("Node", { reason: "NotReady", ...saying(/cannot reach/) });
  await remove(paths.virtualNode);
  await shows("Node", { status: "Draining", ...saying(/batch\/stranded/) });
  await anotherComesAndGoes();
  // As it will be 40 seconds into the outage.
  const renewTime = "2020-01-01T00:00:00.000000Z";
  await patch("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/east", {
    spec: { renewTime },
  });
  await shows("Node", saying(/if the remote is gone for good, annotate/));
  const annotations = { "liqo.io/foreign-cluster-permanently-unreachable": "true" };
  await patch(paths.virtualNode, { metadata: { annotations } });
  await expectNothingLeftHere();
  const { items } = await get(`/apis/events.k8s.io/v1${tenant}/events`);
  const reasons = items.map(({ reason }) => reason);
  expect(reasons).toEqual(expect.arrayContaining(["VkCreated", "RemoteAbandoned", "VkDeleted"]));
});

test("neither Berth nor a virtual kubelet was denied anything", () => {
  expect(release.calls().filter((it) => it.isDenied)).toEqual([]);
  const calls = local.callsFrom("tenant");
  expect(calls.map(({ resource }) => resource)).toContain("pods/status");
  expect(calls.filter((it) => it.isDenied)).toEqual([]);
});
