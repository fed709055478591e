import type { World } from "../world/world.ts";
import { isThere, reasonOf } from "./books.ts";

// No maintenance budget or move limit is exceeded, and a host that is called ready is empty.

/** Those that have a host's turn, by their status or by a plan in the journal. */
export function grantedIn({ store, journal }: World) {
  return [...store.all("NodeMaintenance").values()].filter((request) => {
    const { metadata, spec } = request;
    const phase = reasonOf(request) ?? "Pending";
    if (metadata.deletionTimestamp || phase === "DrainFailed") return false;
    const attempt = Number(metadata.annotations?.["berth/failed-drains"] ?? 0) + 1;
    const plan = journal.holds.get(`nova/closure/${spec.nodeName}`)?.requestId;
    return phase !== "Pending" || plan === `${metadata.uid}.${attempt}`;
  });
}

export function checkMaintenance(world: World): void {
  const { cloud, plan } = world;
  const granted = grantedIn(world);
  const hosts = granted.map((it) => cloud.hosts.get(it.spec.nodeName));
  const exceed = (what: string) =>
    world.fail("budget exceeded", `${what}: ${granted.map((it) => it.metadata.name).join(", ")}`);
  if (new Set(hosts).size < hosts.length) exceed("one request for each host");
  if (hosts.length > plan.maintenance.maxParallelOperations) exceed("maxParallelOperations");
  const [budget] = plan.maintenance.berth.budgets;
  const zones = new Set(hosts.map((it) => it.zone));
  if (budget && zones.size < hosts.length) exceed("one host in each zone");
  if (budget?.oneAtATime && zones.size > 1) exceed("one zone at a time");

  for (const { metadata, spec } of granted.filter((it) => reasonOf(it) === "Ready")) {
    const left = [...cloud.servers.values()].find(
      (it) => isThere(it) && it.host?.name === spec.nodeName,
    );
    if (left) world.fail("ready too early", `${metadata.name} is Ready with ${left.id}`);
  }
}

/** A host that was not down already has just been granted. */
export function checkUnavailable(world: World, host: string): void {
  const { maxUnavailable } = world.plan.maintenance;
  const others = grantedIn(world).filter((it) => it.spec.nodeName !== host);
  if (!(others.length >= maxUnavailable)) return;
  world.fail("budget exceeded", `maxUnavailable: ${host} beside ${others.length} more`);
}

/** Nova has just accepted a migration. */
export function checkMigration(world: World, { server, source, target }): void {
  const { journal, nova, plan } = world;
  const { maxMoves, maxMovesPerHost } = plan.settings;
  const intent = journal.holds.get(`nova/move/${server.id}`);
  if (!intent?.startedAt || intent.host !== target.name) {
    world.fail("unjournalled move", `${server.id} to ${target.name}`);
  }
  const running = [...nova.migrating].filter((it) => it.server.taskState);
  const through = (host) => running.filter((it) => it.source === host || it.target === host).length;
  if (running.length > maxMoves || Math.max(through(source), through(target)) > maxMovesPerHost) {
    const moves = running.map(
      (it) => `${it.server.id} from ${it.source.name} to ${it.target.name}`,
    );
    world.fail(
      "move limit exceeded",
      `${maxMoves}, ${maxMovesPerHost} a host: ${moves.join(", ")}`,
    );
  }
}
