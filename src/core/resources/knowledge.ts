import { z } from "zod";
import { conditions, objectReference, timestamp } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

/** Of a Knowledge or a KPI. References are matched by name. */
export const dependencies = z.object({
  datasources: z.array(objectReference).optional(),
  knowledges: z.array(objectReference).optional(),
});

const spec = z.object({
  schedulingDomain: z.string().optional(),
  description: z.string().optional(),
  extractor: z.object({ name: z.string().optional(), config: z.unknown().optional() }).optional(),
  recency: z
    .string()
    .optional()
    .describe("How often an extractor that reads the clock runs: 60s by default."),
  dependencies: dependencies.optional(),
});
export type KnowledgeSpec = z.output<typeof spec>;

const status = z.object({
  raw: z.unknown().optional().describe("{features: [...]}, or as many as fit into 256 KiB."),
  rawLength: z.int().optional().describe("The number of features, also when raw is cut short."),
  lastExtracted: timestamp.nullish(),
  lastContentChange: timestamp.nullish(),
  conditions,
  berth: z
    .object({
      dataAsOf: timestamp.optional().describe("Of the input that goes stale first."),
      staleAt: timestamp.optional().describe("From then on, steps do without it."),
      metric: z.string().optional(),
      digest: z.string().optional().describe("Of all the features."),
      generation: z.int().optional().describe("Of the spec that the features were made for."),
    })
    .optional(),
});

const schema = resourceSchema({ spec, status: status.optional() });
export type Knowledge = z.output<typeof schema>;

export const knowledgeKind: Kind<Knowledge> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Knowledge",
  plural: "knowledges",
  schema,
  exhaustive: true,
  columns: [
    { name: "Domain", path: ".spec.schedulingDomain" },
    { name: "Extracted", path: ".status.lastExtracted" },
    { name: "Features", path: ".status.rawLength" },
    conditionColumn("Ready", "Ready"),
    conditionColumn("Reason", "Ready", "reason"),
  ],
};
