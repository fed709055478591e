import { randomUUID } from "node:crypto";
import { ScannedOffer } from "../../core/domains/offer.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { JsonCursor } from "./json-cursor.ts";
import { maxNames, PhraseBook } from "./phrase-book.ts";

type Span = Readonly<{ start: number; end: number }>;

const [hostsKey, weightsKey, hostKey, nodeKey] = [
  Buffer.from('"hosts"'),
  Buffer.from('"weights"'),
  Buffer.from('"host"'),
  Buffer.from('"hypervisor_hostname"'),
];

function readHost(cursor: JsonCursor): boolean {
  if (!cursor.mark("{") || !cursor.key(hostKey) || !cursor.name()) return false;
  if (cursor.mark(",") && !(cursor.key(nodeKey) && cursor.string())) return false;
  return cursor.mark("}");
}

const readWeightKey = (cursor: JsonCursor) => cursor.name() && cursor.mark(":");

/**
 * `hosts` and `weights` are nearly all of a scheduler call, and making objects and strings of them
 * costs as much as deciding. This reads their usual form from the bytes. It gives up on anything
 * else, faults included, and leaves that to the general parser.
 */
export class OfferScanner {
  #book = new PhraseBook();
  /** By a name's number: its place in the offer being read, or else left over from another. */
  readonly #places = new Int32Array(maxNames);
  readonly #figures = Buffer.alloc(32 * limits.hosts);
  /** No caller can foresee it. */
  readonly #secret = randomUUID();

  scan(bytes: Buffer, parseRest: (json: string) => unknown): JsonObject | undefined {
    if (this.#book.isFull) this.#book = new PhraseBook();
    this.#book.readAhead(bytes.length);
    const hosts = this.#hosts(bytes);
    const weights = hosts && this.#weights(bytes, hosts.numbers, hosts.end);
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
    const book = this.#book;
    const offer = new ScannedOffer(
      {
        names: hosts.numbers.map((number) => book.names[number] ?? ""),
        weights: weights.values,
        indexesIn: (fleet) => book.indexesIn(fleet, hosts.numbers),
      },
      () => JSON.parse(text(hosts.start, hosts.end)),
    );
    return { ...body, hosts: offer, weights: offer };
  }

  #hosts(bytes: Buffer) {
    const cursor = valueUnder(bytes, hostsKey, "[{");
    if (!cursor) return undefined;
    const start = cursor.at;
    const numbers: number[] = [];
    cursor.mark("[");
    do {
      const number = cursor.phrase(this.#book, "{", readHost);
      if (number < 0 || numbers.length === limits.hosts) return undefined;
      const place = this.#places[number] ?? 0;
      if (place < numbers.length && numbers[place] === number) return undefined;
      this.#places[number] = numbers.push(number) - 1;
    } while (cursor.mark(","));
    return cursor.mark("]") ? { start, end: cursor.at, numbers } : undefined;
  }

  #weights(bytes: Buffer, numbers: readonly number[], hostsEnd: number) {
    // They usually follow the hosts, which then need not be searched.
    const cursor =
      valueUnder(bytes, weightsKey, "{", hostsEnd) ?? valueUnder(bytes, weightsKey, "{");
    if (!cursor) return undefined;
    const start = cursor.at;
    const places: number[] = [];
    // The figures are gathered into a JSON list, so that the real parser judges and rounds them.
    const figures = this.#figures;
    let length = 0;
    cursor.mark("{");
    do {
      const number = cursor.phrase(this.#book, '"', readWeightKey);
      const place = this.#places[number] ?? 0;
      if (numbers[place] !== number) return undefined;
      length = cursor.copyFigure(figures, length);
      figures[length++] = 0x2c;
      if (places.push(place) > numbers.length || length > figures.length) return undefined;
    } while (cursor.mark(","));

    const listed = attempt(() => JSON.parse(`[${figures.toString("latin1", 0, length - 1)}]`));
    if (!cursor.mark("}") || !Array.isArray(listed)) return undefined;
    if (listed.length !== numbers.length) return undefined;
    const values: number[] = new Array(numbers.length).fill(Number.NaN);
    for (let at = 0; at < places.length; at++) values[places[at] ?? 0] = listed[at];
    return values.every(Number.isFinite) ? { start, end: cursor.at, values } : undefined;
  }
}

/** A cursor before the first value under this key that begins with these marks. */
function valueUnder(bytes: Buffer, key: Buffer, opening: string, from = 0): JsonCursor | undefined {
  for (let at = bytes.indexOf(key, from); at >= 0; at = bytes.indexOf(key, at + 1)) {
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
