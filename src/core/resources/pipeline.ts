import { z } from "zod";
import { conditions } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

export const schedulingDomain = z.enum(["nova", "cinder", "manila", "machines", "pods"]);
export type SchedulingDomain = z.output<typeof schedulingDomain>;

const specAction = z.enum(["skip", "continue"]);

const scope = z.object({
  sandbox: z.boolean().optional().describe("Explain the step, but do not apply it."),
  specSelectors: z
    .array(
      z
        .object({
          subject: z.enum(["flavor", "vmware"]),
          type: z.enum(["infix", "bool"]).optional(),
          value: z.union([z.string(), z.boolean()]),
          action: specAction,
        })
        .refine(({ subject, value }) => (subject === "vmware") === (typeof value === "boolean"), {
          path: ["value"],
          error: "must be a string for flavor, and true or false for vmware",
        }),
    )
    .optional(),
  hostSelectors: z
    .array(
      z.object({
        subject: z.enum(["trait", "hypervisorType"]),
        type: z.enum(["infix"]).optional(),
        value: z.string(),
        operation: z.enum(["union", "difference", "intersection"]),
      }),
    )
    .optional(),
});
export type Scope = z.output<typeof scope>;

export const step = z.object({
  name: z.string().min(1),
  alias: z.string().optional().describe("Tells two uses of one step apart in explanations."),
  description: z.string().optional(),
  params: z.unknown().optional().describe("An object, or a list of {key, <type>Value} entries."),
  scope: scope.optional(),
});

const weigherStep = step.extend({ multiplier: z.number().min(-1e12).max(1e12).optional() });
export type StepSpec = z.output<typeof weigherStep>;

const spec = z.object({
  schedulingDomain,
  type: z.enum(["filter-weigher", "detector"]),
  description: z.string().optional(),
  ignorePreselection: z
    .boolean()
    .optional()
    .describe("A request that offers no host gets the whole fleet."),
  createDecisions: z.boolean().optional(),
  createHistory: z.boolean().optional(),
  filters: z.array(step).optional(),
  weighers: z.array(weigherStep).optional(),
  detectors: z.array(step).optional(),
  berth: z
    .object({
      trustCaller: z
        .boolean()
        .optional()
        .describe(
          "Where Berth lacks data on an offered host, let it pass. Rank unknown ones last.",
        ),
      callerWeights: z
        .enum(["score", "ties"])
        .optional()
        .describe("Whether the caller's weights enter the score, or only break ties."),
    })
    .optional(),
});
export type PipelineSpec = z.output<typeof spec>;

const schema = resourceSchema({ spec, status: z.object({ conditions }).optional() });
export type PipelineResource = z.output<typeof schema>;

export const pipelineKind: Kind<PipelineResource> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Pipeline",
  plural: "pipelines",
  schema,
  exhaustive: true,
  statusOwner: "the scheduler",
  columns: [
    { name: "Domain", path: ".spec.schedulingDomain" },
    { name: "Type", path: ".spec.type" },
    conditionColumn("Ready", "Ready"),
    conditionColumn("All steps ready", "AllStepsReady"),
  ],
};
