import { keyOf } from "../../../src/adapters/store/store.ts";
import { eventually } from "../../support/berth.ts";
import type { Cluster } from "../support/cluster.ts";
import { startControllers } from "../support/control-plane.ts";
import { createAll, deleteAll, follow, scheduledCondition } from "../support/objects.ts";
import { merged } from "./parts.ts";
import { aVolume, selectedNode } from "./volume-rules.ts";

export const patienceMs = 300_000;

/** Creates the worlds, and waits until the real volume controller has nothing left to do in them. */
export async function furnish(cluster: Cluster, objects: object[]) {
  await createAll(cluster, objects);
  await startControllers(cluster, ["persistentvolume-binder"]);
  const [volumes, claims] = await Promise.all([
    follow(cluster, "PersistentVolume"),
    follow(cluster, "PersistentVolumeClaim"),
  ]);
  const isBound = ({ status }) => status.phase === "Bound";
  await eventually(
    () =>
      [...volumes.values()].every((it) => isBound(it) || it.status.phase === "Available") &&
      [...claims.values()].every((it) => isBound(it) || !it.spec.volumeName),
    patienceMs,
  );
}

/**
 * Plays the driver: makes a volume for a claim that has a node. Some have one from the start, so it
 * serves only the cases that it is told of, once those have been decided.
 */
export async function startProvisioner(cluster: Cluster) {
  const [decided, served] = [new Set<string>(), new Set<string>()];
  function serve({ metadata: { name, namespace, uid, annotations }, spec }) {
    if (!annotations?.[selectedNode] || spec.volumeName || served.has(uid)) return;
    if (!decided.has(name.split("-", 2).join("-"))) return;
    served.add(uid);
    const made = { claimRef: { name, namespace, uid }, storageClassName: spec.storageClassName };
    void createAll(cluster, [aVolume(`made-${name}`, made)]);
  }
  const claims = await follow(cluster, "PersistentVolumeClaim", serve);
  return (cases: { name: string }[]) => {
    for (const { name } of cases) decided.add(name);
    for (const claim of claims.values()) serve(claim);
  };
}

/** Puts pods before one scheduler. */
export async function benchFor(cluster: Cluster, schedulerName: string) {
  const seen = await follow(cluster, "Pod");
  const now = (pod) => seen.get(keyOf(pod.metadata));
  const submit = (pods) =>
    createAll(
      cluster,
      pods.map((pod) => merged(pod, { spec: { schedulerName } })),
    );
  const answered = (pods) =>
    eventually(() => {
      const silent = pods.find((pod) => !scheduledCondition(now(pod)));
      if (silent) throw new Error(`${schedulerName} is silent on ${JSON.stringify(now(silent))}`);
      return true;
    }, patienceMs);
  async function withdraw(pods) {
    await deleteAll(cluster, pods);
    await eventually(() => !pods.some(now));
  }
  return { now, submit, answered, withdraw };
}
