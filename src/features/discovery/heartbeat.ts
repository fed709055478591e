import { hasReason, retryingConflicts } from "../../adapters/store/api-error.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { heartbeatOf, leaseKind, microTime } from "../../core/resources/lease.ts";
import type { AgentStore } from "./publisher.ts";

/** After this much silence a server takes the host for stale. */
export const leaseSeconds = 120;

/** The Lease by which a server knows that a Hypervisor that does not change is still watched. */
export class Heartbeat {
  readonly #store: AgentStore;
  readonly #host: string;
  readonly #findNamespace: () => Promise<string>;
  #namespace: string | undefined;
  /** As last written, so that a renewal is one call. */
  #lease: Resource | undefined;

  constructor(store: AgentStore, host: string, findNamespace: () => Promise<string>) {
    this.#store = store;
    this.#host = host;
    this.#findNamespace = findNamespace;
  }

  async renew(): Promise<void> {
    this.#namespace ??= await this.#findNamespace();
    const known = this.#lease;
    this.#lease = undefined;
    try {
      if (known) this.#lease = await this.#write(known);
    } catch (error) {
      // An embedded server forgets its Leases when it restarts.
      if (!hasReason(error, "NotFound", "Conflict")) throw error;
    }
    this.#lease ??= await retryingConflicts(async () =>
      this.#write(await this.#store.get(this.#ref)),
    );
  }

  get #ref() {
    return { kind: leaseKind, name: heartbeatOf(this.#host), namespace: this.#namespace };
  }

  #write(current: Resource | undefined): Promise<Resource> {
    const spec = {
      holderIdentity: this.#host,
      leaseDurationSeconds: leaseSeconds,
      renewTime: microTime(Date.now()),
    };
    if (current) {
      const { resourceVersion } = current.metadata;
      return this.#store.patch(this.#ref, { metadata: { resourceVersion }, spec });
    }
    const { kind, ...metadata } = this.#ref;
    return this.#store.create(kind, {
      apiVersion: kind.apiVersion,
      kind: kind.kind,
      metadata,
      spec,
    });
  }
}
