import type { World } from "../world/world.ts";

// The checker's own reading of the cloud, the store and the journal. It shares no code with the
// ledger. A size is a pair: CPUs, and GiB of memory.

export type Size = readonly [number, number];

export const none: Size = [0, 0];
export const sum = (a: Size, b: Size): Size => [a[0] + b[0], a[1] + b[1]];
export const larger = (a: Size, b: Size): Size => [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
export const fits = (a: Size, within: Size) => a[0] <= within[0] && a[1] <= within[1];
export const inWords = ([cpu, gib]: Size) => `${cpu} cpu and ${gib} GiB`;

export const sizeOfServer = ({ flavor }): Size => [flavor.vcpus, flavor.ram / 1024];
const sizeOfReservation = ({ spec: { resources } }): Size => [
  resources.cpu,
  Number.parseInt(resources.memory, 10),
];

export const isThere = (server) => server && !["DELETED", "ERROR"].includes(server.status);

export const reasonOf = ({ status }) =>
  status?.conditions?.find((it) => it.type === "Ready")?.reason;

/** Those whose time it is. */
export function reservationsIn({ store }: World) {
  return [...store.all("Reservation").values()]
    .filter(({ spec }) => !(Date.now() < Date.parse(spec.startTime)))
    .filter(({ spec }) => !(Date.now() >= Date.parse(spec.endTime)))
    .map((it) => ({
      ...{ name: it.metadata.name, size: sizeOfReservation(it), reason: reasonOf(it) },
      ...{
        project: it.spec.committedResourceReservation.projectID,
        zone: it.spec.availabilityZone,
      },
      ...{ isSlot: it.spec.berth.scope === "host", host: it.status?.host },
      ...{ targetHost: it.spec.targetHost, countsRunning: it.spec.berth.countsRunning },
    }));
}

/** By host, the servers that Placement charges it for. A migration's share is its server's. */
export function chargedServers({ cloud }: World) {
  const serverOf = (id: string) =>
    cloud.servers.get(id) ??
    cloud.servers.get(cloud.migrations.find((it) => it.uuid === id).instance_uuid);
  return new Map(
    [...cloud.hosts].map(([name, { provider }]) => [
      name,
      new Set(Object.keys(provider.allocations).map(serverOf)),
    ]),
  );
}

/** What is on each host or promised there: its `servers`, and its `slots`. */
export function promisesIn(world: World, counts: (hold) => boolean) {
  const { cloud, journal, plan } = world;
  const charged = chargedServers(world);
  const hosts = new Map(
    plan.hosts.map(({ name, zone, cpu, gib }) => [
      name,
      { name, zone, capacity: [cpu, gib], servers: charged.get(name), slots: new Set() },
    ]),
  );
  const slots = reservationsIn(world).filter((it) => it.isSlot);
  for (const slot of slots)
    if (slot.reason === "ReservationActive") hosts.get(slot.host).slots.add(slot);
  for (const hold of journal.holds.values()) {
    const takesRoom = hold.kind === "claim" || (hold.kind === "move" && hold.after.length === 0);
    if (!takesRoom || !counts(hold)) continue;
    const [server, slot] = [
      cloud.servers.get(hold.workloadId),
      slots.find((it) => it.name === hold.workloadId),
    ];
    if (isThere(server)) hosts.get(hold.host).servers.add(server);
    if (slot) hosts.get(hold.host).slots.add(slot);
  }
  return [...hosts.values()];
}

/** By project, the least that a host owes: as if each of its VMs there were in its slots. */
export function owedOn({ servers, slots }): Map<string, Size> {
  const [used, reserved] = [new Map(), new Map()];
  for (const it of servers)
    used.set(it.project, sum(used.get(it.project) ?? none, sizeOfServer(it)));
  for (const it of slots) reserved.set(it.project, sum(reserved.get(it.project) ?? none, it.size));
  for (const [project, size] of reserved)
    used.set(project, larger(used.get(project) ?? none, size));
  return used;
}

export const total = (sizes: Iterable<Size>) => [...sizes].reduce(sum, none);
