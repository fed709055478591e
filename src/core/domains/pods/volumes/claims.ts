import { never, notNow, type Reasons, type Rejection } from "../../../ledger/verdict.ts";
import { scaledQuantity } from "../../../quantity.ts";
import { controllerOf } from "../../../resources/kind.ts";
import {
  type StorageClass,
  type Volume,
  type VolumeClaim,
  volumeAnnotations,
} from "../../../resources/volumes.ts";
import { holding } from "../census.ts";
import { censusFor, type PodScene } from "../neighbours.ts";
import type { PodWorkload } from "../pod.ts";

export const claimReasons: Reasons = {
  "no-claim": "the volume claim {claim} does not exist",
  "claim-deleted": "the volume claim {claim} is being deleted",
  "claim-lost": "the volume claim {claim} has lost its volume {volume}",
  "foreign-claim": "the volume claim {claim} was not made for this pod",
  "claim-unbound": "the volume claim {claim} is not bound yet",
  "claim-in-use": "the volume claim {claim} is ReadWriteOncePod, and the pod {pod} has it",
};

type BoundClaim = Readonly<{ kind: "bound"; key: string; volume: Volume }>;

/** It is bound only once a node has been chosen for its first consumer. */
export type WaitingClaim = Readonly<{
  kind: "waiting";
  key: string;
  claim: VolumeClaim;
  storageClass: StorageClass;
}>;

export function classNameOf({ metadata, spec }: VolumeClaim | Volume): string {
  return metadata.annotations?.[volumeAnnotations.storageClass] ?? spec.storageClassName ?? "";
}

export function isBound({ metadata, spec }: VolumeClaim): boolean {
  return !!spec.volumeName && metadata.annotations?.[volumeAnnotations.bindCompleted] !== undefined;
}

export const bytesIn = (quantity: string | number = 0) => scaledQuantity(quantity, 1) ?? 0;

export const requestedBytes = ({ spec }: VolumeClaim) => bytesIn(spec.resources?.requests?.storage);

/** A claim as far as it has come, or why it keeps the pod off every node. */
export function standingOf(
  key: string,
  pod: PodWorkload,
  scene: PodScene,
): BoundClaim | WaitingClaim | Rejection {
  const { volumeClaims, volumes, storageClasses } = scene.knowledge;
  const claim = volumeClaims.get(key);
  const about = { claim: key };
  if (!claim) return notNow("no-claim", about);
  const { metadata, spec, status } = claim;
  const lost = never("claim-lost", { ...about, volume: spec.volumeName ?? "" });
  if (status?.phase === "Lost") return lost;
  if (metadata.deletionTimestamp) return never("claim-deleted", about);
  if (pod.ephemeralClaims?.includes(key) && controllerOf(metadata)?.uid !== pod.requestId) {
    return notNow("foreign-claim", about);
  }
  const [user] = censusFor(pod, scene).holdersOf(holding.claim(key));
  if (user && spec.accessModes?.includes("ReadWriteOncePod")) {
    return notNow("claim-in-use", { ...about, pod: user.id });
  }
  if (isBound(claim)) {
    const volume = volumes.get(spec.volumeName ?? "");
    return volume ? { kind: "bound", key, volume } : lost;
  }
  const storageClass = storageClasses.get(classNameOf(claim));
  return storageClass?.volumeBindingMode === "WaitForFirstConsumer" && !spec.volumeName
    ? { kind: "waiting", key, claim, storageClass }
    : notNow("claim-unbound", about);
}
