import { z } from "zod";
import { reportedConditions, resourceList } from "./fields.ts";
import { type Kind, resourceSchema } from "./kind.ts";

export const taint = z.object({
  key: z.string(),
  value: z.string().optional(),
  effect: z.string(),
});
export type Taint = z.output<typeof taint>;

const schema = resourceSchema({
  spec: z
    .object({ unschedulable: z.boolean().optional(), taints: z.array(taint).optional() })
    .optional(),
  status: z
    .object({
      capacity: resourceList.optional(),
      allocatable: resourceList.optional(),
      conditions: reportedConditions,
    })
    .optional(),
});
export type Node = z.output<typeof schema>;

/** Kubernetes' own, so it has no CRD, and the embedded store does not serve it. */
export const nodeKind: Kind<Node> = {
  apiVersion: "v1",
  kind: "Node",
  plural: "nodes",
  schema,
  columns: [],
};
