import { z } from "zod";
import { isObject, own } from "../../core/json.ts";
import { nearest, type Path } from "../../core/problems.ts";

/** `meant` is set when the field looks like a misspelling of one that is absent. */
type UnknownField = Readonly<{ path: Path; meant: string | undefined }>;

/** The fields of a value that its schema does not name. */
export function unknownFields(schema: z.core.$ZodType, value: unknown): UnknownField[] {
  const found: UnknownField[] = [];
  const path: PropertyKey[] = [];

  function descend(schema: z.core.$ZodType, value: unknown, key: PropertyKey): void {
    if (typeof value !== "object") return;
    path.push(key);
    visit(schema, value);
    path.pop();
  }

  function visit(schema: z.core.$ZodType, value: unknown): void {
    if (schema instanceof z.ZodOptional) visit(schema.unwrap(), value);
    else if (Array.isArray(value)) {
      if (!(schema instanceof z.ZodArray)) return;
      for (const [at, item] of value.entries()) descend(schema.element, item, at);
    } else if (schema instanceof z.ZodObject && isObject(value)) {
      const shape: z.ZodRawShape = schema.shape;
      // Such an object names no fields, since they are for another reader to judge.
      const isOpen = Object.keys(shape).length === 0 && schema.def.catchall !== undefined;
      for (const key in value) {
        const field = own(shape, key);
        if (field) descend(field, value[key], key);
        else if (!isOpen) found.push({ path: [...path, key], meant: meantBy(key, shape, value) });
      }
    } else if (schema instanceof z.ZodRecord && isObject(value)) {
      for (const key in value) descend(schema.valueType, value[key], key);
    }
  }

  visit(schema, value);
  return found;
}

function meantBy(key: string, shape: z.ZodRawShape, value: object): string | undefined {
  const absent = Object.keys(shape).filter((name) => !Object.hasOwn(value, name));
  return nearest(key, absent, key.length > 5 ? 2 : 1);
}
