import { ownerOf } from "../../core/domains/vms/slots.ts";
import { type JsonObject, mergePatch, replacementPatch, sameJson } from "../../core/json.ts";
import { type Amounts, amountOf, nothing } from "../../core/ledger/amounts.ts";
import { isActive } from "../../core/ledger/slot-book.ts";
import { asQuantities, timestampOf } from "../../core/resources/fields.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { type Reservation, reservationKind } from "../../core/resources/reservation.ts";
import { compareText } from "../../core/text.ts";
import type { Commitment, Skipped } from "./commitments.ts";
import { cut, type Piece } from "./cutting.ts";
import type { Stray } from "./occupancy.ts";

export const creator = "berth-commitments";
const commitmentLabel = "berth/commitment";

/** The last two are Cortex's, whose reservations are taken over. */
const creators = [creator, "commitments-syncer", "committed-resource-controller"];

const termsOf = ({ spec }: Reservation) => spec.committedResourceReservation ?? {};

export function isFromLimes(reservation: Reservation): boolean {
  const isGoing = reservation.metadata.deletionTimestamp !== undefined;
  return !isGoing && creators.includes(termsOf(reservation).creator ?? "");
}

export type Write =
  | Readonly<{ kind: "delete"; reservation: Reservation }>
  | Readonly<{ kind: "update"; reservation: Reservation; patch: JsonObject }>
  | Readonly<{ kind: "create"; object: Resource }>;

/** In this order, a stop halfway leaves too little held, and never too much. */
export const writeOrder: readonly Write["kind"][] = ["delete", "update", "create"];

export type ProjectState = Readonly<{
  project: string;
  /** All that Limes lists for the project. */
  listed: readonly (Commitment | Skipped)[];
  /** When the call that listed them began. */
  listedAt: number;
  /** The project's, and those of its commitments that are still another project's. */
  reservations: readonly Reservation[];
  /** Undefined for one that holds no host. */
  vacantIn(reservation: Reservation): Amounts | undefined;
  strays: readonly Stray[];
  isNameTaken(name: string): boolean;
  now: number;
}>;

/** The writes that bring one project's reservations in step. Those that release come first. */
export function planSync(state: ProjectState): Write[] {
  const { listed, listedAt, now } = state;
  const commitments = listed.filter((it) => it.kind !== "skipped").filter((it) => it.endsAt > now);
  const skipped = listed.filter((it) => it.kind === "skipped");
  const byUuid = new Map(commitments.map(({ uuid }): [string, Reservation[]] => [uuid, []]));
  const orphans = new Set<Reservation>();
  for (const reservation of state.reservations.toSorted(byName)) {
    const siblings = byUuid.get(termsOf(reservation).commitmentUUID ?? "");
    if (siblings) siblings.push(reservation);
    else if (!skipped.some((it) => mayBeOf(it, reservation))) orphans.add(reservation);
  }

  const writes: Write[] = [];
  const strays = new Set(state.strays.toSorted((a, b) => compareText(a.id, b.id)));
  // A VM that two commitments match counts for the one that names its flavor.
  const isGroup = (it: Commitment) => Number(it.kind === "group");
  for (const commitment of commitments.toSorted((a, b) => isGroup(a) - isGroup(b))) {
    const own = byUuid.get(commitment.uuid) ?? [];
    const hasBegun = isActive(commitment, now);
    if (hasBegun) adopt(commitment, own, orphans);
    const pieces = cut(
      commitment,
      own.map((it) => pieceOf(it, state)),
      hasBegun ? [...strays].filter(isCoveredBy(commitment)) : [],
    );
    for (const { wraps } of pieces) if (wraps) strays.delete(wraps);
    writes.push(...writesFor(commitment, own, pieces, state.isNameTaken));
  }
  for (const reservation of orphans) {
    // Another program may know of a commitment that is newer than the list.
    const madeAt = Date.parse(reservation.metadata.creationTimestamp ?? "") + 1000;
    const isTooNew = termsOf(reservation).creator !== creator && madeAt > listedAt;
    if (!isTooNew) writes.push({ kind: "delete", reservation });
  }
  return writes.sort((a, b) => writeOrder.indexOf(a.kind) - writeOrder.indexOf(b.kind));
}

const byName = ({ metadata: a }: Reservation, { metadata: b }: Reservation) =>
  a.name.length - b.name.length || compareText(a.name, b.name);

/** Cortex's early names have five characters of the UUID, and its objects no more than that. */
function mayBeOf({ uuid }: Skipped, reservation: Reservation): boolean {
  const { commitmentUUID } = termsOf(reservation);
  if (commitmentUUID) return commitmentUUID === uuid;
  return reservation.metadata.name.startsWith(`commitment-${uuid.slice(0, 5)}`);
}

