import type { Store } from "../../adapters/store/store.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { hostOfHeartbeat, leaseKind } from "../../core/resources/lease.ts";
import type { Log } from "../log.ts";
import { Mirror } from "../mirror.ts";
import { repeat } from "../timing.ts";

type Parts = Readonly<{
  ledger: Pick<Ledger<unknown>, "setSilent">;
  silenceMs: number;
  /** Monotonic. */
  now(): number;
  log: Log;
}>;

type Agent = { host: string; heardAt: number; isSilent: boolean };

/**
 * The hosts that have an agent, by their Hypervisor's name, and when each was last heard of. Only
 * this process's clock counts: a Lease's own times come from a host, which may be wrong.
 */
export class AgentRoll {
  readonly #parts: Parts;
  readonly #agents = new Map<string, Agent>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** That points at the way to Berth, not at the hosts. */
  get areAllSilent(): boolean {
    return this.#agents.size > 0 && [...this.#agents.values()].every((it) => it.isSilent);
  }

  /** `host` is the name in the ledger, or undefined if the Hypervisor has no agent any more. */
  enrol(name: string, host: string | undefined): void {
    const known = this.#agents.get(name);
    if (known?.host === host) return;
    if (known) this.#mark(known, false);
    if (host === undefined) this.#agents.delete(name);
    else this.#agents.set(name, { host, heardAt: this.#parts.now(), isSilent: false });
  }

  hear(name: string): void {
    const agent = this.#agents.get(name);
    if (!agent) return;
    agent.heardAt = this.#parts.now();
    this.#mark(agent, false);
  }

  /** Starts every count afresh, as nobody could have been heard until now. */
  forgive(): void {
    for (const name of this.#agents.keys()) this.hear(name);
  }

  call(): void {
    const deadline = this.#parts.now() - this.#parts.silenceMs;
    for (const agent of this.#agents.values())
      if (agent.heardAt <= deadline) this.#mark(agent, true);
  }

  /** Follows the heartbeats, of one namespace or of all, until the signal aborts. */
  async listen(store: Store, namespace: string | undefined, signal: AbortSignal): Promise<void> {
    const { log, silenceMs } = this.#parts;
    const onLease = (_key: string, lease: Resource | undefined) =>
      lease && this.hear(hostOfHeartbeat(lease.metadata.name) ?? "");
    const leases = new Mirror(store, leaseKind, onLease, log, { namespace });
    this.forgive();
    await leases.start(signal);
    await repeat(Math.min(silenceMs / 4, 1000), signal, () =>
      leases.lostMs > 0 ? this.forgive() : this.call(),
    );
  }

  #mark(agent: Agent, isSilent: boolean): void {
    if (agent.isSilent === isSilent) return;
    agent.isSilent = isSilent;
    this.#parts.ledger.setSilent(agent.host, isSilent);
    if (isSilent)
      this.#parts.log.warn({ host: agent.host }, "the agent is silent; its host is stale");
    else this.#parts.log.info({ host: agent.host }, "the agent is no longer counted as silent");
  }
}
