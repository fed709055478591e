import { z } from "zod";

/**
 * A JSON Schema as lines that each state one fact. So a new field, type or value adds a line, and
 * whatever could break a caller takes one away.
 */
export function fieldsOf(schema, at: string): string[] {
  if (typeof schema !== "object" || schema === null) return [];
  const { type, properties = {}, required = [], items, additionalProperties } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  const choices = [schema.anyOf, schema.oneOf, schema.allOf].flatMap((it) => it ?? []);
  return [
    ...[type ?? []].flat().map((name) => `${at}: ${name}`),
    ...values.map((value) => `${at} = ${JSON.stringify(value)}`),
    ...("default" in schema ? [`${at} defaults to ${JSON.stringify(schema.default)}`] : []),
    ...choices.flatMap((choice) => fieldsOf(choice, at)),
    ...fieldsOf(items, `${at}[]`),
    ...fieldsOf(additionalProperties, `${at}.*`),
    ...Object.entries(properties).flatMap(([key, field]) => {
      const path = `${at}.${key}${required.includes(key) ? "" : "?"}`;
      const lines = fieldsOf(field, path);
      return lines.length > 0 ? lines : [`${path}: any`];
    }),
  ];
}

export const jsonSchemaOf = (schema) =>
  z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });

/** The fields of a JSON Schema, and the values of its enums, that none of the samples has. */
export function unsampled(schema, samples: unknown[], at: string): string[] {
  if (samples.length === 0) return [at];
  const values = (schema.enum ?? []).filter((value) => !samples.includes(value));
  return [
    ...values.map((value) => `${at} = ${JSON.stringify(value)}`),
    ...(schema.items ? unsampled(schema.items, samples.flat(), `${at}[]`) : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, field]) => {
      const given = samples.map((it) => it[key]).filter((it) => it !== undefined);
      return unsampled(field, given, `${at}.${key}`);
    }),
  ];
}
