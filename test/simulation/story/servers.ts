import { inventoryOf } from "../../support/openstack-state.ts";
import { isAlive } from "../world/nova.ts";
import { flavors, projects } from "../world/plan.ts";
import type { World } from "../world/world.ts";

// What happens to VMs and hosts.

const allocationOf = ({ flavor }) => ({
  VCPU: flavor.vcpus,
  MEMORY_MB: flavor.ram,
  DISK_GB: flavor.disk,
});

/** Hosts with VMs that Berth has never placed. */
export function buildCloud({ cloud, dice, plan }: World): void {
  const [apart] = ["anti-affinity", "anti-affinity", "affinity"].map((it) => cloud.addGroup(it));
  for (const { name, zone, cpu, gib } of plan.hosts) {
    const inventories = {
      VCPU: inventoryOf(cpu / 2, { allocation_ratio: 2, max_unit: cpu }),
      MEMORY_MB: inventoryOf(gib * 1024),
      DISK_GB: inventoryOf(2000),
    };
    const host = cloud.addHost(name, { zone, inventories });
    dice.times(0, 2, (index) => {
      const group = index === 0 && dice.chance(0.3) ? apart : undefined;
      const server = cloud.addServer(host, {
        ...{ zone, group, flavor: dice.pick(...flavors), project: dice.pick(...projects) },
        ...{ status: dice.chance(0.2) ? "SHUTOFF" : "ACTIVE", updatedAt: Date.now() - 60_000 },
      });
      group?.members.push(server.id);
    });
  }
}

export async function boot(world: World, wish = {}): Promise<void> {
  const { clock, cloud, dice, nova, plan, trace } = world;
  const server = cloud.addServer(undefined, {
    ...{ flavor: dice.pick(...flavors), project: dice.pick(...projects) },
    ...{ zone: dice.pick(...plan.zones), group: dice.maybe(0.3, dice.pick(...cloud.groups)) },
    ...wish,
  });
  const { id, flavor, project, group } = server;
  group?.members.push(id);
  trace.note("arrival", `${id}, ${flavor.original_name} of ${project} ${group?.name ?? ""}`);
  const host = await nova.schedule(server);
  await clock.sleep(dice.between(10, 2500));
  if (!isAlive(server)) return;
  if (host) {
    cloud.allocate(host.provider, id, allocationOf(server));
    cloud.change(server, { host, taskState: "spawning" });
    await clock.sleep(dice.between(500, 6000));
    if (!isAlive(server)) return;
    const isBuilt = host.state === "up" && dice.chance(0.95);
    trace.note(isBuilt ? "built" : "build failed", `${id} on ${host.name}`);
    if (isBuilt) return cloud.change(server, { status: "ACTIVE", taskState: null });
    cloud.release(host.provider, id);
  }
  cloud.change(server, { status: "ERROR", taskState: null, host: undefined });
}

export function deleteServer({ cloud, dice, trace }: World): void {
  const server = dice.pick(...[...cloud.servers.values()].filter(isAlive));
  if (!server) return;
  trace.note(server.taskState ? "deletion of a busy VM" : "deletion", server.id);
  if (server.unconfirmed) {
    const { row, source } = server.unconfirmed;
    cloud.release(source.provider, row.uuid);
    cloud.change(row, { status: "confirmed" });
  }
  cloud.deleteServer(server);
}

/** Most of its VMs are evacuated, and stay charged to it until it is back. */
export async function failHost(world: World): Promise<void> {
  const { clock, cloud, dice, trace } = world;
  const host = dice.pick(...cloud.hosts.values());
  if (host.state === "down") return;
  host.state = "down";
  trace.note("host failure", host.name);
  await clock.sleep(dice.between(1000, 10_000));
  const isEvacuated = (it) => it.host === host && it.status === "ACTIVE" && !it.taskState;
  const servers = [...cloud.servers.values()].filter(isEvacuated);
  const rows = await Promise.all(servers.map((server) => evacuate(world, server)));
  await clock.sleep(dice.between(1000, 20_000));
  host.state = "up";
  trace.note("host repaired", host.name);
  for (const row of rows.filter((it) => it.status === "done")) {
    cloud.release(host.provider, row.instance_uuid);
    cloud.change(row, { status: "completed" });
  }
}

async function evacuate({ clock, cloud, dice, nova, trace }: World, server) {
  const row = cloud.addMigration(server, { migration_type: "evacuation" });
  cloud.change(server, { taskState: "rebuilding" });
  const host = await nova.schedule(server, { _nova_check_type: ["evacuate"] });
  if (host && isAlive(server)) {
    cloud.allocate(host.provider, server.id, allocationOf(server));
    cloud.change(row, { status: "pre-migrating", dest_compute: host.name });
    await clock.sleep(dice.between(500, 6000));
  }
  const isDone = host && isAlive(server);
  cloud.change(row, { status: isDone ? "done" : "error" });
  cloud.change(server, { taskState: null, ...(isDone && { host }) });
  if (isDone) trace.note("evacuation", `${server.id} to ${host.name}`);
  return row;
}
