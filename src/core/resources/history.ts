import { z } from "zod";
import { conditions, objectReference, timestamp } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

const entry = z.object({
  timestamp,
  pipelineRef: objectReference,
  intent: z.string(),
  successful: z.boolean().optional(),
  orderedHosts: z.array(z.string()).optional().describe("The three best."),
});

const latest = entry.extend({
  targetHost: z.string().optional(),
  explanation: z.string().optional(),
});
export type HistoryEntry = z.output<typeof latest>;

const schema = resourceSchema({
  spec: z.object({
    schedulingDomain: z.string().describe("nova, cinder, manila, machines or pods."),
    resourceID: z.string(),
    availabilityZone: z.string().optional(),
  }),
  status: z
    .object({
      current: latest.optional(),
      history: z.array(entry).optional().describe("The ten before, oldest first."),
      conditions,
    })
    .optional(),
});
export type History = z.output<typeof schema>;

export const historyKind: Kind<History> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "History",
  plural: "histories",
  schema,
  columns: [
    { name: "Domain", path: ".spec.schedulingDomain" },
    { name: "Resource", path: ".spec.resourceID" },
    { name: "Zone", path: ".spec.availabilityZone" },
    { name: "Host", path: ".status.current.targetHost" },
    conditionColumn("Status", "Ready", "reason"),
    { name: "Decided", path: ".status.current.timestamp" },
  ],
};
