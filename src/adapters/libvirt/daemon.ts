import { ignoring, NotConnected } from "./errors.ts";
import type { RpcConnection } from "./rpc.ts";
import { absent, int, present, string, type XdrReader } from "./xdr.ts";

export const procedures = {
  open: 1,
  hypervisorVersion: 4,
  nodeInfo: 6,
  capabilities: 7,
  domainXml: 14,
  hostname: 59,
  supportsFeature: 60,
  authList: 66,
  libraryVersion: 157,
  listDomains: 273,
  registerEvents: 316,
  lifecycleEvent: 318,
  domainCapabilities: 342,
} as const;

const noAuthentication = 0;
const keepaliveFeature = 10;
const lifecycleEvents = 0;
const maxDomains = 16_384;

export type DomainRef = Readonly<{
  name: string;
  uuid: Buffer;
  /** -1 unless active. */
  id: number;
}>;

export type NodeInfo = Readonly<{ cpus: number; memoryBytes: number }>;

const readString = (reply: XdrReader) => reply.string();
const readNothing = () => undefined;

function readVersion(reply: XdrReader): string {
  const version = reply.u64();
  return [Math.floor(version / 1e6), Math.floor(version / 1e3) % 1e3, version % 1e3].join(".");
}

/** An open connection to a libvirt daemon. None of these calls changes anything on the host. */
export class Daemon {
  readonly #rpc: RpcConnection;

  private constructor(rpc: RpcConnection) {
    this.#rpc = rpc;
  }

  /** A tunnel accepts even while its daemon is down, so only this proves a connection. */
  static async open(rpc: RpcConnection, uri: string): Promise<Daemon> {
    const methods = await rpc.call(procedures.authList, [], (it) => it.list(20, () => it.int()));
    if (methods.length > 0 && !methods.includes(noAuthentication)) {
      throw new NotConnected(
        'libvirt asks for SASL or polkit, which Berth does not speak: run as root, or set auth_unix_rw = "none" and guard the socket by its group',
      );
    }
    const feature = [int(keepaliveFeature)];
    if (await rpc.call(procedures.supportsFeature, feature, (it) => it.int())) rpc.startKeepalive();
    // Not read-only, since libvirt then refuses the domain capabilities.
    await rpc.call(procedures.open, [present(string(uri)), int(0)], readNothing);
    // Before any listing, so that no change falls between the two.
    await rpc
      .call(procedures.registerEvents, [int(lifecycleEvents), absent], readNothing)
      .catch(ignoring("unsupported", "unknownProcedure"));
    return new Daemon(rpc);
  }

  hostname(): Promise<string> {
    return this.#rpc.call(procedures.hostname, [], readString);
  }

  libraryVersion(): Promise<string> {
    return this.#rpc.call(procedures.libraryVersion, [], readVersion);
  }

  hypervisorVersion(): Promise<string | undefined> {
    return this.#rpc
      .call(procedures.hypervisorVersion, [], readVersion)
      .catch(ignoring("unsupported"));
  }

  nodeInfo(): Promise<NodeInfo> {
    return this.#rpc.call(procedures.nodeInfo, [], (reply) => {
      const _model = reply.bytes(32 * 4);
      return { memoryBytes: reply.u64() * 1024, cpus: reply.int() };
    });
  }

  capabilities(): Promise<string> {
    return this.#rpc.call(procedures.capabilities, [], readString);
  }

  /** Undefined on a read-only socket, and from a driver that has none. */
  domainCapabilities(): Promise<string | undefined> {
    return this.#rpc
      .call(procedures.domainCapabilities, [absent, absent, absent, absent, int(0)], readString)
      .catch(ignoring("unsupported", "unknownProcedure", "forbidden"));
  }

  /** Shut-off ones too. */
  domains(): Promise<DomainRef[]> {
    return this.#rpc.call(procedures.listDomains, [int(1), int(0)], (reply) =>
      reply.list(maxDomains, () => ({
        name: reply.string(),
        uuid: reply.bytes(16),
        id: reply.int(),
      })),
    );
  }

  /** Undefined if the domain has gone since it was listed. */
  domainXml({ name, uuid, id }: DomainRef): Promise<string | undefined> {
    return this.#rpc
      .call(procedures.domainXml, [string(name), uuid, int(id), int(0)], readString)
      .catch(ignoring("noSuchDomain"));
  }
}
