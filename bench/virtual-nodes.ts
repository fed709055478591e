import { setTimeout as sleep } from "node:timers/promises";
import { podKind } from "../src/core/resources/pod.ts";
import { reportPhase } from "../test/lab/support/two-clusters.ts";
import { aBoundPod, startKubeletLab } from "../test/lab/support/virtual-kubelet.ts";
import { cleanUp, eventually } from "../test/support/berth.ts";
import { median, type Process, printTable, probed, repeated, usageOf } from "./measure.ts";

type Lab = Awaited<ReturnType<typeof startKubeletLab>>;
type Cluster = Lab["local"];

const [sizes, rounds, inFlight] = [[100, 1000], 3, 32];

const uses = {
  imagePullSecrets: [{ name: "registry" }],
  volumes: [{ name: "settings", configMap: { name: "settings" } }],
};

const podAt = (namespace: string, at: number, node: string) =>
  aBoundPod(namespace, `pod-${at}`, node, uses);

function forEachOf(count: number, job: (at: number) => Promise<unknown>) {
  let next = 0;
  return repeated(count, inFlight, () => job(next++));
}

/** The milliseconds from `start` until a watch has seen so many pods in that phase. */
async function timeUntil(
  { store }: Cluster,
  goal: Readonly<{ namespace: string; count: number; phase: string }>,
  start: () => unknown,
): Promise<number> {
  const { resourceVersion } = await store.list(podKind, { limit: 1 });
  const done = new AbortController();
  const seen = new Set<string>();
  const onChange = ({ object }) => {
    if (object.status.phase === goal.phase) seen.add(object.metadata.name);
    if (seen.size === goal.count) done.abort();
  };
  const watching = store.watch(podKind, resourceVersion, onChange, done.signal, goal.namespace);
  const began = performance.now();
  await Promise.all([watching, start()]);
  return performance.now() - began;
}

/** The kubelet is frozen while its work is laid out, so that the driver's writes are not timed. */
async function reflect(lab: Lab, kubelet: Process, namespace: string, count: number) {
  const { local, remote } = lab;
  const away = `${namespace}-home`;
  const core = `/api/v1/namespaces/${namespace}`;
  const post = (path: string, name: string) =>
    local.client.json({ method: "POST", path, body: { metadata: { name } } });
  await lab.addNamespace(namespace);
  await Promise.all([post(`${core}/secrets`, "registry"), post(`${core}/configmaps`, "settings")]);
  await lab.optIn(namespace);
  await eventually(() => remote.client.json({ path: `/api/v1/namespaces/${away}` }));
  const thaw = () => kubelet.child.kill("SIGCONT");
  const before = await usageOf(kubelet);

  kubelet.child.kill("SIGSTOP");
  await forEachOf(count, (at) => local.store.create(podKind, podAt(namespace, at, "burst")));
  const outMs = await timeUntil(remote, { namespace: away, count, phase: "Pending" }, thaw);
  await sleep(200);

  kubelet.child.kill("SIGSTOP");
  await forEachOf(count, (at) => reportPhase(remote, podAt(away, at, ""), "Running"));
  const backMs = await timeUntil(local, { namespace, count, phase: "Running" }, thaw);
  const after = await usageOf(kubelet);
  return { outMs, backMs, cpuMs: after.cpuMs - before.cpuMs, rssMb: after.rssMb };
}

/** The same three writes for each pod, from a client that decides nothing. */
async function ceiling({ local, remote, addNamespace }: Lab, namespace: string, count: number) {
  const body = { metadata: { name: namespace } };
  await addNamespace(namespace);
  await remote.client.json({ method: "POST", path: "/api/v1/namespaces", body });
  await forEachOf(count, (at) => local.store.create(podKind, podAt(namespace, at, "other")));
  const labelled = { metadata: { labels: { "liqo.io/shadowPod": "true" } } };
  const outMs = await timeUntil(remote, { namespace, count, phase: "Pending" }, () =>
    forEachOf(count, async (at) => {
      await local.store.patch({ kind: podKind, namespace, name: `pod-${at}` }, labelled);
      await remote.store.create(podKind, podAt(namespace, at, ""));
    }),
  );
  const backMs = await timeUntil(local, { namespace, count, phase: "Running" }, () =>
    forEachOf(count, (at) => reportPhase(local, podAt(namespace, at, "other"), "Running")),
  );
  return { outMs, backMs };
}

export async function virtualNodes() {
  const lab = await startKubeletLab();
  await lab.declare("burst");
  const kubelet = lab.startKubelet("burst", ["--lease-seconds=600"], probed);
  await kubelet.lineMatching(/the remote cluster answers/);
  await reflect(lab, kubelet, "warm-up", 200);
  const runs = [];
  for (let round = 0; round < rounds; round++) {
    for (const count of sizes) {
      const berth = await reflect(lab, kubelet, `berth-${count}-${round}`, count);
      runs.push({ count, berth, bare: await ceiling(lab, `bare-${count}-${round}`, count) });
    }
  }
  await cleanUp();
  const rows = sizes.map((count) => {
    const ofSize = runs.filter((it) => it.count === count);
    const typical = (figure: (run) => number) => median(ofSize.map(figure));
    const rate = (who: string, leg: string) => (count * 1000) / typical((it) => it[who][leg]);
    return {
      Pods: count,
      "Out, a second": rate("berth", "outMs"),
      "Out, ceiling": rate("bare", "outMs"),
      "Back, a second": rate("berth", "backMs"),
      "Back, ceiling": rate("bare", "backMs"),
      "Of the ceiling": typical(
        ({ berth, bare }) => (bare.outMs + bare.backMs) / (berth.outMs + berth.backMs),
      ),
      "ms a pod": typical(({ berth }) => berth.outMs + berth.backMs) / count,
      "CPU ms a pod": typical(({ berth }) => berth.cpuMs) / count,
    };
  });
  printTable("A virtual kubelet (goal: the time a pod does not grow with their number)", rows);
  const total = 200 + runs.reduce((sum, { count }) => sum + count, 0);
  console.log(`\nWith all ${total} pods it held ${Math.round(runs.at(-1).berth.rssMb)} MB`);
}
