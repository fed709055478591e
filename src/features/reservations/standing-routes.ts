import { z } from "zod";
import { nothing, plus } from "../../core/ledger/amounts.ts";
import { parse } from "../../core/problems.ts";
import { findCondition } from "../../core/resources/fields.ts";
import type { Reservation } from "../../core/resources/reservation.ts";
import { compareText } from "../../core/text.ts";
import { each, mapped, sorted, type Work } from "../../core/work.ts";
import { queryCount } from "../../runtime/http/query.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import { paced } from "../../runtime/timing.ts";
import {
  type ProjectStanding,
  projectStandings,
  type ReservationStanding,
  type ReservationStandings,
  reservationStandings,
} from "./standing-format.ts";

const listQuery = z.strictObject({
  project: z.string().optional(),
  limit: queryCount.pipe(z.number().min(1).max(1000)).default(200),
});

export function standingRoutes(book: ReservationBook): Route[] {
  return [
    {
      method: "GET",
      path: "/v1/reservations",
      summary: "What each reservation holds, what its owner uses, and what has no room",
      allows: ["reader"],
      describes: { query: listQuery, response: reservationStandings },
      handle: async ({ query }) => ({ json: await paced(listed(book, parse(listQuery, query))) }),
    },
    {
      method: "GET",
      path: "/v1/reservations-by-project",
      summary: "The same, added up for each project",
      allows: ["reader"],
      describes: { response: projectStandings },
      handle: async () => ({ json: { items: await paced(byProject(book)) } }),
    },
  ];
}

const projectOf = ({ spec }: Reservation) =>
  (spec.committedResourceReservation ?? spec.inFlightReservation)?.projectID ?? "";

function standingOf(reservation: Reservation): ReservationStanding {
  const { metadata, spec, status } = reservation;
  const { held = nothing, used = nothing, unplaced = nothing } = status?.berth ?? {};
  const { status: isReady, reason, message } = findCondition(status, "Ready") ?? {};
  return {
    ...{ name: metadata.name, project: projectOf(reservation), held, used, unplaced },
    ...{ zone: spec.availabilityZone, host: status?.host, endTime: spec.endTime },
    ...{ ready: isReady === "True", reason, message },
  };
}

function* listed(
  book: ReservationBook,
  { project, limit }: z.output<typeof listQuery>,
): Work<ReservationStandings> {
  const found = yield* mapped(book.all.values(), (it) =>
    project === undefined || projectOf(it) === project ? standingOf(it) : undefined,
  );
  const items = yield* sorted(
    found,
    (a, b) => Number(a.ready) - Number(b.ready) || compareText(a.name, b.name),
  );
  return { total: items.length, items: items.slice(0, limit) };
}

function* byProject(book: ReservationBook): Work<ProjectStanding[]> {
  const sums = new Map<string, ProjectStanding>();
  yield* each(book.all.values(), (reservation) => {
    const { project, held, used, unplaced } = standingOf(reservation);
    const sum = sums.get(project);
    sums.set(project, {
      project,
      reservations: (sum?.reservations ?? 0) + 1,
      held: plus(sum?.held ?? nothing, held),
      used: plus(sum?.used ?? nothing, used),
      unplaced: plus(sum?.unplaced ?? nothing, unplaced),
    });
  });
  return yield* sorted([...sums.values()], (a, b) => compareText(a.project, b.project));
}
