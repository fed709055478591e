import { type JsonObject, replacementPatch, sameJson } from "../../core/json.ts";
import { type Amounts, formatAmount, nothing } from "../../core/ledger/amounts.ts";
import type { Standing } from "../../core/ledger/zone-book.ts";
import { asQuantities, withConditions } from "../../core/resources/fields.ts";
import type { Reservation } from "../../core/resources/reservation.ts";

export const active = "ReservationActive";

/** What there is to say of a reservation. It is Ready if the reason is `active`. */
export type Outcome = Partial<Standing> &
  Readonly<{
    reason: string;
    message: string;
    host?: string | undefined;
    charge?: Amounts | undefined;
  }>;

const withoutZeros = (amounts: Amounts = nothing) =>
  Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount > 0));

/** `8 cpu, 32Gi`. */
export function summaryOf(amounts: Amounts): string {
  const parts = Object.entries(amounts).map(([resource, amount]) => {
    const figure = formatAmount(resource, amount);
    return resource === "memory" ? figure : `${figure} ${resource}`;
  });
  return parts.join(", ") || "-";
}

/** Nothing if the status says so already. */
export function statusPatch(
  { metadata, status = {} }: Reservation,
  { reason, message, host, charge, ...parts }: Outcome,
  now: number,
): JsonObject | undefined {
  const [held = {}, used = {}, unplaced = {}] = [parts.held, parts.used, parts.unplaced].map(
    withoutZeros,
  );
  const summary = { held: summaryOf(held), used: summaryOf(used), unplaced: summaryOf(unplaced) };
  const ready = { type: "Ready", status: reason === active ? "True" : "False" } as const;
  const observedGeneration = metadata.generation;
  const conditions = withConditions(
    status.conditions,
    [{ ...ready, reason, message, observedGeneration }],
    now,
  );
  const wanted = { host, conditions, berth: { held, used, unplaced, summary, charge } };
  if (sameJson({ ...status, ...wanted }, status)) return undefined;
  const berth = replacementPatch(status.berth, {
    ...{ held: asQuantities(held), used: asQuantities(used), unplaced: asQuantities(unplaced) },
    ...{ summary, charge: charge && asQuantities(charge) },
  });
  const hasMoved = status.host !== undefined && status.host !== host;
  return {
    ...{ host: host ?? null, conditions, berth },
    ...(hasMoved && { committedResourceReservation: { allocations: null } }),
  };
}
