import { afterAll, beforeAll, expect, test } from "vitest";
import { podKind } from "../../src/core/resources/pod.ts";
import { cleanUp, eventually } from "../support/berth.ts";
import { follow, forAll } from "./support/objects.ts";
import { reportPhase } from "./support/two-clusters.ts";
import { aBoundPod, startKubeletLab } from "./support/virtual-kubelet.ts";

// The tests share one virtual node, `burst`, and each has namespaces of its own.

let lab, here, there, burst, locals, copies;
/** The uids of all remote pods that ever existed, by key. */
const incarnations = new Map<string, Set<string>>();
const kubelets = [];

const apiOf = ({ client }) => ({
  get: (path) =>
    client.json({ path }).catch((error) => {
      if (error.reason !== "NotFound") throw error;
    }),
  names: async (path) => (await client.json({ path })).items.map((it) => it.metadata.name),
  post: (path, body) => client.json({ method: "POST", path, body }),
  patch: (path, body) => client.json({ method: "PATCH", path, body }),
  delete: (path, body?) => client.json({ method: "DELETE", path, body }),
});

const core = (namespace, rest = "") => `/api/v1/namespaces/${namespace}${rest && `/${rest}`}`;
const liqo = (namespace, rest) =>
  `/apis/offloading.liqo.io/v1beta1/namespaces/${namespace}/${rest}`;
const offloading = (namespace) => liqo(namespace, "namespaceoffloadings/offloading");
const heartbeat = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/burst";
const conditionOf = (object, type) => object.status.conditions?.find((it) => it.type === type);
const readyOf = async (node) => conditionOf(await here.get(`/api/v1/nodes/${node}`), "Ready");

function start(node: string, ...args: string[]) {
  const quick = ["--heartbeat-seconds=0.5", "--lease-seconds=20"];
  kubelets.push(lab.startKubelet(node, [...quick, ...args]));
  return kubelets.at(-1);
}

async function optedIn(namespace: string, spec = {}) {
  await lab.addNamespace(namespace);
  await lab.optIn(namespace, spec);
}

const bind = (namespace, name, spec = {}, node = "burst") =>
  lab.local.store.create(podKind, aBoundPod(namespace, name, node, spec));
const copyOf = (namespace, name) => eventually(() => copies.get(`${namespace}-home/${name}`));
const shows = (key, status) =>
  eventually(() => expect(locals.get(key).status).toMatchObject(status) ?? true);
const holds = (check) => eventually(async () => (await check()) ?? true);

async function running(namespace, name, spec = {}, node = "burst") {
  await bind(namespace, name, spec, node);
  const copy = await copyOf(namespace, name);
  await reportPhase(lab.remote, copy, "Running");
  await shows(`${namespace}/${name}`, { phase: "Running" });
  return copy;
}

async function eventsIn(namespace: string) {
  const { items } = await here.get(core(namespace, "events"));
  return items.map((it) => `${it.involvedObject.name}: ${it.reason}: ${it.message}`);
}

beforeAll(async () => {
  lab = await startKubeletLab();
  [here, there] = [apiOf(lab.local), apiOf(lab.remote)];
  locals = await follow(lab.local, "Pod");
  copies = await follow(lab.remote, "Pod", ({ metadata: { namespace, name, uid } }) => {
    const key = `${namespace}/${name}`;
    incarnations.set(key, (incarnations.get(key) ?? new Set()).add(uid));
  });
  const labels = { "kubernetes.io/arch": "arm64" };
  await there.post("/api/v1/nodes", { metadata: { name: "far", labels } });
  const resourceQuota = { hard: { cpu: "8", memory: "16Gi", pods: "110", "example.com/gpu": 1 } };
  const taints = [{ key: "dear", effect: "PreferNoSchedule" }];
  await lab.declare("burst", { resourceQuota, taints, labels: { tier: "spare" } });
  burst = start("burst", "--lease-seconds=8");
  await eventually(async () => (await readyOf("burst")).status === "True");
}, 180_000);

afterAll(cleanUp);

