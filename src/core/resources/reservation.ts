import { z } from "zod";
import { conditions, quantities, stringMap, timestamp } from "./fields.ts";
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
  conditions,
});

const schema = resourceSchema({ spec, status: status.optional() });
export type Reservation = z.output<typeof schema>;

export const reservationKind: Kind<Reservation> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Reservation",
  plural: "reservations",
  schema,
  exhaustive: true,
  columns: [
    { name: "Type", path: ".spec.type" },
    { name: "Project", path: ".spec.committedResourceReservation.projectID" },
    { name: "CPU", path: ".spec.resources.cpu" },
    { name: "Memory", path: ".spec.resources.memory" },
    { name: "Target", path: ".spec.targetHost" },
    { name: "Host", path: ".status.host" },
    conditionColumn("Ready", "Ready"),
  ],
};
