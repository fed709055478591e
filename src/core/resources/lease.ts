import { z } from "zod";
import { timestamp } from "./fields.ts";
import { type Kind, resourceSchema } from "./kind.ts";

const schema = resourceSchema({
  spec: z
    .object({
      holderIdentity: z.string().optional(),
      leaseDurationSeconds: z.int().optional(),
      acquireTime: timestamp.optional(),
      renewTime: timestamp.optional(),
      leaseTransitions: z.int().optional(),
    })
    .optional(),
});
export type Lease = z.output<typeof schema>;

export const leaseKind: Kind<Lease> = {
  apiVersion: "coordination.k8s.io/v1",
  kind: "Lease",
  plural: "leases",
  namespaced: true,
  schema,
  columns: [
    { name: "Holder", path: ".spec.holderIdentity" },
    { name: "Renewed", path: ".spec.renewTime" },
  ],
};

/** A Lease's times need six decimals. */
export function microTime(time: number): string {
  return new Date(time).toISOString().replace("Z", "000Z");
}

const heartbeatPrefix = "agent.";

export const heartbeatOf = (host: string) => heartbeatPrefix + host;

export function hostOfHeartbeat(lease: string): string | undefined {
  return lease.startsWith(heartbeatPrefix) ? lease.slice(heartbeatPrefix.length) : undefined;
}
