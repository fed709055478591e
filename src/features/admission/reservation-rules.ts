import { isForVms } from "../../core/domains/vms/slots.ts";
import type { JsonObject } from "../../core/json.ts";
import { amountOf } from "../../core/ledger/amounts.ts";
import { type Problem, problemAt } from "../../core/problems.ts";
import { MiB } from "../../core/quantity.ts";
import { type Reservation, reservationKind, termOf } from "../../core/resources/reservation.ts";
import type { Review } from "./review.ts";

const inSpec = (path: string, message: string): Problem =>
  problemAt(["spec", ...path.split(".")], message);

/** Slips that pass the schema, and would hold nothing or the wrong thing. */
export function reviewReservation(document: JsonObject): Review {
  const review: Review = { problems: [], warnings: [] };
  const reservation = reservationKind.schema.safeParse(document).data;
  if (!reservation) return review;
  const { type, resources = {}, availabilityZone, targetHost, berth } = reservation.spec;
  review.warnings.push(...doubtsAbout(reservation));
  // Cortex admits these two, so they are errors only in an object that is Berth's.
  const slips = berth ? review.problems : review.warnings;
  const { startsAt, endsAt } = termOf(reservation);
  if (endsAt <= startsAt) slips.push(inSpec("endTime", "is not after the start"));
  const bytes = amountOf(resources, "memory");
  if (bytes > 0 && bytes < MiB && !berth?.countsRunning) {
    slips.push(inSpec("resources.memory", `is only ${bytes} bytes; give a unit, as in 16Gi`));
  }
  if (berth?.scope !== "zone") return review;

  const project = reservation.spec.committedResourceReservation?.projectID;
  const needs = "is required where berth.scope is zone";
  for (const [isWrong, path, message] of [
    [
      type !== "CommittedResourceReservation",
      "type",
      "must be CommittedResourceReservation to hold a zone",
    ],
    [!availabilityZone, "availabilityZone", needs],
    [!project, "committedResourceReservation.projectID", needs],
    [!Object.values(resources).some(Boolean), "resources", needs],
    [Boolean(targetHost), "targetHost", "cannot be set where berth.scope is zone"],
  ] as const) {
    if (isWrong) review.problems.push(inSpec(path, message));
  }
  return review;
}

/** What Cortex admits, and would leave a slot unplaced or of no use. */
function doubtsAbout(reservation: Reservation): Problem[] {
  const { type, resources, committedResourceReservation: terms, berth } = reservation.spec;
  if (!isForVms(reservation)) {
    return [inSpec("schedulingDomain", "is not nova, so Berth holds nothing for it")];
  }
  if (type !== "CommittedResourceReservation" || berth?.scope === "zone") return [];
  const doubts: Problem[] = [];
  if (!terms?.projectID) {
    const message = "is not set, so no project can use the room that it holds";
    doubts.push(inSpec("committedResourceReservation.projectID", message));
  }
  if (!resources || berth?.countsRunning) return doubts;
  const absent = ["cpu", "memory"].filter((it) => amountOf(resources, it) === 0);
  if (absent.length > 0) {
    const message = `has no ${absent.join(" and no ")}, and a slot needs both cpu and memory`;
    doubts.push(inSpec("resources", message));
  }
  if (amountOf(resources, "disk") > 0) {
    const message =
      "a slot holds no disk, so this fits only a host that reports a resource of that name";
    doubts.push(inSpec("resources.disk", message));
  }
  return doubts;
}
