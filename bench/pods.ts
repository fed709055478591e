import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { podKind } from "../src/core/resources/pod.ts";
import { startCluster } from "../test/lab/support/cluster.ts";
import { startKubeScheduler } from "../test/lab/support/control-plane.ts";
import { cleanUp, startBerth } from "../test/support/berth.ts";
import { aNode, aPod } from "../test/support/pods.ts";
import { median, type Process, printTable, repeated } from "./measure.ts";

type Cluster = Awaited<ReturnType<typeof startCluster>>;
type Result = Awaited<ReturnType<typeof race>>;
type Scene = Readonly<{ title: string; nodes: number; pods: number; withRules?: boolean }>;

const zoneLabel = "topology.kubernetes.io/zone";
const podsPath = "/api/v1/namespaces/default/pods";

const nodeAt = (at: number) =>
  aNode(`node-${at}`, {
    labels: { [zoneLabel]: `zone-${at % 3}` },
    allocatable: { cpu: "32", memory: "128Gi" },
  });

/** With rules, each of 30 applications keeps to one pod a node, and spreads over the zones. */
function podAt(at: number, withRules = false) {
  const labels = { app: `app-${at % 30}` };
  const labelSelector = { matchLabels: labels };
  const apart = [{ labelSelector, topologyKey: "kubernetes.io/hostname" }];
  const rules = {
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } },
    topologySpreadConstraints: [
      { labelSelector, topologyKey: zoneLabel, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" },
    ],
  };
  const requests = { cpu: "500m", memory: "1Gi" };
  return aPod(`pod-${at}`, { labels, requests, ...(withRules && rules) });
}

function postAll({ client }: Cluster, count: number, call: (at: number) => [string, object]) {
  let next = 0;
  return repeated(count, 32, () => {
    const [path, body] = call(next++);
    return client.json({ method: "POST", path, body });
  });
}

/** User and system time of all its threads, in the kernel's ticks of 10 ms. */
function cpuMsOf({ child }: Process): number {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** Resolves with the rate from the first binding to the last, as a watch sees them. */
async function watchBindings({ store }: Cluster, count: number, onFirst: () => void) {
  const { resourceVersion } = await store.list(podKind, { limit: 1 });
  const done = new AbortController();
  const bound = new Set<string>();
  let start = 0;
  const onChange = ({ object }) => {
    if (!object.spec.nodeName) return;
    if (bound.size === 0) {
      start = performance.now();
      onFirst();
    }
    if (bound.add(object.metadata.name).size === count) done.abort();
  };
  const watching = store.watch(podKind, resourceVersion, onChange, done.signal);
  return { perSecond: watching.then(() => (count * 1000) / (performance.now() - start)) };
}

/** Waits for the Events that follow the bindings, so that their cost is counted. */
async function eventsWritten({ client }: Cluster, expected: number): Promise<number> {
  for (let before = -1; ; await sleep(500)) {
    const { items, metadata } = await client.json({ path: "/api/v1/events", query: { limit: 1 } });
    const count = items.length + (metadata.remainingItemCount ?? 0);
    if (count >= expected || count === before) return count;
    before = count;
  }
}

/** A fresh control plane in which all nodes and pods exist before anything schedules. */
async function onStage<T>(scene: Scene, play: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = await startCluster();
  await cluster.installCrds("deploy/chart/definitions");
  await postAll(cluster, scene.nodes, (at) => ["/api/v1/nodes", nodeAt(at)]);
  await postAll(cluster, scene.pods, (at) => [podsPath, podAt(at, scene.withRules)]);
  return play(cluster).finally(cleanUp);
}

const schedulers = {
  kube: (cluster: Cluster) =>
    startKubeScheduler(cluster, { profiles: [{ schedulerName: "berth" }] }),
  berth: ({ kubeconfig }: Cluster) =>
    startBerth({ args: ["--kubeconfig", kubeconfig], until: "listening" }),
};

function race(scene: Scene, start: (cluster: Cluster) => Promise<Process>) {
  return onStage(scene, async (cluster) => {
    let startUpMs = 0;
    let scheduler: Process | undefined;
    const bindings = await watchBindings(cluster, scene.pods, () => {
      startUpMs = scheduler ? cpuMsOf(scheduler) : 0;
    });
    scheduler = await start(cluster);
    const perSecond = await bindings.perSecond;
    const events = await eventsWritten(cluster, scene.pods);
    const cpuMs = cpuMsOf(scheduler);
    return { perSecond, events, startUpMs, cpuMs: (cpuMs - startUpMs) / scene.pods };
  });
}

/** Bindings from a client that decides nothing and writes no Event. */
function ceiling(scene: Scene) {
  return onStage(scene, async (cluster) => {
    const bindings = await watchBindings(cluster, scene.pods, () => {});
    await postAll(cluster, scene.pods, (at) => [
      `${podsPath}/pod-${at}/binding`,
      { metadata: { name: `pod-${at}` }, target: { name: `node-${at % scene.nodes}` } },
    ]);
    return bindings.perSecond;
  });
}

/** The median of each figure, over rounds in which the two take turns. */
async function duel(scene: Scene, rounds: number) {
  const runs = { kube: [] as Result[], berth: [] as Result[] };
  while (runs.berth.length < rounds) {
    runs.kube.push(await race(scene, schedulers.kube));
    runs.berth.push(await race(scene, schedulers.berth));
  }
  const typical = (all: Result[]): Result => ({
    perSecond: median(all.map((it) => it.perSecond)),
    events: median(all.map((it) => it.events)),
    startUpMs: median(all.map((it) => it.startUpMs)),
    cpuMs: median(all.map((it) => it.cpuMs)),
  });
  return { kube: typical(runs.kube), berth: typical(runs.berth) };
}

async function compare(scenes: readonly Scene[], rounds: number, title: string) {
  const rows = [];
  for (const scene of scenes) {
    const { kube, berth } = await duel(scene, rounds);
    for (const [name, it] of Object.entries({ "kube-scheduler": kube, Berth: berth })) {
      rows.push({
        Run: scene.title,
        Scheduler: name,
        "CPU ms a pod": it.cpuMs,
        "CPU ratio": it.cpuMs / kube.cpuMs,
        "Binds a second": it.perSecond,
        "Rate ratio": it.perSecond / kube.perSecond,
        Events: it.events,
        "CPU ms to start": it.startUpMs,
      });
    }
  }
  printTable(title, rows);
}

export async function pods() {
  const scene = { title: "1,000 nodes, 3,000 pods", nodes: 1000, pods: 3000 };
  await compare([scene], 3, "Pods (goal: half of kube-scheduler's CPU, and twice its rate)");
  const limit = Math.round(await ceiling(scene));
  console.log(`\nThe API server's ceiling, with no decision and no Event: ${limit} binds a second`);
}

export async function harderPods() {
  const scenes = [
    { title: "5,000 nodes, 1,500 pods", nodes: 5000, pods: 1500 },
    { title: "Anti-affinity and spread", nodes: 1000, pods: 3000, withRules: true },
  ];
  await compare(scenes, 1, "Pods on more nodes, and with rules about each other");
}
