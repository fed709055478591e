import { randomUUID } from "node:crypto";
import { ScannedOffer } from "../../core/domains/offer.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { JsonCursor } from "./json-cursor.ts";
import { NameTable } from "./name-table.ts";

type Span = Readonly<{ start: number; end: number }>;

const [hostsKey, weightsKey, hostKey, nodeKey] = [
  Buffer.from('"hosts"'),
  Buffer.from('"weights"'),
  Buffer.from('"host"'),
  Buffer.from('"hypervisor_hostname"'),
];

/**
 * `hosts` and `weights` are nearly all of a scheduler call, and making objects and strings of them
 * costs as much as deciding. This reads their usual form from the bytes. It gives up on anything
 * else, faults included, and leaves that to the general parser.
 */
export class OfferScanner {
  #table = new NameTable();
  /** By a name's number: its place in the offer being read, or else left over from another. */
  readonly #places = new Int32Array(2 * limits.hosts);
  readonly #figures = Buffer.alloc(32 * limits.hosts);
  /** No caller can foresee it. */
  readonly #secret = randomUUID();

  scan(bytes: Buffer, parseRest: (json: string) => unknown): JsonObject | undefined {
    if (this.#table.isFull) this.#table = new NameTable();
    const hosts = this.#hosts(bytes);
    const weights = hosts && this.#weights(bytes, hosts.numbers);
    if (!hosts || !weights) return undefined;

    const [first, second] = hosts.start < weights.start ? [hosts, weights] : [weights, hosts];
    const standIn = (span: Span) => `${span === hosts ? "hosts" : "weights"} ${this.#secret}`;
    const text = (start: number, end?: number) => bytes.toString("utf8", start, end);
    const middle = `"${standIn(first)}"${text(first.end, second.start)}"${standIn(second)}"`;
    const body = attempt(() => parseRest(text(0, first.start) + middle + text(second.end)));
    // Only now is it known that the two were the body's own keys, and not those of some part.
    if (!isObject(body) || body.hosts !== standIn(hosts) || body.weights !== standIn(weights)) {
      return undefined;
    }
    const names = hosts.numbers.map((number) => this.#table.names[number] ?? "");
    const entries = () => JSON.parse(text(hosts.start, hosts.end));
    const offer = new ScannedOffer(names, weights.values, entries);
    return { ...body, hosts: offer, weights: offer };
  }

  #hosts(bytes: Buffer) {
    const cursor = valueUnder(bytes, hostsKey, "[{");
    if (!cursor) return undefined;
    const start = cursor.at;
    const numbers: number[] = [];
    cursor.mark("[");
    do {
      if (!cursor.mark("{") || !cursor.key(hostKey) || !cursor.string()) return undefined;
      const number = this.#table.numberOf(bytes, cursor.start, cursor.end);
      if (number === undefined || numbers[this.#places[number] ?? 0] === number) return undefined;
      this.#places[number] = numbers.push(number) - 1;
      if (cursor.mark(",") && !(cursor.key(nodeKey) && cursor.string())) return undefined;
      if (!cursor.mark("}") || numbers.length > limits.hosts) return undefined;
    } while (cursor.mark(","));
    return cursor.mark("]") ? { start, end: cursor.at, numbers } : undefined;
  }

  #weights(bytes: Buffer, numbers: readonly number[]) {
    const cursor = valueUnder(bytes, weightsKey, "{");
    if (!cursor) return undefined;
    const start = cursor.at;
    const places: number[] = [];
    // The figures are gathered into a JSON list, so that the real parser judges and rounds them.
    const figures = this.#figures;
    let length = 0;
    cursor.mark("{");
    do {
      if (!cursor.string()) return undefined;
      const number = this.#table.numberOf(bytes, cursor.start, cursor.end) ?? -1;
      const place = this.#places[number] ?? 0;
      if (numbers[place] !== number || !cursor.mark(":") || !cursor.number()) return undefined;
      for (let at = cursor.start; at < cursor.end; at++) figures[length++] = bytes[at] ?? 0;
      figures[length++] = 0x2c;
      if (places.push(place) > numbers.length || length > figures.length) return undefined;
    } while (cursor.mark(","));

    const listed = attempt(() => JSON.parse(`[${figures.toString("latin1", 0, length - 1)}]`));
    if (!cursor.mark("}") || !Array.isArray(listed)) return undefined;
    const values: number[] = new Array(numbers.length).fill(Number.NaN);
    for (let at = 0; at < places.length; at++) values[places[at] ?? 0] = listed[at];
    return values.every(Number.isFinite) ? { start, end: cursor.at, values } : undefined;
  }
}

/** A cursor before the first value under this key that begins with these marks. */
function valueUnder(bytes: Buffer, key: Buffer, opening: string): JsonCursor | undefined {
  for (let at = bytes.indexOf(key); at >= 0; at = bytes.indexOf(key, at + 1)) {
    const cursor = new JsonCursor(bytes, at);
    if (!cursor.key(key)) continue;
    const value = new JsonCursor(bytes, cursor.at);
    if ([...opening].every((mark) => cursor.mark(mark))) return value;
  }
  return undefined;
}

function attempt(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
