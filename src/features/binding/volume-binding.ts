import { once } from "node:events";
import { refAt, type Store } from "../../adapters/store/store.ts";
import type { Booking } from "../../core/domains/pods/footprint.ts";
import type { PodKnowledge } from "../../core/domains/pods/knowledge.ts";
import { isBound } from "../../core/domains/pods/volumes/claims.ts";
import { reaches } from "../../core/domains/pods/volumes/reach.ts";
import { isSetAsideFor } from "../../core/domains/pods/volumes/stock.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { volumeAnnotations, volumeClaimKind, volumeKind } from "../../core/resources/volumes.ts";
import type { Labelled } from "../../core/selector.ts";
import type { PodFeeds } from "../../runtime/scheduler/pod-feeds.ts";

type Parts = Readonly<{ cluster: Store; feeds: PodFeeds; knowledge: PodKnowledge }>;

const { selectedNode, boundByController } = volumeAnnotations;

function existing<T>(shelf: ReadonlyMap<string, T>, what: string, key: string): T {
  const object = shelf.get(key);
  if (!object) throw new Error(`the ${what} ${key} is gone`);
  return object;
}

/**
 * Sets a volume aside for the claim, or names the node for its provisioner. Kubernetes does the
 * rest. Gives the object that it wrote, if one still had to be.
 */
async function book(booking: Booking, node: string, { cluster, knowledge }: Parts) {
  const claim = existing(knowledge.volumeClaims, "volume claim", booking.claim);
  const { name, namespace, uid, resourceVersion, annotations } = claim.metadata;
  if (isBound(claim)) return undefined;
  if (booking.volume === undefined) {
    if (annotations?.[selectedNode] !== undefined) return undefined;
    const metadata = { resourceVersion, annotations: { [selectedNode]: node } };
    return cluster.patch(refAt(volumeClaimKind, booking.claim), { metadata });
  }
  const volume = existing(knowledge.volumes, "volume", booking.volume);
  if (volume.spec.claimRef) return undefined;
  const { apiVersion, kind } = volumeClaimKind;
  return cluster.patch(refAt(volumeKind, booking.volume), {
    metadata: {
      resourceVersion: volume.metadata.resourceVersion,
      annotations: { [boundByController]: "yes" },
    },
    spec: { claimRef: { apiVersion, kind, name, namespace, uid } },
  });
}

/** Whether the claim is bound, within the node's reach. Throws once it will not be. */
function isServed(
  booking: Booking,
  written: Resource | undefined,
  node: Labelled,
  { volumeClaims, volumes }: PodKnowledge,
): boolean {
  const claim = existing(volumeClaims, "volume claim", booking.claim);
  if (isBound(claim)) {
    const volume = volumes.get(claim.spec.volumeName ?? "");
    if (!volume || reaches(node, volume)) return volume !== undefined;
    throw new Error(`the volume of the claim ${booking.claim} is out of the node's reach`);
  }
  const volume = booking.volume ? existing(volumes, "volume", booking.volume) : undefined;
  const seen = Number((volume ?? claim).metadata.resourceVersion);
  if (seen < Number(written?.metadata.resourceVersion)) return false;
  if (volume && !isSetAsideFor(volume, claim)) {
    throw new Error(`the volume ${booking.volume} went to another claim`);
  }
  if (!volume && claim.metadata.annotations?.[selectedNode] !== node.name) {
    throw new Error(`no volume could be made there for the claim ${booking.claim}`);
  }
  return false;
}

/** Resolves once the claims that waited for this pod are bound. It waits while it `isWanted`. */
export async function bindVolumes(
  bookings: readonly Booking[],
  node: Labelled,
  isWanted: () => boolean,
  parts: Parts,
): Promise<void> {
  const written = await Promise.all(bookings.map((booking) => book(booking, node.name, parts)));
  const unserved = () =>
    bookings.filter((booking, at) => !isServed(booking, written[at], node, parts.knowledge));
  for (let [next] = unserved(); next; [next] = unserved()) {
    if (!isWanted()) throw new Error(`the volume claim ${next.claim} is still not bound`);
    await once(parts.feeds, "knowledge", { signal: AbortSignal.timeout(500) }).catch(() => {});
  }
}
