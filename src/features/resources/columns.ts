import { isObject, own } from "../../core/json.ts";

const segment = /\.((?:\\.|[^.[\\])+)|\[\?\(@\.(\w+)=="([^"]*)"\)\]/g;

/** The part of JSONPath that columns use: fields, and a list's first item with a given value. */
export function cellAt(object: unknown, path: string): string {
  let value = object;
  for (const [, field, key = "", wanted] of path.matchAll(segment)) {
    if (field) value = isObject(value) ? own(value, field.replaceAll("\\", "")) : undefined;
    else if (Array.isArray(value)) value = value.find((it) => isObject(it) && it[key] === wanted);
    else return "";
  }
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
