import type { Fleet } from "../../core/ledger/fleet.ts";
import { limits } from "../../core/limits.ts";

const maxBytes = 32 * 2 ** 20;
const maxPhraseBytes = 1024;
const unasked = -2;
export const maxNames = 2 * limits.hosts;

/**
 * Remembers runs of bytes that each name one host, and numbers the names. Callers send the same
 * runs again and again, and one that is known needs no parsing. Bytes are read four at a time.
 */
export class PhraseBook {
  readonly names: string[] = [];
  readonly #numbers = new Map<string, number>();
  /** The phrases end to end, where comparing them stays within the processor's cache. */
  readonly #text = new DataView(new ArrayBuffer(maxBytes));
  readonly #ends: number[] = [0];
  readonly #nameOfPhrase: number[] = [];
  readonly #phraseByHash = new Map<number, number>();
  /** By a name's number, its host's index in this edition of the fleet, once that was asked. */
  #located = { edition: Symbol(), indexes: new Int32Array(0) };

  /** A full one is to be replaced, as it may hold the names of hosts that are long gone. */
  get isFull(): boolean {
    return this.names.length >= maxNames || (this.#ends.at(-1) ?? 0) > maxBytes - maxPhraseBytes;
  }

  /** The number of the name in this phrase, or -1 if the phrase is new. */
  find(bytes: DataView, start: number, end: number): number {
    if (end - start < 4 || end > bytes.byteLength) return -1;
    const phrase = this.#phraseByHash.get(hashOf(bytes, start, end));
    if (phrase === undefined) return -1;
    const text = this.#text;
    const shift = (this.#ends[phrase] ?? 0) - start;
    if (this.#ends[phrase + 1] !== end + shift) return -1;
    let difference = bytes.getInt32(end - 4, true) ^ text.getInt32(end - 4 + shift, true);
    for (let at = start; at < end - 4; at += 4) {
      difference |= bytes.getInt32(at, true) ^ text.getInt32(at + shift, true);
    }
    return difference === 0 ? (this.#nameOfPhrase[phrase] ?? -1) : -1;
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
    if (this.#phraseByHash.has(hash)) return number;
    const shift = (this.#ends.at(-1) ?? 0) - start;
    for (let at = start; at < end; at++) this.#text.setUint8(at + shift, bytes.getUint8(at));
    this.#ends.push(end + shift);
    this.#phraseByHash.set(hash, this.#nameOfPhrase.push(number) - 1);
    return number;
  }
}

function hashOf(bytes: DataView, start: number, end: number): number {
  let hash = bytes.getInt32(end - 4, true);
  for (let at = start; at < end - 4; at += 4) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) ^ bytes.getInt32(at, true);
  }
  return Math.imul(hash ^ (hash >>> 15), 0x297a2d39) >> 1;
}
