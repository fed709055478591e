import type { Offer } from "../engine/request.ts";
import { isObject, type JsonObject, own } from "../json.ts";
import { limits } from "../limits.ts";
import { InvalidInput, quote } from "../problems.ts";

/** Stands in a body for both `hosts` and `weights`, when they were read along with it. */
export class ScannedOffer implements Offer {
  readonly names: Offer["names"];
  readonly weights: Offer["weights"];
  readonly indexesIn: Offer["indexesIn"];
  /** `hosts` as it was sent. */
  readonly entries: () => unknown;

  constructor({ names, weights, indexesIn }: Offer, entries: () => unknown) {
    this.names = names;
    this.weights = weights;
    this.indexesIn = indexesIn;
    this.entries = entries;
  }

  /** For a body that is passed on. */
  toJSON(key: string): unknown {
    if (key === "hosts") return this.entries();
    return Object.fromEntries(this.names.map((name, at) => [name, this.weights[at]]));
  }
}

/**
 * Reads the `hosts` and `weights` that Nova, Cinder and Manila send. By hand, since a schema
 * would cost as much as all the rest of a large request.
 */
export function readOffer(hosts: unknown, weights: unknown): Offer {
  if (hosts instanceof ScannedOffer && weights === hosts) return hosts;
  const entries = hosts ?? [];
  const weightsByName = weights ?? {};
  if (!Array.isArray(entries))
    throw InvalidInput.at(["hosts"], `must be a list, not ${quote(hosts)}`);
  if (!isObject(weightsByName)) {
    throw InvalidInput.at(["weights"], `must be an object, not ${quote(weights)}`);
  }
  if (entries.length > limits.hosts) {
    throw InvalidInput.at(["hosts"], `is too long: the limit is ${limits.hosts}`);
  }
  const weighed = Object.keys(weightsByName);
  // Callers build both from one list, and then the keys prove that no name repeats.
  const isAligned =
    weighed.length === entries.length && weighed.every((name, at) => name === nameAt(entries, at));
  const names = isAligned ? weighed : distinctNames(entries);
  const offer = { names, weights: names.map((name) => weightOf(weightsByName, name)) };
  if (weighed.length > names.length) {
    const offered = new Set(names);
    const stranger = weighed.find((name) => !offered.has(name)) ?? "";
    throw InvalidInput.at(["weights", stranger], "weight assigned to unknown host");
  }
  return offer;
}

function nameAt(entries: readonly unknown[], at: number): string {
  const entry = entries[at];
  if (isObject(entry) && typeof entry.host === "string") return entry.host;
  throw InvalidInput.at(["hosts", at], 'must be an object with the name as a string in "host"');
}

function distinctNames(entries: readonly unknown[]): string[] {
  const names = new Set<string>();
  for (let at = 0; at < entries.length; at++) names.add(nameAt(entries, at));
  return [...names];
}

function weightOf(weights: JsonObject, name: string): number {
  const weight = weights[name];
  if (typeof weight === "number" && Number.isFinite(weight)) return weight;
  const isMissing = own(weights, name) === undefined;
  throw InvalidInput.at(
    ["weights", name],
    isMissing ? "missing weight for host" : `must be a finite number, not ${quote(weight)}`,
  );
}
