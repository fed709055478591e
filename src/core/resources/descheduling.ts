import { z } from "zod";
import { conditions, findCondition, timestamp } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

export const deschedulingLabels = {
  /** The id of the plan that the move is part of. Only Berth sets it. */
  plan: "berth/plan",
  /** With the value `true`, Berth says where the VM would go, and moves nothing. */
  dryRun: "berth/dry-run",
} as const;

const text = z.string().optional();

const spec = z.object({
  ref: text.describe("The VM's id."),
  refType: text.describe("novaServerUUID"),
  prevHost: text.describe("The VM is moved only if it is on this host."),
  prevHostType: text.describe("novaComputeHostName"),
  targetHost: text.describe("Where it shall go. Without one, Berth chooses."),
  reason: text,
  berth: z
    .object({
      owner: text.describe("Who planned the move, such as maintenance/NAMESPACE/NAME."),
      allowCold: z
        .boolean()
        .optional()
        .describe("Consent to stop a running VM and move it cold, if it cannot move live."),
    })
    .optional(),
});

const openPhases = ["Waiting", "Migrating", "Confirming", "Arriving"] as const;
const endings = ["Succeeded", "Failed", "Cancelled", "DryRun"] as const;
export type OpenPhase = (typeof openPhases)[number];
export type Ending = (typeof endings)[number];

const status = z.object({
  newHost: text,
  newHostType: text,
  conditions,
  berth: z
    .object({
      phase: z.enum([...openPhases, ...endings]).optional(),
      message: text.describe("What it waits for, or how it ended."),
      target: text.describe("The host on which room is held. A failed attempt may change it."),
      method: z.enum(["live", "cold"]).optional(),
      attempts: z.int().optional().describe("Those made so far, with the one under way."),
      lastError: text.describe("Why the last attempt failed."),
      startedAt: timestamp.optional(),
    })
    .optional(),
});

const schema = resourceSchema({ spec, status: status.optional() });
export type Descheduling = z.output<typeof schema>;

/** Undefined while it is open. It is read from `Ready`, which Cortex's CRD does not prune. */
export function endingOf({ status }: Descheduling): Ending | undefined {
  const ready = findCondition(status, "Ready");
  if (ready?.status === "True") return "Succeeded";
  if (ready?.status !== "False") return undefined;
  return ready.reason === "Cancelled" || ready.reason === "DryRun" ? ready.reason : "Failed";
}

export const deschedulingKind: Kind<Descheduling> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Descheduling",
  plural: "deschedulings",
  schema,
  exhaustive: true,
  statusOwner: "the mover",
  columns: [
    { name: "From", path: ".spec.prevHost" },
    { name: "Target", path: ".status.berth.target" },
    { name: "Phase", path: ".status.berth.phase" },
    conditionColumn("Message", "Ready", "message"),
  ],
};
