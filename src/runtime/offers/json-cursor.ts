import type { PhraseBook } from "./phrase-book.ts";

const quote = 0x22;
const backslash = 0x5c;

/** Steps through the plainest JSON. Each method says whether it found what it looked for. */
export class JsonCursor {
  at: number;
  readonly #bytes: Buffer;
  readonly #view: DataView;
  #stringStart = 0;
  #stringEnd = 0;
  #phraseLength = 0;

  constructor(bytes: Buffer, at: number) {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.at = at;
  }

  mark(character: string): boolean {
    if (this.#next() !== character.charCodeAt(0)) return false;
    this.at++;
    return true;
  }

  /** `quoted` is the key with its quotes. */
  key(quoted: Uint8Array): boolean {
    this.#next();
    const bytes = this.#bytes;
    const start = this.at;
    for (let at = 0; at < quoted.length; at++) if (bytes[start + at] !== quoted[at]) return false;
    this.at += quoted.length;
    return this.mark(":");
  }

  /** Printable ASCII, with no escapes. */
  string(): boolean {
    if (!this.mark('"')) return false;
    const bytes = this.#bytes;
    let at = this.at;
    for (let code = bytes[at] ?? 0; code !== quote; code = bytes[++at] ?? 0) {
      if (code < 0x20 || code > 0x7e || code === backslash) return false;
    }
    this.at = at + 1;
    return true;
  }

  /** A string that is the name in a phrase. */
  name(): boolean {
    this.#next();
    this.#stringStart = this.at + 1;
    const isFound = this.string();
    this.#stringEnd = this.at - 1;
    return isFound;
  }

  /**
   * The number of the name in what `read` steps over, or -1. Most phrases are as long as the one
   * before, and are then found without being read. `opening` tells the kinds of phrase apart.
   */
  phrase(book: PhraseBook, opening: string, read: (cursor: JsonCursor) => boolean): number {
    if (this.#next() !== opening.charCodeAt(0)) return -1;
    const start = this.at;
    let number = book.find(this.#view, start, start + this.#phraseLength);
    if (number >= 0) {
      this.at += this.#phraseLength;
      return number;
    }
    if (!read(this)) return -1;
    this.#phraseLength = this.at - start;
    number = book.find(this.#view, start, this.at);
    if (number >= 0) return number;
    const name = this.#bytes.toString("latin1", this.#stringStart, this.#stringEnd);
    return book.learn(this.#view, start, this.at, name);
  }

  /** Copies the characters that a number may have, and gives the new end of the copy. */
  copyFigure(to: Buffer, toAt: number): number {
    const bytes = this.#bytes;
    let code = this.#next();
    let at = this.at;
    let end = toAt;
    while ((code >= 0x2d && code <= 0x39) || code === 0x2b || (code | 0x20) === 0x65) {
      to[end++] = code;
      code = bytes[++at] ?? 0;
    }
    this.at = at;
    return end;
  }

  /** The next byte that is not white space. */
  #next(): number {
    let code = this.#bytes[this.at] ?? 0;
    while (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) {
      code = this.#bytes[++this.at] ?? 0;
    }
    return code;
  }
}
