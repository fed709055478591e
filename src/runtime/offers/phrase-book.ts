import type { Fleet } from "../../core/ledger/fleet.ts";
import { limits } from "../../core/limits.ts";

const maxBytes = 32 * 2 ** 20;
const maxPhraseBytes = 1024;
const headBytes = 8;
const cacheLineBytes = 64;
const unasked = -2;
export const maxNames = 2 * limits.hosts;

/**
 * Remembers runs of bytes that each name one host, and numbers the names. Callers send the same
 * runs again and again, and one that is known needs no parsing. Bytes are read four at a time.
 */
export class PhraseBook {
  readonly names: string[] = [];
  readonly #numbers = new Map<string, number>();
  /** End to end, each phrase after its length and its name's number. */
  readonly #text = new DataView(new ArrayBuffer(maxBytes));
  #textEnd = headBytes;
  /** Pairs of a hash and where its phrase starts. A pair whose place is taken has the next free one. */
  #table = new Int32Array(2 * 256);
  #phraseCount = 0;
  /** By a name's number, its host's index in this edition of the fleet, once that was asked. */
  #located = { edition: Symbol(), indexes: new Int32Array(0) };

  /** A full one is to be replaced, as it may hold the names of hosts that are long gone. */
  get isFull(): boolean {
    return this.names.length >= maxNames || this.#textEnd > maxBytes - maxPhraseBytes;
  }

  /**
   * Reads the whole book in order, unless it is larger than the call that is about to read it at
   * random. Otherwise each phrase would wait for memory. The sum only keeps the reads from being dropped.
   */
  readAhead(callBytes: number): number {
    if (this.#textEnd > 2 * callBytes) return 0;
    let sum = 0;
    for (let at = 0; at < this.#textEnd; at += cacheLineBytes) sum += this.#text.getUint8(at);
    for (let at = 0; at < this.#table.length; at += cacheLineBytes / 4) sum ^= this.#table[at] ?? 0;
    return sum;
  }

  /** The number of the name in this phrase, or -1 if the phrase is new. */
  find(bytes: DataView, start: number, end: number): number {
    if (end - start < 4 || end > bytes.byteLength) return -1;
    const stored = this.#table[placeOf(this.#table, hashOf(bytes, start, end)) + 1] ?? 0;
    const text = this.#text;
    if (stored === 0 || text.getInt32(stored - headBytes, true) !== end - start) return -1;
    const shift = stored - start;
    let difference = bytes.getInt32(end - 4, true) ^ text.getInt32(end - 4 + shift, true);
    for (let at = start; at < end - 4; at += 4) {
      difference |= bytes.getInt32(at, true) ^ text.getInt32(at + shift, true);
    }
    return difference === 0 ? text.getInt32(stored - headBytes / 2, true) : -1;
  }

  indexesIn(fleet: Pick<Fleet, "indexOf" | "edition">, numbers: readonly number[]): number[] {
    const { edition } = fleet;
    if (edition !== this.#located.edition || this.#located.indexes.length < this.names.length) {
      this.#located = { edition, indexes: new Int32Array(this.names.length).fill(unasked) };
    }
    const { indexes } = this.#located;
    return numbers.map((number) => {
      if (indexes[number] === unasked)
        indexes[number] = fleet.indexOf(this.names[number] ?? "") ?? -1;
      return indexes[number] ?? -1;
    });
  }

  /** Gives the name's number, or -1 if there is no room. Of two phrases with one hash, one stays new. */
  learn(bytes: DataView, start: number, end: number, name: string): number {
    if (this.isFull || end - start < 4 || end - start > maxPhraseBytes) return -1;
    const number = this.#numbers.get(name) ?? this.names.push(name) - 1;
    this.#numbers.set(name, number);
    const hash = hashOf(bytes, start, end);
    const place = placeOf(this.#table, hash);
    if (this.#table[place + 1] !== 0) return number;
    const stored = this.#textEnd;
    this.#text.setInt32(stored - headBytes, end - start, true);
    this.#text.setInt32(stored - headBytes / 2, number, true);
    for (let at = start; at < end; at++)
      this.#text.setUint8(stored + at - start, bytes.getUint8(at));
    this.#textEnd += end - start + headBytes;
    this.#table.set([hash, stored], place);
    if (++this.#phraseCount * 4 > this.#table.length) this.#table = doubled(this.#table);
    return number;
  }
}

/** Where the table has this hash, or would put it. At least half of its pairs are free. */
function placeOf(table: Int32Array, hash: number): number {
  const mask = table.length - 2;
  let place = (hash ^ (hash >>> 16)) & mask;
  while (table[place + 1] !== 0 && table[place] !== hash) place = (place + 2) & mask;
  return place;
}

function doubled(table: Int32Array) {
  const larger = new Int32Array(2 * table.length);
  for (let place = 0; place < table.length; place += 2) {
    if (table[place + 1] !== 0)
      larger.set(table.subarray(place, place + 2), placeOf(larger, table[place] ?? 0));
  }
  return larger;
}

function hashOf(bytes: DataView, start: number, end: number): number {
  let hash = bytes.getInt32(end - 4, true);
  for (let at = start; at < end - 4; at += 4) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) ^ bytes.getInt32(at, true);
  }
  return Math.imul(hash ^ (hash >>> 15), 0x297a2d39) >> 1;
}
