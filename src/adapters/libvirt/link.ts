import { Daemon, procedures } from "./daemon.ts";
import { NotConnected } from "./errors.ts";
import { defaultTiming, RpcConnection, type Timing } from "./rpc.ts";

export type Address = Readonly<{ socket: string; uri: string }>;

/** Linux cuts a longer path short, and would then look for another socket. */
const maxSocketPathBytes = 107;

/**
 * The way to one daemon, across its restarts. It connects when asked, so the caller sets the
 * pace of retries.
 */
export class LibvirtLink {
  readonly #address: Address;
  readonly #timing: Timing;
  #current: Readonly<{ rpc: RpcConnection; daemon: Promise<Daemon> }> | undefined;
  #onChange = () => {};

  constructor(address: Address, timing = defaultTiming) {
    if (Buffer.byteLength(address.socket) > maxSocketPathBytes) {
      throw new NotConnected(
        `the path ${address.socket} is over a socket's limit of ${maxSocketPathBytes} bytes`,
      );
    }
    this.#address = address;
    this.#timing = timing;
  }

  /** Calls back when what was read may be out of date: on a domain's event, or a lost connection. */
  onChange(listener: () => void): void {
    this.#onChange = listener;
  }

  /** The open connection, or a new one. */
  daemon(): Promise<Daemon> {
    this.#current ??= this.#connect();
    return this.#current.daemon;
  }

  /** Fails the calls under way. */
  close(): void {
    this.#current?.rpc.close();
  }

  #connect() {
    let wasOpen = false;
    const rpc = new RpcConnection(this.#address.socket, this.#timing, {
      onEvent: (procedure) => {
        if (procedure === procedures.lifecycleEvent) this.#onChange();
      },
      onEnd: () => {
        this.#current = undefined;
        if (wasOpen) this.#onChange();
      },
    });
    const daemon = Daemon.open(rpc, this.#address.uri).then(
      (opened) => {
        wasOpen = true;
        return opened;
      },
      (error: unknown) => {
        // A socket can be opened only once.
        rpc.close();
        throw error;
      },
    );
    return { rpc, daemon };
  }
}
