import type { Nova, NovaHypervisor } from "../../adapters/openstack/nova.ts";
import type { Placement, Provider } from "../../adapters/openstack/placement.ts";
import { sameJson } from "../../core/json.ts";
import type { Amounts } from "../../core/ledger/amounts.ts";
import { messageOf } from "../../core/problems.ts";
import { timestampOf } from "../../core/resources/fields.ts";
import { shared } from "../../core/shared.ts";
import { mapFew } from "../../core/turns.ts";
import type { CloudPicture, Offering } from "./picture.ts";

export type CloudPorts = Readonly<{ nova: Nova; placement: Placement }>;

export type Pace = Readonly<{ pollMs: number; sweepMs: number }>;

export type Reading = Readonly<{
  /** The servers that changed, or whose migrations did. */
  touched: ReadonlySet<string>;
  /** Why the figures of a host could not be read. */
  failures: ReadonlyMap<string, string>;
  providerIds: ReadonlySet<string>;
}>;

/** Nova stamps a row before it commits it, and frees a server's room after its last change. */
const overlapMs = 6000;
/** For how long a new consumer's provider is read at every poll, unless its server settles there. */
const arrivalMs = 120_000;
const migrationHistoryMs = 86_400_000;
const pollsPerServiceList = 5;
const pollsPerHypervisorList = 30;
/** Below the client's own bound, so that other calls get a turn. */
const providersAtOnce = 6;

const sharedAmounts = shared((amounts: Amounts) => amounts);
const sharedOffering = shared((offering: Offering) => offering);

/** Keeps a {@link CloudPicture} in step with Nova and Placement, reading only what may have changed. */
export class CloudReader {
  readonly #nova: Nova;
  readonly #placement: Placement;
  readonly #picture: CloudPicture;
  readonly #pace: Pace;
  /** Providers that have to be read, and stay here until that has worked. */
  readonly #due = new Set<string>();
  /** By provider, the consumers that came lately, and when. */
  readonly #arrivals = new Map<string, Map<string, number>>();
  #since: number | undefined;
  #nodes: NovaHypervisor[] = [];
  #roots: string[] = [];
  #nodesReadAt = Number.NEGATIVE_INFINITY;
  #hostsReadAt = Number.NEGATIVE_INFINITY;
  #sweep = { position: 0, at: performance.now() };
  #hasNewServers = false;

  constructor({ nova, placement }: CloudPorts, picture: CloudPicture, pace: Pace) {
    this.#nova = nova;
    this.#placement = placement;
    this.#picture = picture;
    this.#pace = pace;
  }

  isArriving(provider: string, consumer: string): boolean {
    return this.#arrivals.get(provider)?.has(consumer) ?? false;
  }

