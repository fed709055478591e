import { MultiMap } from "../../../multimap.ts";
import type { Volume, VolumeClaim } from "../../../resources/volumes.ts";
import { type Labelled, selects } from "../../../selector.ts";
import { compareText } from "../../../text.ts";
import { type Census, holding } from "../census.ts";
import { hostnameLabel } from "../pod.ts";
import { bytesIn, classNameOf, requestedBytes, type WaitingClaim } from "./claims.ts";
import { reaches } from "./reach.ts";

export function isSetAsideFor({ spec: { claimRef } }: Volume, { metadata }: VolumeClaim): boolean {
  return (
    claimRef?.name === metadata.name &&
    claimRef.namespace === metadata.namespace &&
    (!claimRef.uid || claimRef.uid === metadata.uid)
  );
}

function isOfKind({ metadata, spec }: Volume, claim: VolumeClaim): boolean {
  return (
    !metadata.deletionTimestamp &&
    (spec.volumeMode ?? "Filesystem") === (claim.spec.volumeMode ?? "Filesystem") &&
    (spec.volumeAttributesClassName ?? "") === (claim.spec.volumeAttributesClassName ?? "")
  );
}

function isOnOffer({ metadata, spec, status }: Volume, claim: VolumeClaim): boolean {
  const { selector = {}, accessModes = [] } = claim.spec;
  return (
    !spec.claimRef &&
    status?.phase === "Available" &&
    selects(selector, metadata.labels) &&
    accessModes.every((mode) => spec.accessModes?.includes(mode))
  );
}

/** The only hosts that can reach a local volume. Nothing for any other. */
function hostnamesOf({ spec }: Volume): string[] | undefined {
  const named = spec.nodeAffinity?.required?.nodeSelectorTerms.map(
    ({ matchExpressions }) =>
      matchExpressions?.find((it) => it.key === hostnameLabel && it.operator === "In")?.values,
  );
  return named?.every((names) => names !== undefined) ? named.flat() : undefined;
}

type Item = Readonly<{ volume: Volume; name: string; bytes: number }>;

const smallestFirst = (a: Item, b: Item) => a.bytes - b.bytes || compareText(a.name, b.name);

/** Finds the existing volume that a claim would get on a node: the smallest that is not `taken`. */
export function stockFor(waiting: WaitingClaim, volumes: Iterable<Volume>, census: Census) {
  const { key, claim, storageClass } = waiting;
  const bytes = requestedBytes(claim);
  const suitable = [...volumes]
    .filter((it) => classNameOf(it) === storageClass.metadata.name && isOfKind(it, claim))
    .filter((it) => !it.spec.claimRef || isSetAsideFor(it, claim))
    .map((it) => ({
      volume: it,
      name: it.metadata.name,
      bytes: bytesIn(it.spec.capacity?.storage),
    }))
    .filter((it) => it.bytes >= bytes);
  const bookedFor = (name: string) =>
    [...census.holdersOf(holding.volume(name))]
      .flatMap(({ footprint }) => footprint.bookings ?? [])
      .find(({ volume }) => volume === name)?.claim;
  const own = suitable.find((it) => isSetAsideFor(it.volume, claim) || bookedFor(it.name) === key);
  const choice = own
    ? [own]
    : suitable.filter((it) => isOnOffer(it.volume, claim) && bookedFor(it.name) === undefined);

  // With some volumes on each of many nodes, trying all on each would be quadratic.
  const local = new MultiMap<Item>();
  const others: Item[] = [];
  for (const item of choice.sort(smallestFirst)) {
    const hostnames = hostnamesOf(item.volume);
    if (!hostnames) others.push(item);
    for (const hostname of hostnames ?? []) local.add(hostname, item);
  }
  return (node: Labelled, taken: readonly (string | undefined)[]): string | undefined => {
    const isUsable = ({ name, volume }: Item) => !taken.includes(name) && reaches(node, volume);
    const here = [...local.get(node.labels.get(hostnameLabel) ?? "")];
    const found = [here.find(isUsable), others.find(isUsable)].filter((it) => it !== undefined);
    return found.sort(smallestFirst)[0]?.name;
  };
}
