import type {
  NovaAggregate,
  NovaHypervisor,
  NovaMigration,
  NovaServer,
  NovaServerGroup,
  NovaService,
} from "../../adapters/openstack/nova.ts";
import type { Inventory, Provider } from "../../adapters/openstack/placement.ts";
import { flavorGroupOf } from "../../core/domains/vms/slots.ts";
import { sameJson } from "../../core/json.ts";
import type { Amounts } from "../../core/ledger/amounts.ts";
import { MultiMap } from "../../core/multimap.ts";

/** What Nova says about one KVM host. */
export type Standing = Readonly<{
  host: string;
  hypervisor: NovaHypervisor;
  /** Without its heartbeat, which would make every host a changed one. */
  service: Omit<NovaService, "updated_at"> | undefined;
  aggregates: readonly Omit<NovaAggregate, "hosts">[];
}>;

export type Offering = Readonly<{
  inventories: Readonly<Record<string, Inventory>>;
  traits: readonly string[];
  aggregates: readonly string[];
}>;

/** One resource provider as last read. `allocations` is by consumer, then by resource class. */
export type Supply = Provider & Offering & Readonly<{ allocations: ReadonlyMap<string, Amounts> }>;

export type Server = Readonly<{
  name: string | undefined;
  host: string | undefined;
  flavor: string | undefined;
  flavorGroup: string | undefined;
  project: string;
  isActive: boolean;
  isBusy: boolean;
  updatedAt: number;
}>;

const endedStates = "completed confirmed done error failed cancelled reverted".split(" ");
export const hasEnded = ({ status }: NovaMigration) => endedStates.includes(status);

export const isBusy = ({ status, taskState }: NovaServer) =>
  status === "BUILD" || taskState !== undefined;

/** Nova says QEMU with or without KVM. */
const isKvm = ({ hypervisor_type }: NovaHypervisor) => /^(qemu|kvm)$/i.test(hypervisor_type);

/** The cloud as last read, and the hosts whose part of it has changed since they were taken. */
export class CloudPicture {
  readonly #hosts = new Map<string, Standing>();
  readonly #hostsByRoot = new Map<string, string>();
  readonly #supplies = new Map<string, Supply>();
  readonly #trees = new MultiMap<string>();
  readonly #servers = new Map<string, Server>();
  /** The server of each migration that is under way or awaits confirmation. */
  readonly #migrations = new Map<string, string>();
  /** By server, the hosts that it was evacuated from, and that have not come back to free it. */
  readonly #evacuated = new MultiMap<string>();
  #groups = new Map<string, string>();
  #changed = new Set<string>();

  get hosts(): ReadonlyMap<string, Standing> {
    return this.#hosts;
  }

  get supplies(): ReadonlyMap<string, Supply> {
    return this.#supplies;
  }

  get servers(): ReadonlyMap<string, Server> {
    return this.#servers;
  }

  hostOf({ root_provider_uuid }: Provider): string | undefined {
    return this.#hostsByRoot.get(root_provider_uuid);
  }

  /** A host's own provider and its children. A shared pool is a tree of its own, so never here. */
  treeOf(host: string): Supply[] {
    const members = this.#trees.get(this.#hosts.get(host)?.hypervisor.id ?? "");
    return [...members].sort().flatMap((uuid) => this.#supplies.get(uuid) ?? []);
  }

  /** While a server moves, its share of the source belongs to the migration. */
  serverOf(consumer: string): string {
    return this.#migrations.get(consumer) ?? consumer;
  }

  wasEvacuated(server: string, from: string): boolean {
    return this.#evacuated.get(server).has(from);
  }

  groupOf(server: string): string | undefined {
    return this.#groups.get(server);
  }

  /** The providers that charge any of these consumers. */
  charging(consumers: ReadonlySet<string>): Supply[] {
    if (consumers.size === 0) return [];
    return [...this.#supplies.values()].filter(({ allocations }) => {
      for (const consumer of allocations.keys()) if (consumers.has(consumer)) return true;
      return false;
    });
  }

  touch(host: string | undefined): void {
    if (host !== undefined) this.#changed.add(host);
  }