test("the Node mirrors the spec, keeps what others put on it, and has a Lease", async () => {
  const path = "/api/v1/nodes/burst";
  const node = await here.get(path);
  expect(node.metadata.labels).toMatchObject({ tier: "spare", "kubernetes.io/arch": "arm64" });
  expect(node.status.nodeInfo.kubeletVersion).toBe((await here.get("/version")).gitVersion);
  expect(node.status.addresses).toEqual([{ type: "InternalIP", address: "127.0.0.9" }]);
  const lease = await eventually(() => here.get(heartbeat));
  expect(lease.spec).toMatchObject({ holderIdentity: "burst", leaseDurationSeconds: 40 });
  expect(lease.metadata.ownerReferences).toMatchObject([{ uid: node.metadata.uid }]);

  const taints = [...node.spec.taints, { key: "theirs", effect: "NoSchedule" }];
  await here.patch(path, { metadata: { labels: { rack: "7" } }, spec: { taints } });
  const resourceQuota = { hard: { cpu: "6", "example.com/gpu": null } };
  await here.patch(liqo("default", "virtualnodes/burst"), {
    spec: { resourceQuota, taints: null, labels: null },
  });
  await eventually(async () => (await here.get(path)).status.allocatable.cpu === "6");
  const { metadata, spec, status } = await here.get(path);
  expect(status.capacity).toEqual({ cpu: "6", memory: "16Gi", pods: "110" });
  expect([metadata.labels.rack, metadata.labels.tier]).toEqual(["7", undefined]);
  expect(spec.taints.map((it) => it.key)).toEqual(["theirs", "virtual-node.liqo.io/not-allowed"]);
});

test("a real Node of the same name is left alone", async () => {
  const real = await here.post("/api/v1/nodes", { metadata: { name: "real" } });
  await lab.declare("real", { kubeconfigSecretRef: { name: "absent" } });
  const kubelet = start("real", "--foreign-kubeconfig-secret-name=absent");
  await kubelet.lineMatching(/the Node real is not this virtual node/);
  await kubelet.lineMatching(/the Secret default\/absent is missing/);
  expect(await kubelet.stop()).toBe(0);
  expect(await here.get("/api/v1/nodes/real")).toEqual(real);
});

