import { z } from "zod";
import { isObject } from "../json.ts";
import { type Checked, check, type Path, type Problem, problemAt } from "../problems.ts";

const valueFields = {
  stringValue: z.string().optional(),
  boolValue: z.boolean().optional(),
  intValue: z.int().optional(),
  floatValue: z.number().optional(),
  stringListValue: z.array(z.string()).optional(),
  floatMapValue: z.record(z.string(), z.number()).optional(),
};

const listEntry = z.strictObject({ key: z.string(), ...valueFields });

type Entry = Readonly<{ key: string; value: unknown; at: Path }>;

/**
 * Reads a step's params in either of Cortex's encodings: a plain object, or a list of
 * `{key, <type>Value}`. Keys match in any letter case.
 */
export function readParams<T>(schema: z.ZodType<T>, input: unknown, at: Path): Checked<T> {
  const problems: Problem[] = [];
  const declared = schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  const params = new Map<string, unknown>();
  for (const { key, value, at: entryPath } of entriesOf(input, at, problems)) {
    const name = declared.find((it) => it.toLowerCase() === key.toLowerCase()) ?? key;
    if (params.has(name)) problems.push(problemAt(entryPath, `repeats the key "${name}"`));
    else params.set(name, value);
  }
  const checked = check(schema, Object.fromEntries(params), at);
  if (problems.length === 0) return checked;
  return { ok: false, problems: [...problems, ...(checked.ok ? [] : checked.problems)] };
}

function entriesOf(input: unknown, at: Path, problems: Problem[]): Entry[] {
  if (input === undefined) return [];
  if (isObject(input)) {
    return Object.entries(input).map(([key, value]) => ({ key, value, at: [...at, key] }));
  }
  if (!Array.isArray(input)) {
    problems.push(problemAt(at, "must be an object, or a list of {key, <type>Value} entries"));
    return [];
  }
  return input.flatMap((item: unknown, index) => {
    const entryPath = [...at, index];
    const entry = check(listEntry, item, entryPath);
    if (!entry.ok) {
      problems.push(...entry.problems);
      return [];
    }
    const { key, ...fields } = entry.value;
    const values = Object.values(fields);
    if (values.length === 1) return [{ key, value: values[0], at: entryPath }];
    const choice = Object.keys(valueFields).join(", ");
    problems.push(problemAt(entryPath, `needs exactly one of ${choice}`));
    return [];
  });
}
