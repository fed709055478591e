import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { cleanUp, eventually, startBerth, temporaryFolder } from "../support/berth.ts";
import { publicData } from "../support/public-data.ts";
import { startCluster } from "./support/cluster.ts";
import { createAll, deleteAll, follow, listAll, scheduledCondition } from "./support/objects.ts";

afterAll(cleanUp);

/** Millicores, MiB, whole GPUs and pods. */
type Size = number[];

/** In both files the name comes first, then these three. A share of a GPU is given as one GPU. */
function sizesIn(file: string, podCount: number): Map<string, Size> {
  const text = readFileSync(publicData(`traces/alibaba-openb/${file}`), "utf8");
  const [, ...rows] = text.trim().split("\n");
  const fields = rows.map((row) => row.split(","));
  return new Map(fields.map(([name, ...it]) => [name, [...it.slice(0, 3).map(Number), podCount]]));
}

const nodeSizes = sizesIn("openb_node_list_all_node.csv", 110);
const podSizes = sizesIn("openb_pod_list_default.csv", 1);

const resources = ([cpu, memory, gpus]: Size) => ({
  cpu: `${cpu}m`,
  memory: `${memory}Mi`,
  "example.com/gpu": `${gpus}`,
});

const nodes = [...nodeSizes].map(([name, size]) => ({
  kind: "Node",
  metadata: { name },
  status: {
    allocatable: { ...resources(size), pods: `${size[3]}` },
    conditions: [{ type: "Ready", status: "True" }],
  },
}));

const pods = [...podSizes].map(([name, size]) => ({
  kind: "Pod",
  metadata: { name, namespace: "default" },
  spec: {
    schedulerName: "berth",
    containers: [{ name: "main", image: "none", resources: { limits: resources(size) } }],
  },
}));

/** By the trace's own numbers. */
function audit(listed) {
  const free = new Map(nodeSizes);
  const sizeOf = ({ metadata }) => podSizes.get(metadata.name);
  for (const pod of listed.filter(({ spec }) => spec.nodeName)) {
    const left = free.get(pod.spec.nodeName).map((amount, at) => amount - sizeOf(pod)[at]);
    free.set(pod.spec.nodeName, left);
  }
  const rooms = [...free.values()];
  const fits = (size: Size) => rooms.some((room) => size.every((need, at) => need <= room[at]));
  const waiting = listed.filter(({ spec }) => !spec.nodeName);
  const names = (some) => some.slice(0, 5).map(({ metadata }) => metadata.name);
  return {
    overbooked: [...free].filter(([, room]) => room.some((amount) => amount < 0)),
    unexplained: names(waiting.filter((it) => scheduledCondition(it)?.reason !== "Unschedulable")),
    neglected: names(waiting.filter((it) => fits(sizeOf(it)))),
  };
}

test("the openb trace overbooks no node, across kill -9 and an API server restart", async () => {
  const cluster = await startCluster();
  await cluster.installCrds("deploy/chart/definitions");
  await createAll(cluster, [...nodes, ...pods]);
  const bound = new Set<string>();
  const seen = await follow(cluster, "Pod", ({ metadata, spec }) => {
    if (spec.nodeName) bound.add(metadata.name);
  });
  const reach = (count: number) => eventually(() => bound.size >= count, 600_000);
  const options = { args: ["--kubeconfig", cluster.kubeconfig], data: temporaryFolder() };
  let berth = await startBerth(options);
  async function crash(whileDown = async () => {}) {
    await berth.stop("SIGKILL");
    await whileDown();
    berth = await startBerth(options);
  }
  async function settle() {
    const clean = { overbooked: [], unexplained: [], neglected: [] };
    const isDone = () => {
      const { overbooked, unexplained, neglected } = audit([...seen.values()]);
      return overbooked.length > 0 || unexplained.length + neglected.length === 0;
    };
    await eventually(isDone, 600_000).catch(() => {});
    expect(audit(await listAll(cluster, "Pod"))).toEqual(clean);
  }

  await reach(1000);
  await crash();
  await reach(3000);
  await cluster.restartApiServer();
  // By now the GPUs are running out, and a forgotten promise is soon made twice.
  await reach(5500);
  await crash();
  const boundAtLastCrash = bound.size;
  await settle();
  const boundWhenFull = bound.size;
  expect(boundWhenFull).toBeGreaterThan(boundAtLastCrash);
  expect(pods.length - boundWhenFull).toBeGreaterThan(500);

  const leaving = pods.filter(({ metadata }) => bound.has(metadata.name)).slice(0, 200);
  await crash(() => deleteAll(cluster, leaving.slice(0, 100)));
  await deleteAll(cluster, leaving.slice(100));
  await eventually(() => seen.size === pods.length - leaving.length);
  await settle();
  expect(bound.size).toBeGreaterThan(boundWhenFull + 100);
}, 1_500_000);
