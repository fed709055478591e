import { z } from "zod";
import { conditions, findCondition, quantities, stringMap, timestamp } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

export const reservationType = z.enum([
  "CommittedResourceReservation",
  "FailoverReservation",
  "InFlightReservation",
]);

const text = z.string().optional();

const spec = z.object({
  type: reservationType,
  schedulingDomain: text,
  availabilityZone: text,
  resources: quantities.optional(),
  startTime: timestamp.optional().describe("It holds nothing before this time."),
  endTime: timestamp.optional().describe("It holds nothing from this time on."),
  targetHost: text,
  committedResourceReservation: z
    .object({
      resourceName: text.describe("The flavor that may use it, unless resourceGroup is set."),
      resourceGroup: text.describe("The quota:hw_version of the flavors that may use it."),
      projectID: text,
      domainID: text,
      creator: text,
      commitmentUUID: text,
      parentGeneration: z.int().optional(),
      allocations: z
        .record(
          z.string(),
          z.object({ creationTimestamp: timestamp.optional(), resources: quantities }),
        )
        .optional(),
    })
    .optional(),
  failoverReservation: z.object({ resourceGroup: text }).optional(),
  inFlightReservation: z
    .object({ vmID: text, userID: text, projectID: text, intent: text })
    .optional(),
  berth: z
    .object({
      scope: z
        .enum(["host", "zone"])
        .optional()
        .describe("With zone, it holds its resources in availabilityZone, on no particular host."),
      extraSpecs: stringMap.optional().describe("Those of the flavor. Berth asks Nova if unset."),
      pipeline: text.describe("Chooses its host, in place of the server's reservationPipeline."),
      countsRunning: z
        .boolean()
        .optional()
        .describe("Every matching VM on its host uses it, even one that was there before."),
    })
    .optional(),
});

const status = z.object({
  host: text,
  committedResourceReservation: z
    .object({
      // Early versions of the resource list bare ids.
      allocations: z.union([stringMap, z.array(z.string())]).optional(),
      observedParentGeneration: z.int().optional(),
    })
    .optional(),
  failoverReservation: z
    .object({
      allocations: stringMap.optional(),
      lastChanged: timestamp.optional(),
      acknowledgedAt: timestamp.optional(),
    })
    .optional(),
  inFlightReservation: z.object({}).optional(),
  berth: z
    .object({
      held: quantities.optional().describe("Kept free for its owner."),
      used: quantities.optional().describe("Taken by its owner's VMs and their claims."),
      unplaced: quantities.optional().describe("Promised, with no room for it."),
      summary: z.object({ held: text, used: text, unplaced: text }).optional(),
      charge: quantities.optional().describe("Its resources as pinned CPUs and huge pages."),
    })
    .optional(),
  conditions,
});

const schema = resourceSchema({ spec, status: status.optional() });
export type Reservation = z.output<typeof schema>;

/** Why a reservation that was Ready no longer is, though it keeps its host for want of another. */
export const displacements = ["HostLost", "HostClosed", "HostOverfull"] as const;

/** Whether it has been given its host, so that its owner may use whatever room it has there. */
export function isSettled({ status }: Reservation): boolean {
  const ready = findCondition(status, "Ready");
  return ready?.status === "True" || displacements.some((reason) => reason === ready?.reason);
}

/** Whether its status speaks of its present spec. */
export function isObserved({ metadata, status }: Reservation): boolean {
  return findCondition(status, "Ready")?.observedGeneration === metadata.generation;
}

export function chargeOf(reservation: Reservation) {
  return isObserved(reservation) ? reservation.status?.berth?.charge : undefined;
}

export function termOf({ spec: { startTime, endTime } }: Reservation) {
  return {
    startsAt: startTime ? Date.parse(startTime) : Number.NEGATIVE_INFINITY,
    endsAt: endTime ? Date.parse(endTime) : Number.POSITIVE_INFINITY,
  };
}

export const reservationKind: Kind<Reservation> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Reservation",
  plural: "reservations",
  schema,
  exhaustive: true,
  columns: [
    { name: "Project", path: ".spec.committedResourceReservation.projectID" },
    { name: "Flavor", path: ".spec.committedResourceReservation.resourceName" },
    { name: "CPU", path: ".spec.resources.cpu" },
    { name: "Memory", path: ".spec.resources.memory" },
    { name: "Zone", path: ".spec.availabilityZone" },
    { name: "Host", path: ".status.host" },
    { name: "Held", path: ".status.berth.summary.held" },
    { name: "Used", path: ".status.berth.summary.used" },
    { name: "Unplaced", path: ".status.berth.summary.unplaced" },
    conditionColumn("Ready", "Ready"),
    conditionColumn("Reason", "Ready", "reason"),
  ],
};
