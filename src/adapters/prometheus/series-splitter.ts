const [quote, backslash, openBrace, closeBrace, openBracket, closeBracket] = Buffer.from('"\\{}[]');

/** `{"data":{"result":[` is three levels deep. */
const listDepth = 3;

/** A series of 11,000 points takes about half a megabyte. */
const maxPieceBytes = 8 * 2 ** 20;

/**
 * Cuts the series out of an answer as it arrives, so that no more than one is held as text.
 * What is left is the same answer with an empty `result`.
 */
export class SeriesSplitter {
  #depth = 0;
  #isInList = false;
  #isInString = false;
  #isEscaped = false;
  readonly #envelope = new Pieces();
  readonly #series = new Pieces();

  /** The JSON of each series that ends in this chunk. */
  push(chunk: Buffer): string[] {
    const whole: string[] = [];
    let from = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.#isInString) {
        if (this.#isEscaped) this.#isEscaped = false;
        else if (byte === backslash) this.#isEscaped = true;
        else if (byte === quote) this.#isInString = false;
      } else if (byte === quote) {
        this.#isInString = true;
      } else if (byte === openBrace || byte === openBracket) {
        if (++this.#depth === listDepth && byte === openBracket) {
          this.#envelope.add(chunk.subarray(from, at + 1));
          this.#isInList = true;
        } else if (this.#isInList && this.#depth === listDepth + 1) from = at;
      } else if ((byte === closeBrace || byte === closeBracket) && --this.#depth <= listDepth) {
        if (!this.#isInList) continue;
        if (this.#depth === listDepth) whole.push(this.#series.take(chunk.subarray(from, at + 1)));
        this.#isInList = this.#depth === listDepth;
        from = at;
      }
    }
    if (!this.#isInList) this.#envelope.add(chunk.subarray(from));
    else if (this.#depth > listDepth) this.#series.add(chunk.subarray(from));
    return whole;
  }

  /** Once the answer has ended. */
  rest(): string {
    return this.#envelope.take(Buffer.alloc(0));
  }
}

class Pieces {
  #pieces: Buffer[] = [];
  #bytes = 0;

  add(piece: Buffer): void {
    this.#bytes += piece.length;
    if (this.#bytes > maxPieceBytes) throw new Error("a part of the answer is larger than 8 MiB");
    this.#pieces.push(piece);
  }

  take(last: Buffer): string {
    const all = this.#pieces.length > 0 ? Buffer.concat([...this.#pieces, last]) : last;
    this.#pieces = [];
    this.#bytes = 0;
    return all.toString();
  }
}
