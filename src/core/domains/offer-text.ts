import type { Offer } from "../engine/request.ts";
import { isObject, type JsonObject } from "../json.ts";
import { limits } from "../limits.ts";

// `hosts` and `weights` are nearly all of a scheduler call, and building their objects costs
// more than deciding. So their usual form is read straight from the text. Anything else, faults
// included, is left to the general parser.

const gap = "[ \\t\\r\\n]*";
const plain = '[^"\\\\\\0-\\x1f]*';
const number = "-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][+-]?\\d+)?";
const pattern = (flags: string, source: string) => new RegExp(source.replaceAll("~", gap), flags);

const hostsKey = pattern("", '"hosts"~:~\\[(?=~\\{)');
const weightsKey = pattern("", '"weights"~:~\\{');
const hostEntry = pattern(
  "y",
  `~\\{~"host"~:~"(${plain})"~(?:,~"hypervisor_hostname"~:~"${plain}"~)?\\}~[,\\]]`,
);
const weightEntry = pattern("y", `~"(${plain})"~:~(${number})~[,}]`);

/** Stands in a body for both `hosts` and `weights`. */
export class ScannedOffer implements Offer {
  readonly names: readonly string[];
  readonly weights: readonly number[];
  readonly #hostsText: string;

  constructor(names: readonly string[], weights: readonly number[], hostsText: string) {
    this.names = names;
    this.weights = weights;
    this.#hostsText = hostsText;
  }

  /** `hosts` as it was sent. */
  get entries(): unknown {
    return JSON.parse(this.#hostsText);
  }
}

type Span = Readonly<{ start: number; end: number }>;

/** `mark` is text that no caller can foresee, and needs no escaping. */
export function scanOffer(
  json: string,
  mark: string,
  parseRest: (json: string) => unknown,
): JsonObject | undefined {
  const hosts = scanHosts(json);
  const weights = hosts && scanWeights(json, hosts.names, hosts.places);
  if (!hosts || !weights) return undefined;

  const [first, second] = hosts.start < weights.start ? [hosts, weights] : [weights, hosts];
  const standIn = (span: Span) => (span === hosts ? `"h${mark}"` : `"w${mark}"`);
  const before = json.slice(0, first.start) + standIn(first);
  const after = standIn(second) + json.slice(second.end);
  let body: unknown;
  try {
    body = parseRest(before + json.slice(first.end, second.start) + after);
  } catch {
    return undefined;
  }
  // Only now is it known that the two were the body's own keys, and not those of some part.
  if (!isObject(body) || body.hosts !== `h${mark}` || body.weights !== `w${mark}`) return undefined;
  const offer = new ScannedOffer(hosts.names, weights.values, json.slice(hosts.start, hosts.end));
  return { ...body, hosts: offer, weights: offer };
}

/** Just past the bracket that opens the key's value. */
function opening(json: string, key: RegExp): number {
  const match = key.exec(json);
  return match ? match.index + match[0].length : 0;
}

function scanHosts(json: string) {
  const start = opening(json, hostsKey) - 1;
  if (start < 0) return undefined;
  const names: string[] = [];
  const places = new Map<string, number>();
  hostEntry.lastIndex = start + 1;
  do {
    const name = hostEntry.exec(json)?.[1];
    if (name === undefined || names.length === limits.hosts) return undefined;
    places.set(name, names.push(name) - 1);
  } while (json[hostEntry.lastIndex - 1] === ",");
  return places.size < names.length
    ? undefined
    : { start, end: hostEntry.lastIndex, names, places };
}

function scanWeights(json: string, names: readonly string[], places: ReadonlyMap<string, number>) {
  const start = opening(json, weightsKey) - 1;
  if (start < 0) return undefined;
  const values = new Array<number>(names.length).fill(Number.NaN);
  let count = 0;
  weightEntry.lastIndex = start + 1;
  do {
    const entry = weightEntry.exec(json);
    const name = entry?.[1] ?? "";
    const place = name === names[count] ? count : places.get(name);
    if (!entry || place === undefined) return undefined;
    values[place] = Number(entry[2]);
    count++;
  } while (json[weightEntry.lastIndex - 1] === ",");
  return values.every(Number.isFinite) ? { start, end: weightEntry.lastIndex, values } : undefined;
}
