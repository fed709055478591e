import { z } from "zod";
import { conditions } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

const text = z.string().optional();

const spec = z.object({
  ref: text.describe("The VM's id."),
  refType: text.describe("novaServerUUID"),
  prevHost: text.describe("The VM is moved only if it is on this host."),
  prevHostType: text.describe("novaComputeHostName"),
  targetHost: text.describe("Where it shall go. Without one, Berth chooses."),
  reason: text,
});

const status = z.object({ newHost: text, newHostType: text, conditions });

const schema = resourceSchema({ spec, status: status.optional() });
export type Descheduling = z.output<typeof schema>;

export const deschedulingKind: Kind<Descheduling> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "Descheduling",
  plural: "deschedulings",
  schema,
  exhaustive: true,
  columns: [
    { name: "From", path: ".spec.prevHost" },
    { name: "Target", path: ".spec.targetHost" },
    { name: "New host", path: ".status.newHost" },
    conditionColumn("Ready", "Ready"),
    { name: "Reason", path: ".spec.reason" },
  ],
};
