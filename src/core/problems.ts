import { distance } from "fastest-levenshtein";
import { z } from "zod";

export type Path = readonly PropertyKey[];

/** One thing wrong with an input, and where: `spec.filters[0].name`. */
export type Problem = Readonly<{ path: string; message: string }>;

export function problemAt(path: Path, message: string): Problem {
  return { path: z.core.toDotPath([...path]), message };
}

/** The inverse of `problemAt`, for a problem that has been over the wire. */
export function pathOf({ path }: Problem): Path {
  return [...path.matchAll(/\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|([^.[]+)/g)].map(
    ([, index, quoted, plain = ""]) =>
      index ? Number(index) : quoted ? String(JSON.parse(quoted)) : plain,
  );
}

export function describeProblem({ path, message }: Problem): string {
  return path ? `${path}: ${message}` : message;
}

/** Input that its sender has to correct. */
export class InvalidInput extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: readonly Problem[]) {
    const shown = problems.slice(0, 50);
    const rest = problems.length - shown.length;
    super([...shown.map(describeProblem), ...(rest ? [`and ${rest} more`] : [])].join("; "));
    this.problems = shown;
  }

  static at(path: Path, message: string): InvalidInput {
    return new InvalidInput([problemAt(path, message)]);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A user's value, fit to stand in a message. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 100 ? `${text.slice(0, 100)}…` : text;
}

/** The known name that is fewest edits away, if any is within `maxEdits`. */
export function nearest(
  name: string,
  known: Iterable<string>,
  maxEdits = Math.max(2, name.length / 2),
): string | undefined {
  let best: { name: string; edits: number } | undefined;
  for (const candidate of known) {
    if (Math.abs(candidate.length - name.length) > maxEdits) continue;
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits <= maxEdits && (!best || edits < best.edits)) best = { name: candidate, edits };
  }
  return best?.name;
}

/** `unknown filter "x"; did you mean "y"?`, or the whole choice when nothing is close. */
export function unknownName(what: string, name: string, known: Iterable<string>): string {
  const names = [...known];
  const guess = nearest(name, names) ?? names.find((candidate) => candidate.includes(name));
  const advice = guess ? `did you mean "${guess}"?` : `known: ${names.join(", ") || "none"}`;
  return `unknown ${what} ${quote(name)}; ${advice}`;
}

const typeNames = new Map(
  Object.entries({
    array: "a list",
    boolean: "true or false",
    int: "a whole number",
    number: "a number",
    object: "an object",
    record: "an object",
    string: "a string",
  }),
);

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  const got = quote(issue.input);
  switch (issue.code) {
    case "invalid_type": {
      const needsQuotes = issue.expected === "string" && typeof issue.input !== "object";
      const expected = typeNames.get(issue.expected) ?? issue.expected;
      return `must be ${expected}, not ${got}${needsQuotes ? "; put it in quotes" : ""}`;
    }
    case "invalid_value":
      return typeof issue.input === "string"
        ? unknownName("value", issue.input, issue.values.map(String))
        : `must be one of ${issue.values.map(quote).join(", ")}, in quotes, not ${got}`;
    case "too_small":
      if (issue.origin === "string" || issue.origin === "array") return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}, not ${got}`;
    case "too_big":
      return typeof issue.input === "number"
        ? `must be at most ${issue.maximum}, not ${got}`
        : `is too long: the limit is ${issue.maximum}`;
    case "unrecognized_keys": {
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      return issue.keys.map((key) => unknownName("key", key, known)).join("; ");
    }
    case "invalid_key":
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

export type Checked<T> =
  Readonly<{ ok: true; value: T }> | Readonly<{ ok: false; problems: readonly Problem[] }>;

const compiled = new WeakMap<z.ZodType, z.ZodType>();

/** Compiling takes some milliseconds, and then parsing is several times faster. */
export function quickened<T>(schema: z.ZodType<T>): z.ZodType<T> {
  if (!compiled.has(schema)) compiled.set(schema, z.compile(schema));
  return compiled.get(schema) as z.ZodType<T>;
}

export function check<T>(schema: z.ZodType<T>, input: unknown, at: Path = []): Checked<T> {
  const result = quickened(schema).safeParse(input, { error: plainMessage });
  if (result.success) return { ok: true, value: result.data };
  const { issues } = result.error;
  return { ok: false, problems: issues.map((it) => problemAt([...at, ...it.path], it.message)) };
}

/** Like `check`, but throws {@link InvalidInput}. */
export function parse<T>(schema: z.ZodType<T>, input: unknown, at: Path = []): T {
  const checked = check(schema, input, at);
  if (!checked.ok) throw new InvalidInput(checked.problems);
  return checked.value;
}
