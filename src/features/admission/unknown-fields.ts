import { z } from "zod";
import { isObject, own } from "../../core/json.ts";
import { nearest, type Path } from "../../core/problems.ts";

/** `meant` is set when the field looks like a misspelling of one that is absent. */
export type UnknownField = Readonly<{ path: Path; meant: string | undefined }>;

/** The fields of a value that its schema does not name. */
export function* unknownFields(
  schema: z.core.$ZodType,
  value: unknown,
  path: Path = [],
): Generator<UnknownField> {
  if (typeof value !== "object") return;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) {
    yield* unknownFields(schema.unwrap(), value, path);
  } else if (schema instanceof z.ZodArray && Array.isArray(value)) {
    for (const [at, item] of value.entries()) {
      yield* unknownFields(schema.element, item, [...path, at]);
    }
  } else if (schema instanceof z.ZodRecord && isObject(value)) {
    for (const [key, item] of Object.entries(value)) {
      yield* unknownFields(schema.valueType, item, [...path, key]);
    }
  } else if (schema instanceof z.ZodObject && isObject(value)) {
    const shape: z.ZodRawShape = schema.shape;
    for (const [key, item] of Object.entries(value)) {
      const field = own(shape, key);
      if (field) {
        yield* unknownFields(field, item, [...path, key]);
        continue;
      }
      const absent = Object.keys(shape).filter((name) => !Object.hasOwn(value, name));
      yield { path: [...path, key], meant: nearest(key, absent, key.length > 5 ? 2 : 1) };
    }
  }
}
