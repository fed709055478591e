import { own } from "../../../json.ts";
import type { StorageClass, Volume } from "../../../resources/volumes.ts";
import { type Labelled, meets, requirementsOf, selectsNode } from "../../../selector.ts";
import type { PodKnowledge } from "../knowledge.ts";
import { zoneLabel } from "../pod.ts";
import { bytesIn, requestedBytes, type WaitingClaim } from "./claims.ts";

export function reaches(node: Labelled, { spec }: Volume): boolean {
  const required = spec.nodeAffinity?.required;
  return !required || selectsNode(required, node);
}

const regionLabel = "topology.kubernetes.io/region";

/** Each with the label that has taken its place. */
const placeLabels = Object.entries({
  [zoneLabel]: zoneLabel,
  [regionLabel]: regionLabel,
  "failure-domain.beta.kubernetes.io/zone": zoneLabel,
  "failure-domain.beta.kubernetes.io/region": regionLabel,
});

/** Older volumes say by labels where they are. A node that has no such label is in every place. */
export function sharesZone({ labels }: Labelled, { metadata }: Volume): boolean {
  if (!metadata.labels || !placeLabels.some(([key]) => labels.has(key))) return true;
  return placeLabels.every(([key, successor]) => {
    const places = own(metadata.labels ?? {}, key)?.split("__");
    if (!places || places.includes("")) return true;
    return places.includes(labels.get(key) ?? labels.get(successor) ?? "");
  });
}

export function canProvision({ provisioner }: StorageClass): boolean {
  return !!provisioner && provisioner !== "kubernetes.io/no-provisioner";
}

export function allowsTopology({ allowedTopologies = [] }: StorageClass, { labels }: Labelled) {
  return (
    allowedTopologies.length === 0 ||
    allowedTopologies.some(
      ({ matchLabelExpressions: wanted = [] }) =>
        wanted.length > 0 &&
        wanted.every((it) => meets({ ...it, operator: "In" }, labels.get(it.key))),
    )
  );
}

/** Whether the driver has room for the claim near a node, if it is one that publishes its room. */
export function hasStorageRoom({ claim, storageClass }: WaitingClaim, knowledge: PodKnowledge) {
  const driver = knowledge.csiDrivers.get(storageClass.provisioner ?? "");
  if (!driver?.spec.storageCapacity) return () => true;
  const bytes = requestedBytes(claim);
  const roomy = [...knowledge.storageCapacities.values()].flatMap((it) => {
    const isEnough =
      it.storageClassName === storageClass.metadata.name &&
      bytesIn(it.maximumVolumeSize ?? it.capacity) >= bytes;
    return isEnough && it.nodeTopology ? [requirementsOf(it.nodeTopology)] : [];
  });
  return ({ labels }: Labelled) =>
    roomy.some((topology) => topology.every((it) => meets(it, labels.get(it.key))));
}
