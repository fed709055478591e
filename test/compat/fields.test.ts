import { expect, test } from "vitest";
import { z } from "zod";
import { fieldsOf, jsonSchemaOf } from "./fields.ts";

const item = z.object({ size: z.int().default(1), mode: z.enum(["a", "b"]).optional() });
const linesOf = (shape) => fieldsOf(jsonSchemaOf(z.object({ items: z.array(shape) })), "body");
const isBreaking = (shape) => linesOf(item).some((line) => !linesOf(shape).includes(line));

test.each([
  ["a new optional field", false, item.extend({ more: z.string().optional() })],
  ["a new value", false, item.extend({ mode: z.enum(["a", "b", "c"]).optional() })],
  ["a field that is gone", true, item.omit({ mode: true })],
  ["a value that is gone", true, item.extend({ mode: z.enum(["a"]).optional() })],
  ["a field that has become required", true, item.required({ mode: true })],
  ["another type", true, item.extend({ size: z.string().default("1") })],
  ["another default", true, item.extend({ size: z.int().default(2) })],
])("%s takes a line from the surface: %s", (_, breaks, shape) => {
  expect(isBreaking(shape)).toBe(breaks);
});
