import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { maintenanceConfigKind } from "../../src/core/resources/maintenance-config.ts";
import { cleanUp, berth as cli, eventually } from "../support/berth.ts";
import {
  aHostWith,
  aMaintenance,
  aMaintenanceConfig,
  maintenances,
  withMaintenance,
} from "../support/maintenance.ts";
import { aNode, aPod } from "../support/pods.ts";
import { publicData } from "../support/public-data.ts";
import { startControllers } from "./support/control-plane.ts";
import { freePorts } from "./support/programs.ts";
import { startSite, tokens } from "./support/site.ts";

// From the chart, so that every test also proves its permissions. Each has a pool of its own.

let site;
let berth;

beforeAll(async () => {
  site = await startSite();
  await startControllers(site, ["disruption", "replicaset"]);
}, 180_000);

afterAll(cleanUp);

async function install(values, pod = {}) {
  const release = await site.install({ resourceApi: { write: true }, ...values });
  const config = aMaintenanceConfig({ maxParallelOperations: 0 });
  await site.create({ ...config, metadata: { name: "default", namespace: release.name } });
  berth = withMaintenance(await release.startPod(pod));
  return release;
}

const paths = {
  Node: "/api/v1/nodes",
  Pod: "/api/v1/namespaces/default/pods",
  DaemonSet: "/apis/apps/v1/namespaces/default/daemonsets",
  ReplicaSet: "/apis/apps/v1/namespaces/default/replicasets",
  PodDisruptionBudget: "/apis/policy/v1/namespaces/default/poddisruptionbudgets",
  NodeMaintenance: maintenances,
};
const call = (method, path, body) => site.client.json({ method, path, body });
const patch = (kind, name, body) => call("PATCH", `${paths[kind]}/${name}`, body);
const isCordoned = async (name) => (await call("GET", `${paths.Node}/${name}`)).spec.unschedulable;
const running = { status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] } };

async function create(...objects) {
  for (const body of objects) {
    await call("POST", paths[body.kind], body);
    if (body.kind === "Pod" && body.spec.nodeName) {
      await patch("Pod", `${body.metadata.name}/status`, running);
    }
  }
}

async function podsWhere(fieldSelector, labelSelector = undefined) {
  return (await site.client.json({ path: paths.Pod, query: { fieldSelector, labelSelector } }))
    .items;
}
const podsOn = async (node) =>
  (await podsWhere(`spec.nodeName=${node}`)).map(({ metadata }) => metadata.name);

const ownedBy = (kind, name) => ({
  ownerReferences: [{ apiVersion: "apps/v1", kind, name, uid: `uid-${name}`, controller: true }],
});

/** Nodes `NAME-1` and `NAME-2`, and pods on the first that a StatefulSet seems to own. */
async function pool(name, allocatable = {}) {
  const labels = { pool: name };
  await create(...[1, 2].map((n) => aNode(`${name}-${n}`, { labels, allocatable })));
  const pod = (id, spec = {}) =>
    aPod(id, {
      ...{ nodeName: `${name}-1`, nodeSelector: labels, schedulerName: "default-scheduler" },
      ...{ terminationGracePeriodSeconds: 0, metadata: ownedBy("StatefulSet", name), ...spec },
    });
  return { node: `${name}-1`, other: `${name}-2`, pod };
}

function controllerOf(kind, name, { metadata, spec }, more = {}) {
  const template = { metadata: { labels: metadata.labels }, spec };
  const selector = { matchLabels: metadata.labels };
  return { apiVersion: "apps/v1", kind, metadata: { name }, spec: { selector, template, ...more } };
}

const aBudget = (app, minAvailable) => ({
  ...{ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: `${app}-budget` } },
  spec: { minAvailable, selector: { matchLabels: { app } } },
});

