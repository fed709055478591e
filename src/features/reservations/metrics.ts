import { amountOf, nothing } from "../../core/ledger/amounts.ts";
import { findCondition } from "../../core/resources/fields.ts";
import { displacements, type Reservation } from "../../core/resources/reservation.ts";
import type { Labels, Metrics } from "../../runtime/metrics.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";

/** Anyone may write a status, so only these become label values. */
const reasons = new Set([
  ...displacements,
  ...["NoHostsFound", "ZoneShort", "NotStarted", "Expired", "PipelineNotReady"],
  ...["UnsupportedHypervisorType", "MissingResources", "FlavorUnavailable", "WaitingForHost"],
]);

function readinessOf({ status }: Reservation): Labels {
  const { status: ready = "Unknown", reason = "" } = findCondition(status, "Ready") ?? {};
  const error = reasons.has(reason) ? reason : "Other";
  return { status_ready: ready, status_error: ready === "False" ? error : "" };
}

/** The first two are Cortex's, with the reason in place of its free text. */
export function meterReservations(metrics: Metrics, book: ReservationBook): void {
  type Series = readonly [Labels, number];
  const gauge = (name: string, help: string, labels: string[], of: (it: Reservation) => Series[]) =>
    metrics.gauge({ name, help, labels }, () => {
      const sums = new Map<string, Series>();
      for (const [own, value] of [...book.all.values()].flatMap(of)) {
        const key = JSON.stringify(own);
        sums.set(key, [own, value + (sums.get(key)?.[1] ?? 0)]);
      }
      return sums.values();
    });
  const readiness = ["status_ready", "status_error"];
  gauge("reservations", "Reservations.", readiness, (it) => [[readinessOf(it), 1]]);
  gauge(
    "reservations_allocated_resources",
    "Their sizes, in cores and bytes.",
    [...readiness, "host", "resource"],
    (it) =>
      Object.entries(it.spec.resources ?? {}).map(([resource, amount]) => [
        { ...readinessOf(it), host: it.status?.host ?? "", resource },
        amount,
      ]),
  );
  gauge(
    "reserved_resources",
    "What reservations hold, what their owners use, and what has no room.",
    ["state", "zone", "resource"],
    ({ spec, status }) =>
      (["held", "used", "unplaced"] as const).flatMap((state) =>
        Object.keys(spec.resources ?? {}).map(
          (resource): Series => [
            { state, zone: spec.availabilityZone ?? "", resource },
            amountOf(status?.berth?.[state] ?? nothing, resource),
          ],
        ),
      ),
  );
}
