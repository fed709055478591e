import { z } from "zod";
import { amounts } from "../../core/ledger/amounts.ts";

const standing = z.object({
  project: z.string().describe("Empty for reservations that belong to none."),
  held: amounts.describe("Kept free for its owner."),
  used: amounts.describe("Taken by its owner's VMs and their claims."),
  unplaced: amounts.describe("Promised, with no room for it."),
});

const projectStanding = standing.extend({ reservations: z.int() });
export type ProjectStanding = z.output<typeof projectStanding>;

const reservationStanding = standing.extend({
  name: z.string(),
  zone: z.string().optional(),
  host: z.string().optional(),
  endTime: z.string().optional(),
  ready: z.boolean(),
  reason: z.string().optional(),
  message: z.string().optional(),
});
export type ReservationStanding = z.output<typeof reservationStanding>;

export const projectStandings = z.object({ items: z.array(projectStanding) });

export const reservationStandings = z.object({
  total: z.int().describe("With those beyond the limit."),
  items: z.array(reservationStanding).describe("Those that are not ready first."),
});
export type ReservationStandings = z.output<typeof reservationStandings>;