describe("where another scheduler binds the pods", () => {
  beforeAll(async () => {
    const [webhookPort] = await freePorts(1);
    const webhook = { enabled: true, url: `https://127.0.0.1:${webhookPort}/validate` };
    await install({ controllers: { maintenance: true }, webhook }, { webhookPort });
    const refusal = () => create(aMaintenance("nowhere")).catch((error) => error.message);
    await eventually(async () => /there is no Node or Hypervisor/.test(await refusal()));
  }, 120_000);
  afterAll(async () => {
    for (const { metadata } of await site.list("nm")) await berth.end(metadata.name);
    await site.reset();
  }, 120_000);

  test.concurrent("a drain passes every state, leaves DaemonSets, and lifts its cordon", async () => {
    const { node, pod } = await pool("plain");
    const agent = pod("agent", {
      labels: { app: "agent" },
      metadata: ownedBy("DaemonSet", "agent"),
    });
    const annotations = { "kubernetes.io/config.mirror": "hash" };
    await create(
      controllerOf("DaemonSet", "agent", agent),
      agent,
      pod("static", { metadata: { annotations } }),
    );
    await create(pod("quick"), pod("slow", { terminationGracePeriodSeconds: 600 }));
    await create(aMaintenance(node, { drainSpec: {} }));
    const { status, metadata } = await berth.reaches(node, "Draining", /^1 pod \(default\/slow\)/);
    expect(status.drain).toEqual({
      ...{ totalPods: 4, evictionPods: 2, drainProgress: 50 },
      waitForEviction: ["default/slow"],
    });
    expect(status.berth.unchecked).toEqual([expect.stringContaining("default-scheduler")]);
    expect(metadata.ownerReferences).toMatchObject([{ kind: "Node", name: node }]);
    expect(await isCordoned(node)).toBe(true);

    await call("DELETE", `${paths.Pod}/slow`, { gracePeriodSeconds: 0 });
    expect((await berth.reaches(node, "Ready", /^expires at/)).status.drain.drainProgress).toBe(
      100,
    );
    expect(await podsOn(node)).toEqual(["agent", "static"]);
    await eventually(async () => {
      const query = { fieldSelector: `involvedObject.name=${node},reason=ConditionChanged` };
      const { items } = await site.client.json({ path: "/api/v1/events", query });
      const phases = [
        "Cordon",
        "Draining",
        "Pending",
        "Ready",
        "Scheduled",
        "WaitForPodCompletion",
      ];
      return expect(items.map((it) => it.message).sort()).toEqual(phases);
    });
    await berth.end(node);
    expect(await isCordoned(node)).toBeUndefined();
  });

  test.concurrent("a node that somebody else had cordoned stays so", async () => {
    const { node } = await pool("theirs");
    await patch("Node", node, { spec: { unschedulable: true } });
    await create(aMaintenance(node));
    await berth.reaches(node, "Ready");
    await berth.end(node);
    expect(await isCordoned(node)).toBe(true);
  });

  test.concurrent("a disruption budget holds, whatever is forced, and is named", async () => {
    const { node, pod } = await pool("guarded");
    const labels = { app: "db" };
    await create(pod("db-0", { labels }), pod("db-1", { labels }), aBudget("db", 1));
    await create(aMaintenance(node, { drainSpec: { force: true } }));
    const { status } = await berth.reaches(node, "Draining", /^1 pod .*db-budget needs 1 healthy/);
    expect(status.berth.blockers).toMatchObject([{ code: "disruption-budget" }]);
    expect(await podsOn(node)).toHaveLength(1);
    await patch("PodDisruptionBudget", "db-budget", { spec: { minAvailable: 0 } });
    await berth.reaches(node, "Ready");
  });

  test.concurrent("no pod is evicted while any lacks consent", async () => {
    const { node, pod } = await pool("careful");
    await create(pod("fine"), pod("cache", { volumes: [{ name: "tmp", emptyDir: {} }] }));
    await create(
      pod("bare", { metadata: {} }),
      pod("orphan", { metadata: ownedBy("DaemonSet", "gone") }),
    );
    await create(aMaintenance(node, { drainSpec: {} }));
    const { status } = await berth.reaches(
      node,
      "Draining",
      /default\/cache: would lose its emptyDir/,
    );
    expect(status.berth.blockers.map((it) => `${it.workload} ${it.code}`)).toEqual([
      "default/bare no-controller",
      "default/cache empty-dir",
      "default/orphan no-controller",
    ]);
    await berth.amend(node, { spec: { drainSpec: { force: true } } });
    await berth.reaches(node, "Draining", /leave; default\/cache[^;]*;[^;]*$/);
    expect(await podsOn(node)).toHaveLength(4);
    await berth.amend(node, { spec: { drainSpec: { deleteEmptyDir: true } } });
    await berth.reaches(node, "Ready");
    expect(await podsOn(node)).toEqual([]);
  });

  test.concurrent("filters come first, and an explicit false or 0 is kept", async () => {
    const { node, pod } = await pool("picky", { "ephemeral-storage": "9Gi" });
    const [labels, requests] = [{ tier: "batch" }, { "ephemeral-storage": "1Gi" }];
    await create(pod("wanted", { labels, requests }), pod("other-tier", { requests }));
    await create(pod("unrelated", { labels, metadata: {}, requests: { cpu: "1" } }));
    const podEvictionFilters = [
      { byResourceNameRegex: "gpu" },
      { byResourceNameRegex: "(?i)STOR" },
    ];
    const drainSpec = { podSelector: "tier=batch", podEvictionFilters, timeoutSeconds: 0 };
    await create(aMaintenance(node, { cordon: false, drainSpec }));
    expect((await berth.reaches(node, "Ready")).spec).toMatchObject({ cordon: false, drainSpec });
    expect(await podsOn(node)).toEqual(["other-tier", "unrelated"]);
    expect(await isCordoned(node)).toBeUndefined();
  });

  test.concurrent("it waits for pods to complete, which need no other place", async () => {
    const { node, other, pod } = await pool("patient");
    await create(pod("job", { labels: { app: "job" }, metadata: {}, requests: { cpu: "4" } }));
    await create(pod("neighbour", { nodeName: other, requests: { cpu: "1" } }));
    const waitForPodCompletion = { podSelector: "app=job" };
    await create(aMaintenance(node, { waitForPodCompletion, drainSpec: {} }));
    const { status } = await berth.reaches(node, "WaitForPodCompletion", /to complete/);
    expect(status.waitForCompletion).toEqual(["default/job"]);
    await patch("Pod", "job/status", { status: { phase: "Succeeded" } });
    await berth.reaches(node, "Ready");
  });

  test.concurrent("a pod that fits nowhere else keeps the request pending", async () => {
    const { node, other, pod } = await pool("tight");
    await create(pod("big", { requests: { cpu: "3" } }));
    await create(pod("filler", { nodeName: other, requests: { cpu: "2" } }));
    await create(aMaintenance(node, { drainSpec: {} }));
    await berth.reaches(node, "Pending", /default\/big: .* fit nowhere else .*cpu is short by 1/);
    expect(await isCordoned(node)).toBeUndefined();
    await create(aNode("tight-3", { labels: { pool: "tight" } }));
    await berth.reaches(node, "Ready");
  });

  test.concurrent("a machine that is both loses its VMs first, and then its pods", async () => {
    const { node, other, pod } = await pool("both");
    await create(pod("sidekick"));
    await berth.apply(aHostWith(node, { guest: 2 }), aHostWith(other));
    await create(aMaintenance(node, { drainSpec: {} }));
    await berth.reaches(node, "Draining", /1 VM \(guest\)/);
    expect([await isCordoned(node), await podsOn(node)]).toEqual([true, ["sidekick"]]);
    await berth.apply(aHostWith(other, { guest: 2 }), aHostWith(node));
    const { status } = await berth.reaches(node, "Ready", /^$/);
    expect([status.berth.moves.length, await podsOn(node)]).toEqual([1, []]);
  });

  test.concurrent("berth drain previews and empties a node", async () => {
    const { node, other, pod } = await pool("cli");
    await create(pod("loner", { metadata: {} }));
    const env = { BERTH_SERVER: berth.url, BERTH_TOKEN: tokens.operator };
    const drain = (...args) => cli(["drain", node, ...args], { env });
    const refusal = await eventually(async () => {
      const result = await drain("--yes");
      return !result.stderr && result;
    });
    expect(refusal).toMatchObject({ code: 1, stdout: expect.stringContaining("--force evicts") });
    const { moves, outcome } = JSON.parse((await drain("--yes", "--force", "-o", "json")).stdout);
    expect(moves).toMatchObject([{ workload: "default/loner", to: other }]);
    expect([outcome[0].stage, await isCordoned(node)]).toEqual(["empty", true]);
    expect((await drain("--end")).code).toBe(0);
    expect(await isCordoned(node)).toBeUndefined();
  });

  test.concurrent("the operator's samples are admitted, and what must not change cannot", async () => {
    await create(aNode("worker-node-01"));
    for (const kind of ["nodemaintenance", "maintenanceoperatorconfig"]) {
      const sample = join(publicData("maintenance"), `maintenance_v1alpha1_${kind}.yaml`);
      expect(await site.kubectl(["apply", "-f", sample])).toMatchObject({ code: 0 });
    }
    await berth.reaches("nodemaintenance-sample", "Ready");
    const change = (spec) => patch("NodeMaintenance", "nodemaintenance-sample", { spec });
    await expect(change({ nodeName: "other" })).rejects.toThrow("spec.nodeName cannot change");
    await expect(change({ drainSpec: { podSelector: "a b" } })).rejects.toThrow("cannot read");
    const { stdout } = await site.kubectl([
      "get",
      "nm",
      "--field-selector=spec.nodeName=worker-node-01",
    ]);
    expect(stdout).toMatch(/^NAME.*\nnodemaintenance-sample .* Ready .*\n$/);
  });
});