  takeChanged(): Set<string> {
    const changed = this.#changed;
    this.#changed = new Set();
    return changed;
  }

  putHosts(nodes: NovaHypervisor[], services: NovaService[], aggregates: NovaAggregate[]): void {
    const nodesByHost = new MultiMap<NovaHypervisor>();
    for (const node of nodes) nodesByHost.add(node.service.host, node);
    const memberships = new MultiMap<Standing["aggregates"][number]>();
    for (const { hosts, ...aggregate } of aggregates) {
      for (const host of hosts) memberships.add(host, aggregate);
    }
    const servicesByHost = new Map(services.map(({ updated_at: _, ...it }) => [it.host, it]));
    const before = new Map(this.#hosts);
    this.#hosts.clear();
    this.#hostsByRoot.clear();
    for (const host of nodesByHost.keys()) {
      const [hypervisor, another] = nodesByHost.get(host);
      // An answer names a service, so it cannot tell several nodes behind one apart.
      if (!hypervisor || another || !isKvm(hypervisor)) continue;
      const service = servicesByHost.get(host);
      const standing = { host, hypervisor, service, aggregates: [...memberships.get(host)] };
      this.#hosts.set(host, standing);
      this.#hostsByRoot.set(hypervisor.id, host);
      if (!sameJson(standing, before.get(host))) this.touch(host);
    }
  }

  putSupply(supply: Supply): void {
    const before = this.#supplies.get(supply.uuid);
    const isSame =
      before?.generation === supply.generation &&
      sameJson([...before.allocations], [...supply.allocations]);
    if (isSame) return;
    if (before) this.deleteSupply(before);
    this.#supplies.set(supply.uuid, supply);
    this.#trees.add(supply.root_provider_uuid, supply.uuid);
    this.touch(this.hostOf(supply));
  }

  deleteSupply(supply: Provider): void {
    this.#supplies.delete(supply.uuid);
    this.#trees.delete(supply.root_provider_uuid, supply.uuid);
    this.touch(this.hostOf(supply));
  }

  putServer(row: NovaServer): void {
    const before = this.#servers.get(row.id);
    // A row with no time comes from a cell that is down, and a slow list may bring an old one.
    if (row.updatedAt === undefined || row.updatedAt < (before?.updatedAt ?? 0)) return;
    if (row.status === "DELETED") {
      this.deleteServer(row.id);
      return;
    }
    const server = {
      name: row.instanceName,
      host: row.host,
      flavor: row.flavor?.original_name,
      flavorGroup: row.flavor && flavorGroupOf({ extraSpecs: row.flavor.extra_specs }),
      project: row.projectId,
      isActive: !["BUILD", "SHUTOFF", "SUSPENDED", "SHELVED", "ERROR"].includes(row.status),
      isBusy: isBusy(row) || row.status === "VERIFY_RESIZE",
      updatedAt: row.updatedAt,
    };
    if (sameJson(server, before)) return;
    this.#servers.set(row.id, server);
    this.touch(before?.host);
    this.touch(server.host);
  }

  deleteServer(id: string): void {
    this.touch(this.#servers.get(id)?.host);
    this.#servers.delete(id);
  }

  putMigration(migration: NovaMigration): void {
    const { migration_type, instance_uuid, source_compute, status } = migration;
    if (migration_type === "evacuation" && source_compute) {
      if (status === "done") this.#evacuated.add(instance_uuid, source_compute);
      else if (status === "completed") this.#evacuated.delete(instance_uuid, source_compute);
    }
    if (!migration.uuid) return;
    if (hasEnded(migration)) this.#migrations.delete(migration.uuid);
    else this.#migrations.set(migration.uuid, instance_uuid);
  }

  putGroups(groups: readonly NovaServerGroup[]): void {
    const before = this.#groups;
    this.#groups = new Map(groups.flatMap(({ id, members }) => members.map((it) => [it, id])));
    for (const id of new Set([...before.keys(), ...this.#groups.keys()])) {
      if (before.get(id) !== this.#groups.get(id)) this.touch(this.#servers.get(id)?.host);
    }
  }
}