/** After a merge or a split, and from Cortex, the room is passed on without ever being let go. */
function adopt(commitment: Commitment, own: Reservation[], orphans: Set<Reservation>): void {
  const bytesOf = ({ spec }: Reservation) => amountOf(spec.resources ?? nothing, "memory");
  const measure = commitment.kind === "group" ? bytesOf : () => 1;
  let lacking = amountIn(commitment) - own.reduce((sum, it) => sum + measure(it), 0);
  for (const orphan of orphans) {
    if (lacking <= 0) return;
    if (!isLike(commitment, orphan)) continue;
    orphans.delete(orphan);
    own.push(orphan);
    lacking -= measure(orphan);
  }
}

function amountIn(commitment: Commitment): number {
  if (commitment.kind === "bare") return 1;
  return commitment.kind === "group" ? commitment.bytes : commitment.count;
}

function isLike(commitment: Commitment, reservation: Reservation): boolean {
  const { availabilityZone: zone = commitment.zone, berth, resources = nothing } = reservation.spec;
  const { resourceName, resourceGroup } = termsOf(reservation);
  if (zone !== commitment.zone) return false;
  if (commitment.kind === "group") return resourceGroup === commitment.group;
  if (commitment.kind === "instances")
    return !resourceGroup && resourceName === commitment.flavor.name;
  return berth?.scope === "zone" && sameJson(Object.keys(resources), Object.keys(commitment.size));
}

function isCoveredBy(commitment: Commitment): (stray: Stray) => boolean {
  if (commitment.kind === "bare") return () => false;
  const project = commitment.project.id;
  const [key = ""] = ownerOf(
    commitment.kind === "group"
      ? { project, flavorGroup: commitment.group }
      : { project, flavor: commitment.flavor.name },
  ).keys;
  return ({ zone, keys }) => zone === commitment.zone && keys.includes(key);
}

function pieceOf(existing: Reservation, { project, vacantIn }: ProjectState): Piece {
  const size = existing.spec.resources ?? nothing;
  const vacant = vacantIn(existing);
  // After a transfer, the VMs in it are not its new owner's.
  const isOwn = termsOf(existing).projectID === project;
  return { existing, size, vacant: (isOwn && vacant) || size, isPlaced: vacant !== undefined };
}

function writesFor(
  commitment: Commitment,
  own: readonly Reservation[],
  pieces: readonly Piece[],
  isNameTaken: (name: string) => boolean,
): Write[] {
  const kept = new Set(pieces.map((piece) => piece.existing));
  const writes = own
    .filter((it) => !kept.has(it))
    .map((reservation): Write => ({ kind: "delete", reservation }));
  const names = freeNames(commitment, isNameTaken);
  const labels = { [commitmentLabel]: commitment.uuid };
  for (const piece of pieces) {
    const { existing: reservation } = piece;
    if (!reservation) {
      const { apiVersion, kind } = reservationKind;
      const metadata = { name: names.next().value, labels };
      const spec = mergePatch({}, specOf(commitment, piece));
      writes.push({ kind: "create", object: { apiVersion, kind, metadata, spec } });
      continue;
    }
    const spec = specOf(commitment, piece);
    const parsed = { ...spec, resources: replacementPatch(reservation.spec.resources, piece.size) };
    if (sameJson(mergePatch(reservation.spec, parsed), reservation.spec)) continue;
    writes.push({ kind: "update", reservation, patch: { metadata: { labels }, spec } });
  }
  return writes;
}

function* freeNames(
  { kind, uuid }: Commitment,
  isTaken: (name: string) => boolean,
): Generator<string, never> {
  const stem = `commitment-${uuid}`;
  if (kind === "bare" && !isTaken(stem)) yield stem;
  for (let serial = 0; ; serial++) if (!isTaken(`${stem}-${serial}`)) yield `${stem}-${serial}`;
}

/** A merge patch, so that the host and whatever others have added stay. */
function specOf(commitment: Commitment, { existing, size, flavor, wraps }: Piece): JsonObject {
  const { uuid, project, zone, startsAt, endsAt } = commitment;
  const timeOf = (time: number) => (Number.isFinite(time) ? timestampOf(time) : null);
  const extraSpecs =
    flavor && replacementPatch(existing?.spec.berth?.extraSpecs, flavor.extraSpecs);
  return {
    type: "CommittedResourceReservation",
    schedulingDomain: "nova",
    availabilityZone: zone,
    resources: replacementPatch(existing?.spec.resources, asQuantities(size)),
    startTime: timeOf(startsAt),
    endTime: timeOf(endsAt),
    ...(wraps && { targetHost: wraps.host }),
    committedResourceReservation: {
      ...{ projectID: project.id, domainID: project.domain, creator, commitmentUUID: uuid },
      ...(flavor && { resourceName: flavor.name }),
      resourceGroup: commitment.kind === "group" ? commitment.group : null,
      // What runs on the host says who is in it.
      allocations: null,
    },
    berth:
      commitment.kind === "bare"
        ? { scope: "zone" }
        : { countsRunning: true, ...(extraSpecs && { extraSpecs }) },
  };
}