test("a pod goes out with what it uses, follows changes, and leaves nothing behind", async () => {
  await optedIn("shop");
  for (const name of ["kube-root-ca.crt", "menu", "unused"]) {
    await here.post(core("shop", "configmaps"), { metadata: { name }, data: { a: "1" } });
  }
  for (const name of ["login", "unused", "private"]) {
    const annotations = { "liqo.io/skip-reflection": `${name === "private"}` };
    const secret = { metadata: { name, annotations }, stringData: { password: "hunter2" } };
    await here.post(core("shop", "secrets"), secret);
  }
  const sources = [
    { serviceAccountToken: { path: "t" } },
    { configMap: { name: "kube-root-ca.crt" } },
  ];
  const envFrom = [{ configMapRef: { name: "menu" } }, { secretRef: { name: "private" } }];
  const spread = { maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" };
  const pod = aBoundPod("shop", "web", "burst", {
    serviceAccountName: "default",
    containers: [{ name: "main", image: "shop:1", envFrom }],
    volumes: [
      { name: "kube-api-access-x7k2p", projected: { sources } },
      { name: "login", secret: { secretName: "login" } },
    ],
    topologySpreadConstraints: [{ ...spread, labelSelector: {}, matchLabelKeys: ["app"] }],
  });
  await here.post(core("shop", "pods"), {
    ...pod,
    metadata: { name: "web", labels: { app: "web" } },
  });
  const copy = await copyOf("shop", "web");
  const [configMaps, secrets] = [core("shop-home", "configmaps"), core("shop-home", "secrets")];
  expect(await there.names(configMaps)).toEqual(["kube-root-ca.crt.home", "menu"]);
  expect(await there.names(secrets)).toEqual(["login"]);
  await holds(async () =>
    expect(await eventsIn("shop")).toContain(
      "web: NotReflected: the Secret private is annotated liqo.io/skip-reflection",
    ),
  );
  expect((await here.get(offloading("shop"))).status).toMatchObject({
    remoteNamespaceName: "shop-home",
    offloadingPhase: "Ready",
  });
  await reportPhase(lab.remote, copy, "Running");
  await shows("shop/web", { phase: "Running", podIP: "127.1.0.7", hostIP: "127.0.0.9" });

  await there.patch(core("shop-home", "pods/web"), {
    metadata: { annotations: { cni: "theirs" } },
  });
  await here.patch(core("shop", "pods/web"), {
    metadata: { labels: { app: null, track: "canary" } },
    spec: { containers: [{ ...pod.spec.containers[0], image: "shop:2" }] },
  });
  await here.patch(core("shop", "secrets/login"), { stringData: { password: "hunter3" } });
  await there.delete(`${configMaps}/menu`);
  await holds(async () => {
    const { metadata, spec } = copies.get("shop-home/web");
    const { labels, annotations } = metadata;
    expect([labels.app, labels.track, annotations.cni]).toEqual([undefined, "canary", "theirs"]);
    expect(spec.containers[0].image).toBe("shop:2");
    expect((await there.get(`${secrets}/login`)).data).toEqual({ password: btoa("hunter3") });
    expect((await there.get(`${configMaps}/menu`)).data).toEqual({ a: "1" });
  });

  // Bound over there, the copy takes its time to end, and the local pod waits for it.
  const binding = { metadata: { name: "web" }, target: { name: "far" } };
  await there.post(core("shop-home", "pods/web/binding"), binding);
  await here.delete(core("shop", "pods/web"), { gracePeriodSeconds: 77 });
  await eventually(() => copies.get("shop-home/web").metadata.deletionGracePeriodSeconds === 77);
  await reportPhase(lab.remote, copy, "Succeeded");
  await eventually(() => locals.get("shop/web")?.status.phase !== "Running");
  await there.delete(core("shop-home", "pods/web"), { gracePeriodSeconds: 0 });
  await holds(async () => {
    expect(locals.has("shop/web")).toBe(false);
    expect([await there.names(configMaps), await there.names(secrets)]).toEqual([[], []]);
  });
});

test("a lost copy is made again, unless its pod must not run twice", async () => {
  await optedIn("lost");
  const initContainers = [{ name: "setup", image: "setup:1" }];
  const setUp = (state) => ({
    initContainerStatuses: [
      { ...initContainers[0], imageID: "", ready: false, restartCount: 0, state },
    ],
  });
  const first = await running("lost", "again", { restartPolicy: "OnFailure", initContainers });
  await reportPhase(lab.remote, first, "Running", setUp({ terminated: { exitCode: 0 } }));
  await shows("lost/again", setUp({ terminated: { exitCode: 0 } }));
  await running("lost", "once", { restartPolicy: "Never" });
  await there.delete(core("lost-home", "pods"));
  await shows("lost/once", { phase: "Failed", reason: "RemotePodTerminated" });
  await shows("lost/again", { containerStatuses: [{ restartCount: 1, ready: false }] });
  await reportPhase(lab.remote, first, "Running", setUp({ running: {} }));
  await shows("lost/again", { containerStatuses: [{ restartCount: 1, ready: true }] });
  expect(incarnations.get("lost-home/again").size).toBe(2);
  expect(incarnations.get("lost-home/once").size).toBe(1);
});

test("a pod that cannot go says why, and nothing of the remote's own is touched", async () => {
  await Promise.all([lab.addNamespace("stay"), optedIn("clash")]);
  await there.post("/api/v1/namespaces", { metadata: { name: "taken-home" } });
  await optedIn("taken");
  await eventually(() => there.get(core("clash-home")));
  const theirs = [
    await there.post(core("clash-home", "pods"), aBoundPod("clash-home", "twin", "far")),
    await there.post(core("clash-home", "secrets"), { metadata: { name: "login" } }),
  ];
  const enforced = { "pod-security.kubernetes.io/enforce": "baseline" };
  await there.patch(core("clash-home"), { metadata: { labels: enforced } });
  await here.post(core("clash", "secrets"), { metadata: { name: "login" }, data: { a: "Yg==" } });
  const cases = [
    ["stay", "early", {}, /no NamespaceOffloading/],
    ["taken", "web", {}, /namespace taken-home is not from this cluster/],
    ["clash", "twin", {}, /pod clash-home\/twin is not from this cluster/],
    ["clash", "pull", { imagePullSecrets: [{ name: "login" }] }, /Secret clash-home\/login is not/],
    [
      "clash",
      "db",
      { volumes: [{ name: "d", persistentVolumeClaim: { claimName: "d" } }] },
      /storage/,
    ],
    [
      "clash",
      "root",
      { volumes: [{ name: "h", hostPath: { path: "/" } }] },
      /violates PodSecurity/,
    ],
  ];
  for (const [namespace, name, spec] of cases) await bind(namespace, name, spec);
  for (const [namespace, name, , why] of cases) {
    const reason = name === "db" ? "OffloadingRefused" : "OffloadingBackOff";
    const message = expect.stringMatching(why);
    await shows(`${namespace}/${name}`, { phase: "Pending", reason, message });
    await holds(async () => expect(await eventsIn(namespace)).toContainEqual(message));
  }
  expect((await here.get(offloading("taken"))).status.offloadingPhase).toBe("AllFailed");

  await lab.optIn("stay");
  await there.patch(core("clash-home"), {
    metadata: { labels: { [Object.keys(enforced)]: null } },
  });
  await Promise.all([copyOf("stay", "early"), copyOf("clash", "root")]);
  await eventually(() => locals.get("clash/root").status.reason === undefined);

  await here.delete(core("clash", "pods"));
  await here.delete(offloading("clash"));
  await burst.lineMatching(/left a remote namespace that holds somebody else's object/);
  await eventually(() => ![...locals.keys()].some((key) => key.startsWith("clash/")));
  expect((await there.get(core("clash-home"))).metadata.deletionTimestamp).toBeUndefined();
  expect(await there.get(core("clash-home", "pods/twin"))).toEqual(theirs[0]);
  expect(await there.get(core("clash-home", "secrets/login"))).toEqual(theirs[1]);
});

test("two virtual nodes share a namespace, and the last to leave clears it", async () => {
  await lab.declare("spare");
  const spare = start("spare", "--node-check-network=false");
  await optedIn("shared");
  await here.post(core("shared", "secrets"), { metadata: { name: "login" }, data: { a: "Yg==" } });
  const uses = { imagePullSecrets: [{ name: "login" }] };
  await Promise.all([running("shared", "a", uses), running("shared", "b", uses, "spare")]);

  const virtualNode = liqo("default", "virtualnodes/spare");
  const holdsIdle = async () =>
    "held-by.berth/spare" in (await there.get(core("idle-home"))).metadata.labels;
  await optedIn("idle");
  await eventually(async () => {
    const { status } = await here.get(offloading("idle"));
    return Object.keys(status.remoteNamespacesConditions).length === 2;
  });
  await here.delete(virtualNode);
  await eventually(async () => !(await holdsIdle()));
  await bind("shared", "late", {}, "spare");
  await shows("shared/late", { message: "the virtual node is being removed" });
  expect((await here.get(virtualNode)).metadata.finalizers).toEqual(["berth/remote-objects"]);
  expect(locals.get("shared/b").status.phase).toBe("Running");
  await here.delete(core("shared", "pods/b"));
  await eventually(async () => !(await here.get(virtualNode)));
  expect(await spare.stop()).toBe(0);
  for (const plural of ["namespaces", "pods", "secrets"]) {
    expect(JSON.stringify(await there.get(`/api/v1/${plural}`))).not.toContain("spare");
  }
  expect(await there.names(core("shared-home", "secrets"))).toEqual(["login"]);
  const { remoteNamespacesConditions } = (await here.get(offloading("shared"))).status;
  expect(Object.keys(remoteNamespacesConditions)).toEqual(["burst"]);

  const injected = { name: "istio-ca-root-cert", labels: { "istio.io/config": "true" } };
  await there.post(core("shared-home", "configmaps"), { metadata: injected });
  await here.delete(offloading("shared"));
  await shows("shared/a", { phase: "Failed", reason: "OffloadingAborted" });
  await holds(async () => {
    expect((await there.get(core("shared-home"))).status.phase).toBe("Terminating");
    expect(await there.names(core("shared-home", "pods"))).toEqual([]);
    expect(await there.names(core("shared-home", "secrets"))).toEqual([]);
  });
});

test("an outage marks the node not ready, and heals by itself with every pod as it was", async () => {
  await optedIn("apart");
  const [, job] = await Promise.all(["web", "job", "old"].map((name) => running("apart", name)));
  lab.wire.stall();
  await eventually(async () => (await readyOf("burst")).status === "False");
  expect((await readyOf("burst")).message).toMatch(/cannot reach https:\/\/127.0.0.1/);
  const { renewTime } = (await here.get(heartbeat)).spec;
  await eventually(() => conditionOf(locals.get("apart/web"), "Ready").status === "False");
  expect(locals.get("apart/web").metadata.labels["liqo.io/remote-unavailable"]).toBe("true");
  await here.delete(core("apart", "pods/old"));
  await reportPhase(lab.remote, job, "Succeeded");
  await bind("apart", "new");
  await shows("apart/new", { message: "the remote cluster cannot be reached" });
  expect(locals.has("apart/old")).toBe(true);
  expect((await here.get(heartbeat)).spec.renewTime).toBe(renewTime);

  lab.wire.mend();
  await eventually(async () => (await readyOf("burst")).status === "True");
  await shows("apart/job", { phase: "Succeeded" });
  await copyOf("apart", "new");
  await holds(() => {
    expect(conditionOf(locals.get("apart/web"), "Ready").status).toBe("True");
    expect(locals.get("apart/web").metadata.labels).toEqual({ "liqo.io/shadowPod": "true" });
    expect([locals.has("apart/old"), copies.has("apart-home/old")]).toEqual([false, false]);
  });
  expect((await here.get(heartbeat)).spec.renewTime).not.toBe(renewTime);
  for (const name of ["web", "job", "old", "new"]) {
    expect(incarnations.get(`apart-home/${name}`).size).toBe(1);
  }
});

test("a kubeconfig that stops working is named on the Node, and a new one is taken up", async () => {
  const use = (kubeconfig) =>
    here.patch(core("default", "secrets/east"), { stringData: { kubeconfig } });
  await use(lab.guestKubeconfig.replace(/token: \S+/, "tokenFile: token"));
  await eventually(async () => /tokenFile points outside/.test((await readyOf("burst")).message));
  await use(lab.guestKubeconfig);
  await eventually(async () => (await readyOf("burst")).status === "True");
});

test("no pod is lost or doubled by kill -9, a change of leader or an API server's restart", async () => {
  await optedIn("storm");
  const [stale] = await Promise.all(["reborn", "orphan"].map((name) => running("storm", name)));
  const standby = start("burst");
  await standby.lineMatching(/"msg":"following"/);
  const names = Array.from({ length: 60 }, (_, at) => `pod-${at}`);
  const inStorm = (pods) => [...pods.values()].filter((it) => /^storm/.test(it.metadata.namespace));
  const binding = forAll(names, (name) => bind("storm", name, { restartPolicy: "Never" }));
  await eventually(() => inStorm(copies).length > 2);
  await burst.stop("SIGKILL");
  await binding;
  for (const name of ["reborn", "orphan"]) {
    await here.delete(core("storm", `pods/${name}`), { gracePeriodSeconds: 0 });
  }
  await bind("storm", "reborn", { hostname: "second" });

  await standby.lineMatching(/"msg":"elected"/);
  await eventually(() => inStorm(copies).length > 30);
  await Promise.all([lab.remote.restartApiServer(), lab.local.restartApiServer()]);
  await forAll(names, async (name) =>
    reportPhase(lab.remote, await copyOf("storm", name), "Succeeded"),
  );
  for (const name of names) await shows(`storm/${name}`, { phase: "Succeeded" });
  await eventually(() => copies.get("storm-home/reborn").spec.hostname === "second");
  await eventually(() => !copies.has("storm-home/orphan"));
  expect(copies.get("storm-home/reborn").metadata.uid).not.toBe(stale.metadata.uid);
  expect(inStorm(copies)).toHaveLength(names.length + 1);
  expect(names.filter((name) => incarnations.get(`storm-home/${name}`).size !== 1)).toEqual([]);
  expect(incarnations.get("apart-home/web").size).toBe(1);
});

test("no log holds a Secret's data", () => {
  const log = kubelets.flatMap(({ lines }) => lines).join("\n");
  const [, token] = /token: (\S+)/.exec(lab.guestKubeconfig);
  expect(log).toContain("the remote cluster answers");
  for (const secret of ["hunter2", btoa("hunter2"), btoa("hunter3"), token]) {
    expect(log).not.toContain(secret);
  }
});
