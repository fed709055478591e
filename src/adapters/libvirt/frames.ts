import { ProtocolError } from "./errors.ts";

export const programs = { remote: 0x20008086, keepalive: 0x6b656570 } as const;
export const frameTypes = { call: 0, reply: 1, event: 2 } as const;
export const keepaliveProcedures = { ping: 1, pong: 2 } as const;

const headerBytes = 28;
/** libvirt's own limit, which leaves out the length word. */
export const maxFrameBytes = 32 * 2 ** 20 + 4;

const protocolVersion = 1;

export type Frame = Readonly<{
  program: number;
  procedure: number;
  type: number;
  serial: number;
  /** 0, unless the payload is an error. */
  status: number;
  payload: Buffer;
}>;

export function encodeFrame({ program, procedure, type, serial, status, payload }: Frame): Buffer {
  const frame = Buffer.alloc(headerBytes + payload.length);
  const header = [frame.length, program, protocolVersion, procedure, type, serial, status];
  for (const [at, word] of header.entries()) frame.writeUInt32BE(word, 4 * at);
  payload.copy(frame, headerBytes);
  return frame;
}

/** Cuts a byte stream into frames. After an error the stream is lost: nothing marks a start. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #heldBytes = 0;
  /** Chunks are joined only once there is this much, so a large frame is copied once. */
  #awaitedBytes = 4;

  read(chunk: Buffer): Frame[] {
    this.#chunks.push(chunk);
    this.#heldBytes += chunk.length;
    if (this.#heldBytes < this.#awaitedBytes) return [];

    const frames: Frame[] = [];
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      this.#awaitedBytes = rest.length < 4 ? 4 : lengthOf(rest);
      if (rest.length < this.#awaitedBytes) break;
      frames.push(decodeFrame(rest.subarray(0, this.#awaitedBytes)));
      rest = rest.subarray(this.#awaitedBytes);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#heldBytes = rest.length;
    return frames;
  }
}

function lengthOf(start: Buffer): number {
  const length = start.readUInt32BE();
  if (length >= headerBytes && length <= maxFrameBytes) return length;
  const fault = length < headerBytes ? "shorter than its header" : "over the limit of 32 MiB";
  throw new ProtocolError(`a frame of ${length} bytes is ${fault}`);
}

function decodeFrame(frame: Buffer): Frame {
  const word = (at: number) => frame.readUInt32BE(4 * at);
  const [program, version] = [word(1), word(2)];
  if (version !== protocolVersion || !Object.values(programs).some((it) => it === program)) {
    throw new ProtocolError(
      `a frame is for the unknown program 0x${program.toString(16)}, version ${version}`,
    );
  }
  const payload = frame.subarray(headerBytes);
  return { program, procedure: word(3), type: word(4), serial: word(5), status: word(6), payload };
}
