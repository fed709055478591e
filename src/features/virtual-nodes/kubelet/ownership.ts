import type { Selection } from "../../../adapters/kubernetes/remote-store.ts";
import { hasReason } from "../../../adapters/store/api-error.ts";
import type { Store } from "../../../adapters/store/store.ts";
import { refOf } from "../../../adapters/store/store.ts";
import type { KindName, Resource } from "../../../core/resources/kind.ts";
import {
  destinationLabel,
  nodeNameLabel,
  originLabel,
} from "../../../core/resources/offloading-names.ts";
import type { Labels } from "../../../core/selector.ts";
import type { Identity } from "./settings.ts";

// A remote pod belongs to one virtual node. Namespaces, ConfigMaps and Secrets belong to the pair
// of clusters, and each virtual node that needs one holds it by a label. The last to let go deletes.

type Marked = Readonly<{ metadata: Pick<Resource["metadata"], "labels" | "annotations"> }>;

/** On every remote object: the local namespace that it stands for, or that its original is in. */
export const originNamespaceAnnotation = "berth/origin-namespace";

export const originNamespaceOf = ({ metadata }: Marked) =>
  metadata.annotations?.[originNamespaceAnnotation];

const holderPrefix = "held-by.berth/";

const pairLabels = (self: Identity) => ({
  [originLabel]: self.homeClusterId,
  [destinationLabel]: self.foreignClusterId,
});

export const podLabels = (self: Identity): Labels => ({
  ...pairLabels(self),
  [nodeNameLabel]: self.nodename,
});

export const holderLabels = (self: Identity): Labels => ({
  ...pairLabels(self),
  [holderPrefix + self.nodename]: "true",
});

export function carries({ metadata }: Marked, labels: Labels): boolean {
  return Object.entries(labels).every(([key, value]) => metadata.labels?.[key] === value);
}

export function labelled(labels: Labels): Selection {
  const terms = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return { labelSelector: terms.join() };
}

/** Made by a virtual kubelet of this pair of clusters, though perhaps for another node. */
export const isFromHere = (object: Marked, self: Identity) => carries(object, pairLabels(self));

export const isHolderLabel = (key: string) => key.startsWith(holderPrefix);

/** Guarded by the object's version, so that nobody takes hold of what is about to be deleted. */
export async function letGo(
  remote: Pick<Store, "patch" | "delete">,
  kind: KindName,
  object: Resource,
  self: Identity,
  mayDelete = async () => true,
): Promise<void> {
  const { labels = {}, resourceVersion, deletionTimestamp } = object.metadata;
  if (!carries(object, holderLabels(self)) || deletionTimestamp) return;
  const ref = refOf(kind, object);
  if (Object.keys(labels).filter(isHolderLabel).length === 1 && (await mayDelete())) {
    return remote.delete(ref, resourceVersion);
  }
  const metadata = { resourceVersion, labels: { [holderPrefix + self.nodename]: null } };
  await remote.patch(ref, { metadata });
}

/** Something in the remote cluster is in the way. It may go, so the work is tried again. */
export class InTheWay extends Error {}

/** A no that users must be told of, unlike a lost race or a lost connection. */
export function isRefusal(error: unknown): boolean {
  return error instanceof InTheWay || hasReason(error, "Forbidden", "Invalid", "BadRequest");
}
