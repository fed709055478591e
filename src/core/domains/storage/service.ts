import { z } from "zod";
import { isObject } from "../../json.ts";
import { wireId, wireObject } from "../wire.ts";
import type { Pool, Room } from "./pool.ts";
import type { Volume } from "./volume.ts";

export type Provisioning = Pick<Volume, "mayBeThin" | "isFromSnapshot">;

/** What a call's `spec` asks for. Any of it may be missing. */
export type Order = Provisioning &
  Pick<Volume, "id" | "intent" | "flavor" | "project" | "backend"> &
  Readonly<{ sizeGiB: number | undefined }>;

/** All that Cinder and Manila differ in. */
export type StorageService = Readonly<{
  name: "cinder" | "manila";
  spec: z.ZodType<Order>;
  /** What the service's own capacity filter would find, before any claim. */
  roomIn(pool: Pool, wish: Provisioning): Room;
}>;

/** Cortex takes any JSON as a `spec`, so a part that is no object counts as empty. */
export function specPart<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((input) => (isObject(input) ? input : {}), wireObject(shape));
}

export const sizeGiB = z
  .int()
  .min(0)
  .max(2 ** 31)
  .optional();

export const storageType = specPart({
  name: wireId,
  extra_specs: z.record(z.string(), z.unknown()).default({}),
});
