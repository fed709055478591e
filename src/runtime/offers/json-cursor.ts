const quote = 0x22;
const backslash = 0x5c;

/** Steps through the plainest JSON. Each method says whether it found what it looked for. */
export class JsonCursor {
  at: number;
  /** Of the last string or number. */
  start = 0;
  end = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Buffer, at: number) {
    this.#bytes = bytes;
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
    this.start = this.at;
    this.end = at;
    this.at = at + 1;
    return true;
  }

  /** Only the characters that a number may have: whether they make one is still open. */
  number(): boolean {
    let code = this.#next();
    let at = this.at;
    while ((code >= 0x2d && code <= 0x39) || code === 0x2b || (code | 0x20) === 0x65) {
      code = this.#bytes[++at] ?? 0;
    }
    this.start = this.at;
    this.end = this.at = at;
    return this.end > this.start;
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
