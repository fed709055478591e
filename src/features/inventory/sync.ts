import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { Store } from "../../adapters/store/store.ts";
import { messageOf } from "../../core/problems.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { mapFew } from "../../core/turns.ts";
import { viewOf } from "./host-view.ts";
import { resolveNames } from "./names.ts";
import { CloudPicture } from "./picture.ts";
import { Publisher } from "./publisher.ts";
import { type CloudPorts, CloudReader, type Pace } from "./reader.ts";
import type { Register } from "./register.ts";

export type SyncPorts = CloudPorts &
  Readonly<{
    store: Store;
    register: Register;
    /** Resolves once the ledger has this version of a Hypervisor. */
    caughtUpWith(written: Resource): Promise<unknown>;
  }>;

export type Pass = Readonly<{
  touched: ReadonlySet<string>;
  /** The hosts whose Hypervisors now agree with the cloud. */
  inStep: readonly string[];
  failures: readonly string[];
  hasWritten: boolean;
}>;

const writesAtOnce = 8;

/** One pass reads what has changed in the cloud, and writes the Hypervisors that it affects. */
export class Sync {
  readonly picture = new CloudPicture();
  readonly reader: CloudReader;
  readonly #ports: SyncPorts;
  readonly #publisher: Publisher;
  /** By host, the version that its Hypervisor had when it was last known to be right. */
  readonly #versions = new Map<string, string | undefined>();
  #resolved = { revision: -1, names: new Map<string, string>() };

  constructor(ports: SyncPorts, pace: Pace) {
    this.#ports = ports;
    this.reader = new CloudReader(ports, this.picture, pace);
    this.#publisher = new Publisher(ports.store);
  }

  async pass(urgent: ReadonlySet<string>, signal: AbortSignal): Promise<Pass> {
    const { touched, providerIds, ...reading } = await this.reader.poll(urgent, signal);
    const failures = new Map(reading.failures);
    const attempt = (host: string, work: Promise<unknown>) =>
      work.catch((error: unknown) => failures.set(host, messageOf(error)));
    for (const host of this.picture.takeChanged()) this.#versions.delete(host);
    const names = this.#names();
    const { entries } = this.#ports.register;
    const isRight = ([host, name]: [string, string]) =>
      this.#versions.has(host) && this.#versions.get(host) === entries.get(name)?.version;
    // With a provider unread, the host's figures would be a part taken for the whole.
    const due = [...names].filter((it) => !isRight(it) && !failures.has(it[0]));
    let hasWritten = false;
    await mapFew(due, writesAtOnce, async ([host, name]) => {
      signal.throwIfAborted();
      const before = entries.get(name)?.version;
      await attempt(host, this.#publish(host, name));
      hasWritten ||= entries.get(name)?.version !== before;
      await yieldToOthers();
    });
    for (const { name, host, provider } of [...entries.values()]) {
      const heir = host === undefined ? name : names.get(host);
      if (host === undefined || heir === name || failures.has(host)) continue;
      if (heir) await attempt(host, this.#publisher.merge(name, heir));
      else if (this.#isGone(provider, providerIds)) {
        await attempt(host, this.#publisher.retire(name));
      }
    }
    const inStep = [...names.keys()].filter((it) => this.#versions.has(it) && !failures.has(it));
    const described = [...failures].map(([host, cause]) => `${host}: ${cause}`);
    return { touched, inStep, failures: described, hasWritten };
  }

  /** Nova's lists leave out a cell that is down, so only Placement's is evidence. */
  #isGone(provider: string | undefined, providerIds: ReadonlySet<string>): boolean {
    if (provider === undefined || providerIds.size === 0) return false;
    const supply = this.picture.supplies.get(provider);
    const isRenamed = supply !== undefined && this.picture.hostOf(supply) !== undefined;
    return isRenamed || !providerIds.has(provider);
  }

  #names(): ReadonlyMap<string, string> {
    const { entries, revision } = this.#ports.register;
    const { hosts } = this.picture;
    const { names } = this.#resolved;
    const isCurrent = revision === this.#resolved.revision && names.size === hosts.size;
    if (isCurrent && [...hosts.keys()].every((host) => names.has(host))) return names;
    const named = [...hosts.values()].map(({ host, hypervisor }) => ({
      host,
      node: hypervisor.hypervisor_hostname,
    }));
    this.#resolved = { revision, names: resolveNames(named, [...entries.values()]) };
    return this.#resolved.names;
  }

  async #publish(host: string, name: string): Promise<void> {
    this.#versions.delete(host);
    const view = viewOf(this.picture, host, (...about) => this.reader.isArriving(...about));
    if (!view) return;
    const written = await this.#publisher.publish(name, view);
    await this.#ports.caughtUpWith(written);
    this.#versions.set(host, written.metadata.resourceVersion);
  }
}