describe("where Berth binds the pods", () => {
  let release;
  beforeAll(async () => {
    release = await install({ controllers: { maintenance: true, pods: true } });
  }, 120_000);
  afterAll(() => site.reset());

  test("the room is kept for an evicted pod's replacement, also across a restart", async () => {
    const { node, other, pod } = await pool("heirs");
    const ours = { nodeName: undefined, schedulerName: "berth", metadata: {} };
    const web = pod("web", { ...ours, labels: { app: "web" }, requests: { cpu: "3" } });
    const replicas = () => podsWhere(undefined, "app=web");
    await patch("Node", other, { spec: { unschedulable: true } });
    await create(controllerOf("ReplicaSet", "web", web, { replicas: 1 }), aBudget("web", 1));
    const [first] = await eventually(async () => (await podsOn(node)).length > 0 && replicas());
    await patch("Pod", `${first.metadata.name}/status`, running);
    await patch("Node", other, { spec: { unschedulable: null } });
    await create(aMaintenance(node, { drainSpec: {} }));
    await berth.reaches(node, "Draining", /web-budget/);

    await release.stopPods();
    berth = withMaintenance(await release.startPod());
    await create(pod("intruder", { ...ours, requests: { cpu: "2" } }));
    await eventually(async () => {
      const { status } = await call("GET", `${paths.Pod}/intruder`);
      return status.conditions?.[0].reason === "Unschedulable";
    });
    await call("DELETE", `${paths.PodDisruptionBudget}/web-budget`);
    await berth.reaches(node, "Ready");
    await eventually(async () =>
      expect(await podsOn(other)).toEqual([expect.stringMatching(/^web-/)]),
    );
    // The hold has ended with the binding, or this one would not fit.
    await create(pod("small", { ...ours, requests: { cpu: "1" } }));
    await eventually(async () => expect(await podsOn(other)).toContain("small"));
  });

  test("a Node's request expires once it has been Ready for long enough", async () => {
    const config = { kind: maintenanceConfigKind, name: "default", namespace: release.name };
    await site.store.patch(config, { spec: { maxNodeMaintenanceTimeSeconds: 0 } });
    await eventually(async () => (await site.list("nm")).length === 0);
    expect(await isCordoned("heirs-1")).toBeUndefined();
  });

  test("with the operator's own CRDs it works too, and a faulty configuration halts it", async () => {
    for (const plural of ["nodemaintenances", "maintenanceoperatorconfigs"]) {
      const crd = publicData(`maintenance/maintenance.nvidia.com_${plural}.yaml`);
      expect(await site.kubectl(["replace", "-f", crd])).toMatchObject({ code: 0 });
    }
    const config = { kind: maintenanceConfigKind, name: "default", namespace: release.name };
    const spec = { maxParallelOperations: "3", maxNodeMaintenanceTimeSeconds: 600 };
    await site.store.patch(config, { spec });
    const { node, pod } = await pool("peer");
    await create(pod("tenant"), aMaintenance(node, { drainSpec: {} }));
    await berth.reaches(node, "Pending", /Config is invalid: spec.maxParallelOperations/);
    await site.store.patch(config, { spec: { maxParallelOperations: 3 } });
    const { status } = await berth.reaches(node, "Ready");
    expect([status.berth, await podsOn(node)]).toEqual([undefined, []]);
    await berth.end(node);
  });

  test("those CRDs lack spec.berth, which no command hides, until Berth's replace them", async () => {
    const { node } = await pool("lossy");
    const input = JSON.stringify(aMaintenance(node, { berth: { reason: "a fan" } }));
    const kubectl = (text) => site.kubectl(["apply", "-f", "-"], text);
    const env = { BERTH_SERVER: berth.url, BERTH_TOKEN: tokens.operator };
    expect((await kubectl(input)).stderr).toContain('unknown field "spec.berth"');
    expect(await cli(["apply", "-f", "-"], { env, input })).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^warning: .*spec\.berth: was dropped/),
    });
    expect((await kubectl((await cli(["crds"])).stdout)).code).toBe(0);
    await eventually(async () => (await cli(["apply", "-f", "-"], { env, input })).stderr === "");
    expect((await call("GET", `${maintenances}/${node}`)).spec.berth).toEqual({ reason: "a fan" });
  });
});
