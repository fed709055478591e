import { z } from "zod";
import { type Kind, type Resource, resourceSchema } from "./kind.ts";

// These messages stand in for the usual ones, which would quote the value.
const values = (value: z.ZodType<string>) =>
  z.record(z.string(), value, { error: "must be an object" }).optional();

const schema = resourceSchema({
  type: z.string().optional(),
  data: values(z.base64({ error: "must be base64; plain text goes in stringData" })),
  stringData: values(z.string({ error: "must be a string; put it in quotes" })),
});
export type Secret = z.output<typeof schema>;

export const secretKind: Kind<Secret> = {
  apiVersion: "v1",
  kind: "Secret",
  plural: "secrets",
  namespaced: true,
  schema,
  columns: [{ name: "Type", path: ".type" }],
};

/** What the API may show of an object. Annotations go too, as kubectl copies the data there. */
export function redacted(object: Resource): Resource {
  if (object.kind !== secretKind.kind) return object;
  const { annotations: _, ...metadata } = object.metadata;
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, type: object.type };
}
