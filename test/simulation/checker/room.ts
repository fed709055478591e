import type { World } from "../world/world.ts";
import {
  chargedServers,
  fits,
  inWords,
  isThere,
  larger,
  none,
  owedOn,
  promisesIn,
  reservationsIn,
  sizeOfServer,
  sum,
  total,
} from "./books.ts";

// Nothing is overbooked, and no commitment or group is broken.

const namesOn = ({ servers, slots }) =>
  [...servers, ...slots].map((it) => it.id ?? it.name).join(", ");

export function checkHosts(world: World, counts: (hold) => boolean): void {
  for (const host of promisesIn(world, counts)) {
    const owed = total(owedOn(host).values());
    if (fits(owed, host.capacity)) continue;
    const isOverbooked = !fits(total([...host.servers].map(sizeOfServer)), host.capacity);
    const detail = `${host.name} has ${inWords(host.capacity)}, and owes ${inWords(owed)}: ${namesOn(host)}`;
    world.fail(isOverbooked ? "overbooked" : "slot broken", detail);
  }
}

/** A new VM must not take what is owed to others under the `known` zone holds. */
export function checkZoneClaim(world: World, claim, known: Set<string>, counts): void {
  const server = world.cloud.servers.get(claim.workloadId);
  // Berth may honour a project's own hold before it has said so.
  const holds = reservationsIn(world)
    .filter((it) => !it.isSlot && it.zone === server.zone)
    .filter((it) => known.has(it.name) || it.project === server.project);
  if (holds.length === 0 || !isThere(server) || claim.slots.length > 0) return;
  const hosts = promisesIn(world, counts).filter((it) => it.zone === server.zone);
  function owedInZone() {
    const owed = new Map();
    for (const [project, size] of hosts.flatMap((host) => [...owedOn(host)])) {
      owed.set(project, sum(owed.get(project) ?? none, size));
    }
    for (const { project } of holds) {
      const held = total(holds.filter((it) => it.project === project).map((it) => it.size));
      owed.set(project, larger(owed.get(project) ?? none, held));
    }
    return total(owed.values());
  }
  const after = owedInZone();
  for (const host of hosts) host.servers.delete(server);
  const capacity = total(hosts.map((it) => it.capacity));
  if (fits(after, larger(capacity, owedInZone()))) return;
  const figures = `has ${inWords(capacity)}, and owes ${inWords(after)}`;
  world.fail("zone hold broken", `with ${server.id}, ${server.zone} ${figures}`);
}

export function checkGroups(world: World): void {
  const { cloud, journal } = world;
  function hostsOf({ id, host }): string[] {
    const charging = [...cloud.hosts.values()].filter(
      (it) => it.state === "up" && id in it.provider.allocations,
    );
    const move = journal.holds.get(`nova/move/${id}`);
    const promised = [journal.holds.get(`nova/claim/${id}`), move?.startedAt && move];
    const names = [host?.name, ...charging.map((it) => it.name), ...promised.map((it) => it?.host)];
    return [...new Set(names.filter(Boolean))];
  }
  for (const { policy, members } of cloud.groups) {
    const servers = members.map((id) => cloud.servers.get(id)).filter(isThere);
    const isApart = policy === "anti-affinity";
    const places = servers.flatMap((it) => (isApart ? hostsOf(it) : (it.host?.name ?? [])));
    const distinct = new Set(places).size;
    if (isApart ? distinct === places.length : distinct <= 1) continue;
    const where = servers.map((it) => `${it.id} on ${hostsOf(it).join("+") || "no host"}`);
    world.fail("group broken", `${policy}: ${where.join(", ")}`);
  }
}

/** A slot's move has ended. If its only VMs went ahead, a slot that stays reserves them twice. */
export function checkSlotFollows(world: World, { workloadId: name, source, host }): void {
  const { cloud, journal } = world;
  const slot = reservationsIn(world).find((it) => it.name === name);
  if (slot?.targetHost !== source || cloud.hosts.get(host).state !== "up") return;
  const users = [...journal.holds.values()].filter(
    (it) => it.slots?.includes(name) && isThere(cloud.servers.get(it.workloadId)),
  );
  const isSettledOnSource = (server) => server.host?.name === source && !server.taskState;
  const gone = users
    .filter((it) => it.host === host && (it.kind !== "move" || it.startedAt))
    .filter((it) => !isSettledOnSource(cloud.servers.get(it.workloadId)));
  const hasGone = ({ workloadId }) => gone.some((it) => it.workloadId === workloadId);
  if (gone.length === 0 || !users.every(hasGone)) return;
  const isUser = (it) => it.project === slot.project && !hasGone({ workloadId: it.id });
  if (slot.countsRunning && [...chargedServers(world).get(source)].some(isUser)) return;
  world.fail(
    "slot left behind",
    `${name} stays on ${source}, and ${gone[0].workloadId} goes to ${host}`,
  );
}
