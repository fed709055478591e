import { connect, type Socket } from "node:net";
import { messageOf } from "../../core/problems.ts";
import { LibvirtError, NotConnected, ProtocolError } from "./errors.ts";
import {
  encodeFrame,
  type Frame,
  FrameReader,
  frameTypes,
  keepaliveProcedures,
  programs,
} from "./frames.ts";
import { XdrReader } from "./xdr.ts";

export type Timing = Readonly<{
  /** A call that takes longer ends the connection. */
  callMs: number;
  /** After each such silence a ping is sent, and after four in a row the daemon counts as gone. */
  pingMs: number;
}>;

export const defaultTiming: Timing = { callMs: 30_000, pingMs: 5000 };

const unansweredPings = 3;

export type RpcListener = Readonly<{
  onEvent(procedure: number): void;
  /** Called once, whatever ended the connection. */
  onEnd(cause: Error): void;
}>;

type Pending = Readonly<{ settle(reply: Frame): void; fail(error: Error): void }>;

const socketFaults = new Map([
  ["ENOENT", "there is no such socket; is the daemon running?"],
  ["ECONNREFUSED", "nothing listens there; is the daemon running?"],
  ["EACCES", "permission denied; run as root, or in the group that owns the socket"],
  // Worded like a plain close, as it is chance which of the three a dead tunnel gives.
  ["ECONNRESET", "the connection was closed"],
  ["EPIPE", "the connection was closed"],
]);

/** One socket to a daemon: calls in any order, events and keepalive. Once ended, it stays so. */
export class RpcConnection {
  readonly #path: string;
  readonly #timing: Timing;
  readonly #listener: RpcListener;
  readonly #socket: Socket;
  readonly #frames = new FrameReader();
  readonly #pending = new Map<number, Pending>();
  #serial = 0;
  #silences = 0;
  #pinger: NodeJS.Timeout | undefined;
  #ended: Error | undefined;

  constructor(path: string, timing: Timing, listener: RpcListener) {
    this.#path = path;
    this.#timing = timing;
    this.#listener = listener;
    this.#socket = connect({ path })
      .on("data", (chunk) => this.#receive(chunk))
      .on("error", ({ code = "", message }: NodeJS.ErrnoException) =>
        this.#lose(socketFaults.get(code) ?? message),
      )
      .on("close", () => this.close());
  }

  call<T>(procedure: number, args: readonly Buffer[], decode: (reply: XdrReader) => T): Promise<T> {
    if (this.#ended) return Promise.reject(this.#ended);
    this.#serial = (this.#serial + 1) >>> 0;
    const serial = this.#serial;
    const { callMs } = this.#timing;
    return new Promise((resolve, reject) => {
      // A stuck call keeps one of the daemon's few slots for this client, so start afresh.
      const deadline = setTimeout(() => this.#lose(`no answer in ${callMs / 1000} s`), callMs);
      const fail = (error: Error) => {
        clearTimeout(deadline);
        reject(error);
      };
      const settle = (reply: Frame) => {
        if (reply.procedure !== procedure) throw new ProtocolError("a reply is for another call");
        const reader = new XdrReader(reply.payload);
        if (reply.status === 0) resolve(decode(reader));
        else reject(decodeError(reader));
        clearTimeout(deadline);
      };
      this.#pending.set(serial, { settle, fail });
      this.#send(programs.remote, procedure, frameTypes.call, serial, args);
    });
  }

  /** Only for a daemon that has said that it answers pings. */
  startKeepalive(): void {
    if (this.#ended) return;
    const { pingMs } = this.#timing;
    this.#pinger = setInterval(() => {
      if (++this.#silences <= unansweredPings) this.#sendKeepalive(keepaliveProcedures.ping);
      else this.#lose(`no answer to ${unansweredPings} pings`);
    }, pingMs);
  }

  close(): void {
    this.#lose("the connection was closed");
  }

  #receive(chunk: Buffer): void {
    this.#silences = 0;
    this.#pinger?.refresh();
    try {
      for (const frame of this.#frames.read(chunk)) this.#dispatch(frame);
    } catch (error) {
      const message = `${this.#path} does not speak libvirt's protocol: ${messageOf(error)}`;
      this.#end(new ProtocolError(message));
    }
  }

  #dispatch(frame: Frame): void {
    const { program, procedure, type, serial } = frame;
    if (program === programs.keepalive) {
      if (procedure === keepaliveProcedures.ping) this.#sendKeepalive(keepaliveProcedures.pong);
    } else if (type === frameTypes.event) {
      this.#listener.onEvent(procedure);
    } else {
      const pending = type === frameTypes.reply ? this.#pending.get(serial) : undefined;
      if (!pending) throw new ProtocolError("a frame answers no call");
      pending.settle(frame);
      this.#pending.delete(serial);
    }
  }

  #sendKeepalive(procedure: number): void {
    this.#send(programs.keepalive, procedure, frameTypes.event, 0, []);
  }

  #send(program: number, procedure: number, type: number, serial: number, args: readonly Buffer[]) {
    const payload = Buffer.concat(args);
    this.#socket.write(encodeFrame({ program, procedure, type, serial, status: 0, payload }));
  }

  #lose(why: string): void {
    this.#end(new NotConnected(`cannot reach libvirt at ${this.#path}: ${why}`));
  }

  #end(cause: Error): void {
    if (this.#ended) return;
    this.#ended = cause;
    clearInterval(this.#pinger);
    this.#socket.destroy();
    for (const { fail } of this.#pending.values()) fail(cause);
    this.#pending.clear();
    this.#listener.onEnd(cause);
  }
}

function decodeError(reader: XdrReader): LibvirtError {
  const [code, _subsystem] = [reader.int(), reader.int()];
  const message = reader.optional(() => reader.string()) ?? `error ${code}`;
  return new LibvirtError(code, `libvirt refused: ${message.slice(0, 1000)}`);
}
