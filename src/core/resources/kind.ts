import { z } from "zod";
import { quote } from "../problems.ts";
import { stringMap } from "./fields.ts";

const objectName = z
  .string()
  .max(253)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/, {
    error: ({ input }) =>
      `must be lower-case letters, digits, "-" and ".", with a letter or digit at each end, not ${quote(input)}`,
  });

const sharedMetadata = {
  namespace: z.string().optional(),
  uid: z.string().optional(),
  resourceVersion: z.string().optional(),
  generation: z.int().optional(),
  creationTimestamp: z.string().optional(),
  deletionTimestamp: z.string().optional(),
  labels: stringMap.optional(),
  annotations: stringMap.optional(),
  finalizers: z.array(z.string()).optional(),
};

/** Names the program that writes an object's status, such as a host's agent. */
export const statusOwnerAnnotation = "berth/status-owner";

/** Any stored object, with the fields that Berth does not model kept. */
export const resource = z.looseObject({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.looseObject({ name: z.string(), ...sharedMetadata }),
});
export type Resource = z.output<typeof resource>;

/** The schema of one kind, from the fields that stand beside `metadata`. */
export function resourceSchema<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.object({
    apiVersion: z.string(),
    kind: z.string(),
    metadata: z.object({ name: objectName, ...sharedMetadata }),
    ...shape,
  });
}

const ownerReference = z.object({
  kind: z.string(),
  name: z.string(),
  uid: z.string(),
  controller: z.boolean().optional(),
});
type OwnerReference = z.output<typeof ownerReference>;

/** Like `resourceSchema`, for a kind whose owners matter. */
export function ownedResourceSchema<Shape extends z.ZodRawShape>(shape: Shape) {
  const ownerReferences = z.array(ownerReference).optional();
  return z.object({
    apiVersion: z.string(),
    kind: z.string(),
    metadata: z.object({ name: objectName, ...sharedMetadata, ownerReferences }),
    ...shape,
  });
}

export function controllerOf(
  metadata: Readonly<{ ownerReferences?: readonly OwnerReference[] | undefined }>,
): OwnerReference | undefined {
  return metadata.ownerReferences?.find((it) => it.controller);
}

/** Enough to address a kind's objects in a store. */
export type KindName = Readonly<{
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced?: boolean;
}>;

/** A column of `get`. The path is JSONPath as Kubernetes reads it. */
export type Column = Readonly<{ name: string; path: string }>;

export type Kind<T = unknown> = KindName &
  Readonly<{
    shortNames?: readonly string[];
    schema: z.ZodType<T>;
    columns: readonly Column[];
    /** The schema names every field in use, so any other deserves a warning. */
    exhaustive?: boolean;
    /** The fields of `spec` that never change. Kubernetes can select by them. */
    immutable?: readonly string[];
    /** Set if only this part of Berth writes the status, so that `apply` leaves it alone. */
    statusOwner?: string;
  }>;

export function conditionColumn(name: string, type: string, field = "status"): Column {
  return { name, path: `.status.conditions[?(@.type=="${type}")].${field}` };
}

/** Where a kind's objects live in the Kubernetes API, and in Berth's. */
export function collectionPath({ apiVersion, plural, namespaced }: KindName, namespace?: string) {
  const root = apiVersion.includes("/") ? "/apis" : "/api";
  const scope = namespaced && namespace ? `/namespaces/${namespace}` : "";
  return `${root}/${apiVersion}${scope}/${plural}`;
}

/** Berth's own route, which takes many objects at once. */
export const applyPath = "/v1/apply";
