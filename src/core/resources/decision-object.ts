import { z } from "zod";
import { conditions, objectReference } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

const request = z.looseObject({}).optional();
const byHost = z.record(z.string(), z.number());

const spec = z.object({
  schedulingDomain: z.string().describe("nova, cinder, manila, machines or pods."),
  pipelineRef: objectReference,
  resourceID: z.string().describe("The workload's id."),
  intent: z.string().optional(),
  novaRaw: request.describe("The body of a Nova call."),
  cinderRaw: request.describe("The body of a Cinder call."),
  manilaRaw: request.describe("The body of a Manila call."),
  machineRef: objectReference.optional(),
  podRef: objectReference.optional(),
});

const result = z.object({
  targetHost: z.string().optional(),
  orderedHosts: z.array(z.string()).optional().describe("Best first; at most 1,000."),
  rawInWeights: byHost.optional().describe("Like the next three, for the ten best hosts."),
  normalizedInWeights: byHost.optional(),
  stepResults: z.array(z.object({ stepName: z.string(), activations: byHost })).optional(),
  aggregatedOutWeights: byHost.optional(),
});
export type DecisionResult = z.output<typeof result>;

const status = z.object({
  result: result.optional(),
  explanation: z.string().optional(),
  precedence: z.int().optional().describe("How many decisions the workload had before."),
  conditions,
});

const schema = resourceSchema({ spec, status: status.optional() });
export type DecisionObject = z.output<typeof schema>;

export const decisionKind: Kind<DecisionObject> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Decision",
  plural: "decisions",
  schema,
  statusOwner: "the scheduler",
  columns: [
    { name: "Domain", path: ".spec.schedulingDomain" },
    { name: "Resource", path: ".spec.resourceID" },
    { name: "Pipeline", path: ".spec.pipelineRef.name" },
    { name: "Host", path: ".status.result.targetHost" },
    conditionColumn("Ready", "Ready"),
  ],
};