  /** Nova's view of the `urgent` hosts is read too, whatever the signs say. */
  async poll(urgent: ReadonlySet<string>, signal: AbortSignal): Promise<Reading> {
    const providers = await this.#placement.providers(signal);
    await this.#readHosts(providers, urgent.size > 0, signal);
    const touched = await this.#readChanges(signal);
    const providerIds = new Set(providers.map(({ uuid }) => uuid));
    const ours = providers.filter((provider) => this.#picture.hostOf(provider) !== undefined);
    for (const supply of this.#picture.supplies.values()) {
      if (!providerIds.has(supply.uuid)) this.#forget(supply);
    }
    this.#markDue(ours, urgent);
    const failures = await this.#readProviders(ours, signal);
    return { touched, failures, providerIds };
  }

  /** Groups have no `changes-since`, but they only gain members when a server is made. */
  async readGroupsIfDue(signal: AbortSignal): Promise<void> {
    if (!this.#hasNewServers) return;
    this.#hasNewServers = false;
    try {
      this.#picture.putGroups(await this.#nova.serverGroups(signal));
    } catch (error) {
      this.#hasNewServers = true;
      throw error;
    }
  }

  /** It may run beside the polls, as a server's row only describes it and decides no figure. */
  async readAllServers(signal: AbortSignal): Promise<void> {
    const missing = new Set(this.#picture.servers.keys());
    for await (const page of this.#nova.serverPages({}, signal)) {
      for (const server of page) {
        missing.delete(server.id);
        this.#picture.putServer(server);
      }
    }
    for (const id of missing) this.#picture.deleteServer(id);
    this.#hasNewServers = true;
  }

  async #readHosts(providers: Provider[], isUrgent: boolean, signal: AbortSignal): Promise<void> {
    const now = performance.now();
    const { pollMs } = this.#pace;
    const roots = providers.flatMap((it) => (it.parent_provider_uuid ? [] : it.uuid)).sort();
    const needsNodes =
      !sameJson(roots, this.#roots) || now - this.#nodesReadAt > pollsPerHypervisorList * pollMs;
    if (!needsNodes && !isUrgent && now - this.#hostsReadAt < pollsPerServiceList * pollMs) return;
    const [nodes, services, aggregates] = await Promise.all([
      needsNodes ? this.#nova.hypervisors(signal) : this.#nodes,
      this.#nova.services(signal),
      this.#nova.aggregates(signal),
    ]);
    this.#picture.putHosts(nodes, services, aggregates);
    this.#nodes = nodes;
    this.#roots = roots;
    this.#hostsReadAt = now;
    if (needsNodes) this.#nodesReadAt = now;
  }

  /** Marks the providers of whatever changed, since a release raises no generation. */
  async #readChanges(signal: AbortSignal): Promise<Set<string>> {
    const picture = this.#picture;
    const startedAt = this.#nova.api.now();
    if (this.#since === undefined) {
      await this.#readPresent(startedAt, signal);
      this.#since = startedAt;
      return new Set();
    }
    const query = { "changes-since": timestampOf(this.#since - overlapMs) };
    const [servers, migrations] = await Promise.all([
      this.#nova.servers(query, signal),
      this.#nova.migrations(query, signal),
    ]);
    const touched = new Set([
      ...servers.map(({ id }) => id),
      ...migrations.map(({ instance_uuid }) => instance_uuid),
    ]);
    for (const server of servers) {
      this.#hasNewServers ||= server.status !== "DELETED" && !picture.servers.has(server.id);
      picture.putServer(server);
    }
    for (const migration of migrations) picture.putMigration(migration);
    const consumers = new Set([...touched, ...migrations.flatMap(({ uuid }) => uuid ?? [])]);
    for (const supply of picture.charging(consumers)) {
      this.#due.add(supply.uuid);
      picture.touch(picture.hostOf(supply));
    }
    this.#since = startedAt;
    return touched;
  }

  async #readPresent(now: number, signal: AbortSignal): Promise<void> {
    const recent = { "changes-since": timestampOf(now - migrationHistoryMs) };
    // A resize may wait for its confirmation for any time, and an evacuation for its source.
    for (const query of [{ status: "finished" }, { status: "done" }, recent]) {
      for (const row of await this.#nova.migrations(query, signal)) this.#picture.putMigration(row);
    }
    await this.readAllServers(signal);
    // Groups only describe, and their own loop tries again and reports.
    await this.readGroupsIfDue(signal).catch(() => {});
  }

  #markDue(providers: readonly Provider[], urgent: ReadonlySet<string>): void {
    const picture = this.#picture;
    const now = performance.now();
    const share = Math.min((now - this.#sweep.at) / this.#pace.sweepMs, 1);
    const from = this.#sweep.position;
    this.#sweep = { position: (from + share) % 1, at: now };
    for (const [index, provider] of providers.entries()) {
      const host = picture.hostOf(provider) ?? "";
      const isSwept = (index / providers.length - from + 1) % 1 < share;
      const hasRisen = picture.supplies.get(provider.uuid)?.generation !== provider.generation;
      if (isSwept || hasRisen || urgent.has(host) || this.#awaits(provider.uuid, host, now)) {
        this.#due.add(provider.uuid);
      }
    }
  }

  /** A server that is deleted while it is scheduled leaves no trace in any list. */
  #awaits(provider: string, host: string, now: number): boolean {
    const arrivals = this.#arrivals.get(provider);
    if (!arrivals) return false;
    for (const [consumer, seenAt] of arrivals) {
      const server = this.#picture.servers.get(consumer);
      const hasSettled = server?.host === host && !server.isBusy;
      if (hasSettled || now - seenAt > arrivalMs) arrivals.delete(consumer);
    }
    if (arrivals.size === 0) this.#arrivals.delete(provider);
    this.#picture.touch(host);
    return true;
  }

  async #readProviders(providers: Provider[], signal: AbortSignal): Promise<Map<string, string>> {
    const failures = new Map<string, string>();
    const due = providers.filter(({ uuid }) => this.#due.has(uuid));
    let failuresInARow = 0;
    await mapFew(due, providersAtOnce, async (provider) => {
      try {
        await this.#readProvider(provider, signal);
        this.#due.delete(provider.uuid);
        failuresInARow = 0;
      } catch (error) {
        // So many are Placement's trouble, not that of their hosts.
        if (++failuresInARow > 20) throw error;
        failures.set(this.#picture.hostOf(provider) ?? "", messageOf(error));
      }
    });
    return failures;
  }

  /** It keeps the generation of the list, which is the older, so that no change is missed. */
  async #readProvider(provider: Provider, signal: AbortSignal): Promise<void> {
    const { uuid, generation } = provider;
    const before = this.#picture.supplies.get(uuid);
    const offering =
      before?.generation === generation ? before : await this.#offering(uuid, signal);
    const charges = offering && (await this.#placement.allocations(uuid, signal));
    if (!offering || !charges) throw new Error(`the resource provider ${uuid} has just gone`);
    const allocations = new Map(
      Object.entries(charges.allocations).map(([id, it]) => [id, sharedAmounts(it.resources)]),
    );
    if (before) this.#noteArrivals(uuid, before.allocations, allocations);
    this.#picture.putSupply({ ...offering, ...provider, allocations });
  }

  async #offering(uuid: string, signal: AbortSignal): Promise<Offering | undefined> {
    const inventories = (await this.#placement.inventories(uuid, signal))?.inventories;
    const traits = (await this.#placement.traits(uuid, signal))?.traits.sort();
    const aggregates = (await this.#placement.aggregates(uuid, signal))?.aggregates.sort();
    if (!inventories || !traits || !aggregates) return undefined;
    return sharedOffering({ inventories, traits, aggregates });
  }

  #noteArrivals(uuid: string, before: ReadonlyMap<string, unknown>, now: Map<string, unknown>) {
    const earlier = this.#arrivals.get(uuid);
    const arrivals = new Map<string, number>();
    for (const consumer of now.keys()) {
      const seenAt = before.has(consumer) ? earlier?.get(consumer) : performance.now();
      if (seenAt !== undefined) arrivals.set(consumer, seenAt);
    }
    if (arrivals.size > 0) this.#arrivals.set(uuid, arrivals);
    else this.#arrivals.delete(uuid);
  }

  #forget(provider: Provider): void {
    this.#picture.deleteSupply(provider);
    this.#due.delete(provider.uuid);
    this.#arrivals.delete(provider.uuid);
  }
}
