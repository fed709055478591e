import { z } from "zod";
import { pagesOf } from "../../../src/adapters/store/store.ts";
import { collectionPath } from "../../../src/core/resources/kind.ts";
import { createLog } from "../../../src/runtime/log.ts";
import { Mirror } from "../../../src/runtime/mirror.ts";
import { onCleanUp } from "../../support/berth.ts";
import type { Cluster } from "./cluster.ts";

/** Kubernetes' own kinds, each after those that it may refer to. */
const kinds = [
  ["v1", "Namespace", "namespaces"],
  ["node.k8s.io/v1", "RuntimeClass", "runtimeclasses"],
  ["scheduling.k8s.io/v1", "PriorityClass", "priorityclasses"],
  ["storage.k8s.io/v1", "StorageClass", "storageclasses"],
  ["storage.k8s.io/v1", "CSIDriver", "csidrivers"],
  ["v1", "Node", "nodes"],
  ["storage.k8s.io/v1", "CSINode", "csinodes"],
  ["storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities"],
  ["v1", "PersistentVolume", "persistentvolumes"],
  ["v1", "PersistentVolumeClaim", "persistentvolumeclaims"],
  ["v1", "Pod", "pods"],
].map(([apiVersion, kind, plural]) => ({ apiVersion, kind, plural, namespaced: true }));

const kindOf = (name: string) => kinds.find(({ kind }) => kind === name);

export const pathOf = ({ kind, metadata }) =>
  `${collectionPath(kindOf(kind), metadata.namespace)}/${metadata.name}`;

/** A few at a time, which is when the API server is quickest. */
export async function forAll<T>(items: readonly T[], job: (item: T) => Promise<unknown>) {
  const left = items.values();
  const worker = async () => {
    for (const item of left) await job(item);
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

/** A pod gets its `status` too, and is deleted gracefully if it says `isTerminating`. */
export async function createAll({ client }: Cluster, objects) {
  for (const kind of kinds) {
    const ofKind = objects.filter((it) => it.kind === kind.kind);
    await forAll(ofKind, async ({ isTerminating, ...object }) => {
      const body = { apiVersion: kind.apiVersion, ...object };
      const collection = collectionPath(kind, object.metadata.namespace);
      await client.json({ method: "POST", path: collection, body });
      const [path, { status }] = [pathOf(object), object];
      if (status && kind.kind === "Pod") {
        await client.json({ method: "PATCH", path: `${path}/status`, body: { status } });
      }
      if (isTerminating) await client.json({ method: "DELETE", path });
    });
  }
}

export function deleteAll({ client }: Cluster, objects) {
  const query = { gracePeriodSeconds: 0 };
  return forAll(objects, (it) => client.json({ method: "DELETE", path: pathOf(it), query }));
}

export async function listAll({ store }: Cluster, kind: string) {
  const items = [];
  for await (const page of pagesOf(store, kindOf(kind))) items.push(...page.items);
  return items;
}

/** A kind's objects by `namespace/name`, kept up to date until `cleanUp`. */
export async function follow({ store }: Cluster, kind: string, onChange = (_object) => {}) {
  const objects = new Map();
  function take(key: string, object) {
    if (!object) return objects.delete(key);
    objects.set(key, object);
    onChange(object);
  }
  const end = new AbortController();
  onCleanUp(() => end.abort());
  const whole = { ...kindOf(kind), schema: z.unknown(), columns: [] };
  await new Mirror(store, whole, take, createLog("silent")).start(end.signal);
  return objects;
}

export const scheduledCondition = (pod) =>
  pod?.status?.conditions?.find(({ type }) => type === "PodScheduled");
