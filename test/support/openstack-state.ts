/** Well-formed UUIDs that cost nothing and are the same in every run. */
const uuidOf = (kind, serial) =>
  `${kind.repeat(8)}-0000-4000-8000-${String(serial).padStart(12, "0")}`;

export const inventoryOf = (total, more = {}) => ({
  total,
  reserved: 0,
  min_unit: 1,
  max_unit: total,
  step_size: 1,
  allocation_ratio: 1,
  ...more,
});

export const smallFlavor = {
  original_name: "small",
  vcpus: 2,
  ram: 4096,
  disk: 20,
  ephemeral: 0,
  swap: 0,
  extra_specs: {},
};

/** What a cloud holds. Tests change it through these methods, or directly. */
export class CloudState {
  hosts = new Map();
  providers = new Map();
  servers = new Map();
  aggregates = [];
  flavors = [];
  groups = [];
  migrations = [];
  #serial = 0;

  addProvider(name, { parent, inventories = {}, traits = [], aggregates = [] } = {}) {
    const uuid = uuidOf("a", ++this.#serial);
    const provider = { uuid, name, generation: 1, parent, inventories, traits, aggregates };
    return this.providers.set(uuid, { ...provider, allocations: {} }).get(uuid);
  }

  /** `name` is the compute service's, and `node` the hypervisor's. */
  addHost(name, { node = name, inventories, traits = [], ...more } = {}) {
    const provider = this.addProvider(node, {
      traits: ["COMPUTE_NODE", ...traits],
      inventories: inventories ?? {
        VCPU: inventoryOf(32, { allocation_ratio: 4 }),
        MEMORY_MB: inventoryOf(262144, { reserved: 512 }),
        DISK_GB: inventoryOf(2000),
      },
    });
    const service = { zone: "nova", state: "up", status: "enabled", disabled_reason: null };
    const host = { name, node, provider, type: "QEMU", ...service, ...more };
    this.hosts.set(node, host);
    return host;
  }

  addAggregate(name, hosts, metadata = {}) {
    const id = ++this.#serial;
    const availability_zone = metadata.availability_zone ?? null;
    const aggregate = { id, uuid: uuidOf("b", id), name, hosts, metadata, availability_zone };
    this.aggregates.push(aggregate);
    for (const host of this.hosts.values()) {
      if (!hosts.includes(host.name)) continue;
      host.zone = availability_zone ?? host.zone;
      host.provider.aggregates.push(aggregate.uuid);
      host.provider.generation++;
    }
    return aggregate;
  }

  addGroup(policy, members = [], rules = {}) {
    const id = uuidOf("c", ++this.#serial);
    const group = { id, name: policy, policy, rules, members, project_id: "project-a" };
    this.groups.push(group);
    return group;
  }

  /** With no host it is still being scheduled. */
  addServer(host, { flavor = smallFlavor, resources, ...more } = {}) {
    const serial = ++this.#serial;
    const server = {
      id: uuidOf("d", serial),
      name: `server-${serial}`,
      status: host ? "ACTIVE" : "BUILD",
      project: "project-a",
      image: uuidOf("e", 1),
      taskState: host ? null : "scheduling",
      createdAt: Date.now(),
      updatedAt: Date.now(),
      serial,
      host,
      flavor,
      ...more,
    };
    this.servers.set(server.id, server);
    const size = { VCPU: flavor.vcpus, MEMORY_MB: flavor.ram, DISK_GB: flavor.disk };
    if (host) this.allocate(host.provider, server.id, resources ?? size);
    return server;
  }

  deleteServer(server) {
    for (const provider of this.providers.values()) this.release(provider, server.id);
    this.change(server, { status: "DELETED", taskState: null });
  }

  addMigration(server, fields = {}) {
    const id = ++this.#serial;
    const migration = {
      id,
      uuid: uuidOf("f", id),
      instance_uuid: server.id,
      status: "accepted",
      migration_type: "live-migration",
      source_compute: server.host?.name ?? null,
      dest_compute: null,
      createdAt: Date.now(),
      updatedAt: Date.now(),
      ...fields,
    };
    this.migrations.unshift(migration);
    return migration;
  }

  /** Changes a server or a migration so that `changes-since` shows it. */
  change(row, fields) {
    Object.assign(row, { updatedAt: Date.now() }, fields);
  }

  allocate(provider, consumer, resources) {
    provider.allocations[consumer] = { resources, consumer_generation: 1 };
    provider.generation++;
  }

  /** As in Placement, this raises no generation. */
  release(provider, consumer) {
    delete provider.allocations[consumer];
  }

  /** Like hosts in two zones, with servers spread evenly that last changed a day ago. */
  populate({ hosts, servers }) {
    const names = Array.from({ length: hosts }, (_, n) => `node${String(n).padStart(4, "0")}`);
    const added = names.map((name) => this.addHost(name));
    for (const [parity, zone] of ["az-a", "az-b"].entries()) {
      const members = names.filter((_, n) => n % 2 === parity);
      this.addAggregate(zone, members, { availability_zone: zone });
    }
    const then = Date.now() - 86_400_000;
    for (let n = 0; n < servers; n++) {
      const more = { project: `project-${n % 200}`, createdAt: then, updatedAt: then };
      this.addServer(added[n % hosts], more);
    }
    return this;
  }
}
