export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a key that users choose, without finding `constructor` and its kin. */
export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** Like the Kubernetes API server, takes a null field for an absent one. */
export function withoutNulls(value: unknown): unknown {
  if (!hasNulls(value)) return value;
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(present.map(([key, field]) => [key, withoutNulls(field)]));
}

function hasNulls(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasNulls);
  if (isObject(value)) for (const key in value) if (hasNulls(value[key])) return true;
  return value === null;
}

/** Equality of JSON values, whatever the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  }
  if (!isObject(a) || !isObject(b)) return false;
  const matches = (key: string) => sameJson(own(a, key), own(b, key));
  return (
    Object.keys(a).every(matches) &&
    Object.keys(b).every((key) => Object.hasOwn(a, key) || b[key] === undefined)
  );
}

/** Applies a JSON merge patch (RFC 7386). */
export function mergePatch(target: unknown, patch: JsonObject): JsonObject {
  const merged = new Map(isObject(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, isObject(value) ? mergePatch(merged.get(key), value) : value);
  }
  return Object.fromEntries(merged);
}

/** A merge patch that sets all of `next` and removes what only `previous` had. */
export function replacementPatch(previous: unknown, next: JsonObject): JsonObject {
  if (!isObject(previous)) return next;
  const patch = new Map<string, unknown>(Object.keys(previous).map((key) => [key, null]));
  for (const [key, value] of Object.entries(next)) {
    if (value === undefined) continue;
    patch.set(key, isObject(value) ? replacementPatch(own(previous, key), value) : value);
  }
  return Object.fromEntries(patch);
}

/** Safe on any input, since it gives up at the limit. */
export function nestsDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (depth === 0) return true;
  if (Array.isArray(value)) return value.some((item) => nestsDeeperThan(depth - 1, item));
  if (isObject(value))
    for (const key in value) if (nestsDeeperThan(depth - 1, value[key])) return true;
  return false;
}

export function parseOrUndefined(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
