import { ProtocolError } from "./errors.ts";

// XDR (RFC 4506), as far as libvirt uses it: big-endian, and padded to four bytes.

export const maxStringBytes = 4 * 2 ** 20;

const paddingOf = (length: number) => -length & 3;

export function int(value: number): Buffer {
  const word = Buffer.alloc(4);
  word.writeInt32BE(value);
  return word;
}

export function string(value: string): Buffer {
  const bytes = Buffer.from(value);
  return Buffer.concat([int(bytes.length), bytes, Buffer.alloc(paddingOf(bytes.length))]);
}

export const absent = int(0);
export const present = (value: Buffer) => Buffer.concat([int(1), value]);

/** Reads one payload from its start. Nothing is allocated on the word of a length field. */
export class XdrReader {
  readonly #payload: Buffer;
  #offset = 0;

  constructor(payload: Buffer) {
    this.#payload = payload;
  }

  bytes(length: number): Buffer {
    const start = this.#offset;
    this.#offset += length + paddingOf(length);
    if (this.#offset > this.#payload.length) {
      throw new ProtocolError("a message ends in the middle of a value");
    }
    return this.#payload.subarray(start, start + length);
  }

  int(): number {
    return this.bytes(4).readInt32BE();
  }

  u64(): number {
    const value = Number(this.bytes(8).readBigUInt64BE());
    if (!Number.isSafeInteger(value)) throw new ProtocolError("a number is too large to be true");
    return value;
  }

  string(): string {
    return this.bytes(this.#length("a string of", "bytes", maxStringBytes)).toString();
  }

  optional<T>(read: () => T): T | undefined {
    return this.int() === 0 ? undefined : read();
  }

  list<T>(maxItems: number, read: () => T): T[] {
    return Array.from({ length: this.#length("a list of", "items", maxItems) }, read);
  }

  #length(what: string, unit: string, limit: number): number {
    const length = this.bytes(4).readUInt32BE();
    if (length <= limit) return length;
    throw new ProtocolError(`${what} ${length} ${unit} is over the limit of ${limit}`);
  }
}
