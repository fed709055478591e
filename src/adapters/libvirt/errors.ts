/** The daemon's error codes that Berth tells apart. */
const errorCodes = {
  unsupported: 3,
  forbidden: 29,
  unknownProcedure: 39,
  noSuchDomain: 42,
} as const;

/** The daemon refused one call. The connection stays usable. */
export class LibvirtError extends Error {
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

/** There is no working connection: it could not be opened, was lost, or went silent. */
export class NotConnected extends Error {}

/** What arrived is not libvirt's protocol. */
export class ProtocolError extends Error {}

/** A `catch` handler that turns these refusals into undefined, and passes the rest on. */
export function ignoring(...names: readonly (keyof typeof errorCodes)[]) {
  return (error: unknown): undefined => {
    if (error instanceof LibvirtError && names.some((it) => errorCodes[it] === error.code)) return;
    throw error;
  };
}
