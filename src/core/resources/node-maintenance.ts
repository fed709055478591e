import { z } from "zod";
import { blocker } from "../planner/plan.ts";
import { quote } from "../problems.ts";
import { conditions } from "./fields.ts";
import { conditionColumn, type Kind, ownedResourceSchema } from "./kind.ts";

export const maintenanceApi = "maintenance.nvidia.com/v1alpha1";

export const seconds = z.int().min(0).optional();

const podSelector = z.string().optional().describe("As in app=web. Without one, every pod.");

const requestor = z
  .string()
  .max(63)
  .regex(/^(?=..)[a-z\d]([-a-z\d]*[a-z\d])?(\.[a-z\d]([-a-z\d]*[a-z\d])?)*$/i, {
    error: ({ input }) =>
      `must be a name of 2 to 63 characters such as patching.example.com, not ${quote(input)}`,
  });

export const drainSpec = z.object({
  force: z.boolean().optional().describe("Also evict pods that no controller will replace."),
  deleteEmptyDir: z.boolean().optional().describe("Also evict pods that have an emptyDir."),
  podSelector,
  timeoutSeconds: seconds.describe("Of one attempt, after which the next begins. Default 300."),
  podEvictionFilters: z
    .array(z.object({ byResourceNameRegex: z.string().optional() }))
    .optional()
    .describe("Evict only the pods that request a resource which one of these matches."),
});
export type DrainSpec = z.output<typeof drainSpec>;

const spec = z.object({
  requestorID: requestor,
  nodeName: z.string().min(1).describe("A Node, a Hypervisor, or both."),
  additionalRequestors: z
    .array(z.string())
    .optional()
    .describe("Others who share the request. It ends only once this list is empty."),
  cordon: z.boolean().optional().describe("Whether to cordon a Node. Default true."),
  waitForPodCompletion: z
    .object({ podSelector, timeoutSeconds: seconds.describe("Default 0, which is for ever.") })
    .optional(),
  drainSpec: drainSpec.optional().describe("Without one, no pod is evicted."),
  berth: z
    .object({
      reason: z.string().max(150).optional().describe("Shown wherever the host is found closed."),
      skipFitCheck: z.boolean().optional().describe("Grant it even if something has no place."),
      allowCold: z.boolean().optional().describe("Consent to restart VMs that cannot move live."),
      drainDeadlineSeconds: seconds.describe("In place of the configuration's."),
    })
    .optional(),
});

const moveProgress = z.object({
  workload: z.string(),
  subject: z.enum(["workload", "slot"]),
  to: z.string(),
  state: z.enum(["held", "moving", "done", "failed"]),
});
export type MoveProgress = z.output<typeof moveProgress>;

const podNames = z.array(z.string()).optional();

const status = z.object({
  conditions,
  waitForCompletion: podNames,
  drain: z
    .object({
      totalPods: z.int(),
      evictionPods: z.int(),
      drainProgress: z.int(),
      waitForEviction: podNames,
    })
    .optional(),
  berth: z
    .object({
      plan: z.string().optional().describe("The id that its Deschedulings are labelled with."),
      moves: z.array(moveProgress).optional(),
      blockers: z.array(blocker).optional().describe("What has no place, or cannot leave."),
      unchecked: z.array(z.string()).optional().describe("What the plan could not check."),
    })
    .optional(),
});
export type MaintenanceStatus = z.output<typeof status>;

const schema = ownedResourceSchema({ spec, status: status.optional() });
export type NodeMaintenance = z.output<typeof schema>;

export const nodeMaintenanceKind: Kind<NodeMaintenance> = {
  apiVersion: maintenanceApi,
  kind: "NodeMaintenance",
  plural: "nodemaintenances",
  shortNames: ["nm"],
  namespaced: true,
  schema,
  exhaustive: true,
  immutable: ["nodeName", "requestorID"],
  statusOwner: "the maintenance controller",
  columns: [
    { name: "Node", path: ".spec.nodeName" },
    { name: "Requestor", path: ".spec.requestorID" },
    conditionColumn("Ready", "Ready"),
    conditionColumn("Phase", "Ready", "reason"),
    conditionColumn("Message", "Ready", "message"),
  ],
};
