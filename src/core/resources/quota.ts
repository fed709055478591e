import { z } from "zod";
import { conditions, quantities, quantity, timestamp } from "./fields.ts";
import { type Kind, resourceSchema } from "./kind.ts";

// Berth only reads these two kinds, for filter_quota_enforcement.

const commitment = z.object({
  projectID: z.string(),
  availabilityZone: z.string(),
  flavorGroupName: z.string(),
  resourceType: z.enum(["memory", "cores"]),
  amount: quantity,
  state: z.enum(["planned", "pending", "guaranteed", "confirmed", "superseded", "expired"]),
  startTime: timestamp.optional(),
  endTime: timestamp.optional(),
});

const committedResource = resourceSchema({
  spec: commitment,
  status: z
    .object({
      acceptedSpec: commitment.optional(),
      usedResources: quantities.optional(),
      conditions,
    })
    .optional(),
});
export type CommittedResource = z.output<typeof committedResource>;

export const committedResourceKind: Kind<CommittedResource> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "CommittedResource",
  plural: "committedresources",
  schema: committedResource,
  columns: [
    { name: "Project", path: ".spec.projectID" },
    { name: "Zone", path: ".spec.availabilityZone" },
    { name: "Flavor group", path: ".spec.flavorGroupName" },
    { name: "Amount", path: ".spec.amount" },
    { name: "State", path: ".spec.state" },
  ],
};

const counts = z.record(z.string(), z.int()).optional();

const projectQuota = resourceSchema({
  spec: z.object({ projectID: z.string(), availabilityZone: z.string(), quota: counts }),
  status: z.object({ paygUsage: counts, conditions }).optional(),
});
export type ProjectQuota = z.output<typeof projectQuota>;

export const projectQuotaKind: Kind<ProjectQuota> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "ProjectQuota",
  plural: "projectquotas",
  schema: projectQuota,
  columns: [
    { name: "Project", path: ".spec.projectID" },
    { name: "Zone", path: ".spec.availabilityZone" },
  ],
};
