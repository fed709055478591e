import { sameJson } from "../../core/json.ts";
import type { Resource } from "../../core/resources/kind.ts";
import type { Part } from "./store.ts";

// What a write makes of an object, by Kubernetes' rules. The store sets the version.

export function created(object: Resource, uid: string, creationTimestamp: string): Resource {
  const { status: _, ...rest } = object;
  const { deletionTimestamp: _deleted, ...metadata } = object.metadata;
  return { ...rest, metadata: { ...metadata, uid, creationTimestamp, generation: 1 } };
}

export function revised(current: Resource, wanted: Resource, part: Part): Resource {
  if (part === "status") return { ...current, status: wanted.status };
  const { name, namespace, uid, creationTimestamp, deletionTimestamp, resourceVersion } =
    current.metadata;
  const { generation = 1 } = current.metadata;
  const isSameIntent = sameJson(intentOf(current), intentOf(wanted));
  const metadata = {
    ...wanted.metadata,
    ...{ name, namespace, uid, creationTimestamp, deletionTimestamp, resourceVersion },
    generation: isSameIntent ? generation : generation + 1,
  };
  return { ...wanted, metadata, status: current.status };
}

function intentOf({ metadata: _metadata, status: _status, ...intent }: Resource) {
  return intent;
}

export function isFinalized({ metadata }: Resource): boolean {
  return metadata.deletionTimestamp !== undefined && !metadata.finalizers?.length;
}
