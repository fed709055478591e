import { z } from "zod";
import { stepKit } from "../../engine/step.ts";
import type { Informed } from "../../knowledge/weighing.ts";
import { amountOf } from "../../ledger/amounts.ts";
import { workload } from "../../ledger/workload.ts";
import type { Pool } from "./pool.ts";

/** The one resource of a pool, in whole GiB. Both services' quotas call it so. */
export const gigabytes = "gigabytes";

/** Berth chooses only for the first two. For the rest, the caller has a pool in mind. */
export const intent = z.enum([
  "create",
  "replicate",
  "extend",
  "snapshot",
  "retype",
  "migrate",
  "manage",
  "other",
]);

/** A Cinder volume or a Manila share. */
export const volume = workload.extend({
  intent,
  /** The name of its volume type or share type. */
  flavor: z.string(),
  /** False if its type insists on thick provisioning. */
  mayBeThin: z.boolean(),
  isFromSnapshot: z.boolean(),
  /** The pool or backend of its source or group, outside of which the caller takes no pool. */
  backend: z.string().optional(),
});
export type Volume = Readonly<z.output<typeof volume>>;

export const sizeGiBOf = ({ resources }: Volume) => amountOf(resources, gigabytes);

/** Whether it gets room of its own. No other call says how much it will take, nor where. */
export function isNew({ intent }: Pick<Volume, "intent">): boolean {
  return intent === "create" || intent === "replicate";
}

/** A pool is `host@backend#pool`. */
export function isOnBackend(pool: string, backend: string): boolean {
  return pool === backend || pool.startsWith(`${backend}#`);
}

export type StorageTerms = Readonly<{
  workload: Volume;
  facts: Pool;
  knowledge: Informed["knowledge"];
}>;

export const { defineFilter, defineWeigher } = stepKit<StorageTerms>();
