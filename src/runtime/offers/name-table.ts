import { limits } from "../../core/limits.ts";
import { interned } from "../../core/text.ts";

const maxCharacters = 8 * 2 ** 20;

/** Numbers the names that callers send. One that comes again is recognised from its bytes alone. */
export class NameTable {
  readonly names: string[] = [];
  /** The names end to end, where comparing them stays within the processor's cache. */
  readonly #text = Buffer.alloc(maxCharacters);
  readonly #ends: number[] = [0];
  /** The last number for each hash, and for each number the one before it. */
  readonly #lastByHash = new Map<number, number>();
  readonly #earlier: number[] = [];

  /** A full table is to be replaced, as it may hold the names of hosts that are long gone. */
  get isFull(): boolean {
    return this.names.length >= 2 * limits.hosts || (this.#ends.at(-1) ?? 0) > maxCharacters - 256;
  }

  /** For up to 255 ASCII characters. Undefined if it cannot take the name. */
  numberOf(bytes: Buffer, start: number, end: number): number | undefined {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 131) + (bytes[at] ?? 0)) | 0;
    const last = this.#lastByHash.get(hash) ?? -1;
    let tries = 0;
    for (let known = last; known >= 0; known = this.#earlier[known] ?? -1) {
      if (this.#isAt(known, bytes, start, end)) return known;
      if (++tries === 8) return undefined;
    }
    if (end - start > 255 || this.isFull) return undefined;
    const used = this.#ends.at(-1) ?? 0;
    this.#ends.push(used + bytes.copy(this.#text, used, start, end));
    this.#earlier.push(last);
    this.#lastByHash.set(hash, this.names.length);
    return this.names.push(interned(bytes.toString("latin1", start, end))) - 1;
  }

  #isAt(known: number, bytes: Buffer, start: number, end: number): boolean {
    const shift = (this.#ends[known] ?? 0) - start;
    if (this.#ends[known + 1] !== end + shift) return false;
    for (let at = start; at < end; at++) if (bytes[at] !== this.#text[at + shift]) return false;
    return true;
  }
}
