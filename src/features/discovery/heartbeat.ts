import { hasReason, retryingConflicts } from "../../adapters/store/api-error.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { leaseKind, microTime } from "../../core/resources/lease.ts";
import type { AgentStore } from "./publisher.ts";

/** After this much silence a server takes the host for stale. */
export const leaseSeconds = 120;

/** The Lease by which a server knows that a Hypervisor that does not change is still watched. */
export class Heartbeat {
  readonly #store: AgentStore;
  readonly #host: string;
  readonly #namespace: string;
  /** As last written, so that a renewal is one call. */
  #lease: Resource | undefined;

  constructor(store: AgentStore, host: string, namespace: string) {
    this.#store = store;
    this.#host = host;
    this.#namespace = namespace;
  }

  async renew(): Promise<void> {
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
    return { kind: leaseKind, name: `agent.${this.#host}`, namespace: this.#namespace };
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
