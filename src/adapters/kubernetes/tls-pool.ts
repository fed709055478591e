import { Agent, type RequestOptions } from "node:https";

/**
 * Pools the connections to one server by the client's certificate. Node's own name for a pool
 * holds every certificate and key in full, and is built and hashed several times for each call.
 */
export class TlsPool extends Agent {
  readonly #names = new Map<unknown, string>();

  override getName({ cert }: RequestOptions = {}): string {
    const name = this.#names.get(cert) ?? `pool-${this.#names.size}`;
    this.#names.set(cert, name);
    return name;
  }
}
