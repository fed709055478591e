import { never, notNow, type Reasons, type Rejection } from "../../../ledger/verdict.ts";
import { volumeAnnotations } from "../../../resources/volumes.ts";
import type { Labelled } from "../../../selector.ts";
import { type Census, holding } from "../census.ts";
import type { Booking } from "../footprint.ts";
import { censusFor, type PodScene } from "../neighbours.ts";
import type { PodWorkload } from "../pod.ts";
import { claimReasons, requestedBytes, standingOf, type WaitingClaim } from "./claims.ts";
import { allowsTopology, canProvision, hasStorageRoom, reaches, sharesZone } from "./reach.ts";
import { stockFor } from "./stock.ts";

export const volumeReasons: Reasons = {
  ...claimReasons,
  "volume-elsewhere": "cannot reach the volume {volume} of the claim {claim}",
  "claim-elsewhere": "is not {node}, where the volume of the claim {claim} is being made",
  "no-volume": "has no free volume for the claim {claim}, and the class {class} makes none",
  "class-elsewhere": "is outside the topologies in which the class {class} makes volumes",
  "no-storage-room": "has no room in the class {class} for the claim {claim}",
};

/** The node for which a claim's volume is being made, by the claim's word or another pod's hold. */
function selectedNodeOf({ key, claim }: WaitingClaim, census: Census): string | undefined {
  const booked = [...census.holdersOf(holding.claim(key))].find(({ footprint }) =>
    footprint.bookings?.some((it) => it.claim === key && !it.volume),
  );
  return claim.metadata.annotations?.[volumeAnnotations.selectedNode] ?? booked?.node;
}

function bookerOf(waiting: WaitingClaim, pod: PodWorkload, scene: PodScene) {
  const { key: claim, storageClass } = waiting;
  const census = censusFor(pod, scene);
  const selected = selectedNodeOf(waiting, census);
  const existingOn = stockFor(waiting, selected ? [] : scene.knowledge.volumes.values(), census);
  const hasRoom = hasStorageRoom(waiting, scene.knowledge);
  const about = { claim, class: storageClass.metadata.name };
  return (node: Labelled, earlier: readonly Booking[]): Booking | Rejection => {
    if (selected && selected !== node.name) {
      return notNow("claim-elsewhere", { claim, node: selected });
    }
    const volume = existingOn(
      node,
      earlier.map((it) => it.volume),
    );
    if (volume) return { claim, volume };
    if (!canProvision(storageClass)) return notNow("no-volume", about);
    if (!allowsTopology(storageClass, node)) return never("class-elsewhere", about);
    return hasRoom(node) ? { claim } : notNow("no-storage-room", about);
  };
}

/** For each node: what the pod's waiting claims would get there, or why its volumes rule it out. */
export function volumePlanner(
  pod: PodWorkload,
  scene: PodScene,
): (node: Labelled) => Booking[] | Rejection {
  const keys = [...new Set(pod.footprint.volumeClaims)];
  const standings = keys.map((key) => standingOf(key, pod, scene));
  const obstacle = standings.find((it) => "code" in it);
  if (obstacle) return () => obstacle;

  const bound = standings.filter((it) => it.kind === "bound");
  // The smallest claims choose first, as in kube-scheduler.
  const bookers = standings
    .filter((it) => it.kind === "waiting")
    .sort((a, b) => requestedBytes(a.claim) - requestedBytes(b.claim))
    .map((waiting) => bookerOf(waiting, pod, scene));
  return (node) => {
    const far = bound.find(({ volume }) => !reaches(node, volume) || !sharesZone(node, volume));
    if (far) return never("volume-elsewhere", { claim: far.key, volume: far.volume.metadata.name });
    const bookings: Booking[] = [];
    for (const book of bookers) {
      const booking = book(node, bookings);
      if ("code" in booking) return booking;
      bookings.push(booking);
    }
    return bookings;
  };
}
