import { refOf } from "../../../src/adapters/store/store.ts";
import { kindCalled } from "../../../src/core/resources/kinds.ts";
import { aMaintenance, readyOf } from "../../support/maintenance.ts";
import { aDescheduling } from "../../support/moves.ts";
import { isAlive } from "../world/nova.ts";
import { flavors, projects } from "../world/plan.ts";
import type { World } from "../world/world.ts";
import { boot } from "./servers.ts";

// What people ask of Berth.

export const create = ({ store }: World, object) => store.create(kindCalled(object.kind), object);

const refTo = (object) => refOf(kindCalled(object.kind), object);

async function remove({ store }: World, object) {
  if (await store.get(refTo(object))) await store.delete(refTo(object));
}

const nameFor = ({ trace }: World, stem: string, event: string) =>
  `${stem}-${(trace.counts.get(event) ?? 0) + 1}`;

/** A slot or a zone hold, which its project often goes on to use. */
export async function reserve(world: World, scope: "host" | "zone"): Promise<void> {
  const { clock, dice, plan, trace } = world;
  const [flavor, project] = [dice.pick(...flavors), dice.pick(...projects)];
  const zone = dice.pick(...plan.zones);
  const count = scope === "zone" ? dice.between(2, 4) : dice.pick(1, 1, 2);
  const resources = { cpu: count * flavor.vcpus, memory: `${(count * flavor.ram) / 1024}Gi` };
  const within = (most: number) =>
    new Date(Date.now() + dice.between(5, most) * 1000).toISOString();
  const event = scope === "zone" ? "zone hold" : "slot";
  const name = nameFor(world, scope === "zone" ? "hold" : "slot", event);
  const spec = {
    ...{ type: "CommittedResourceReservation", resources, availabilityZone: zone },
    ...dice.pick({}, {}, {}, {}, { startTime: within(20) }, { endTime: within(60) }),
    committedResourceReservation: { projectID: project },
    berth: { scope, countsRunning: scope === "host" && dice.chance(0.2) },
  };
  trace.note(event, `${name}, ${JSON.stringify(spec)}`);
  const { apiVersion, kind } = kindCalled("Reservation");
  await create(world, { apiVersion, kind, metadata: { name }, spec });
  await clock.sleep(dice.between(500, 5000));
  await Promise.all(dice.times(0, 2, () => boot(world, { flavor, project, zone })));
}

/** Ends once the work is done, or is called off before that. A few are forgotten. */
export async function maintain(world: World): Promise<void> {
  const { clock, dice, plan, store, trace } = world;
  const slotHosts = [...store.all("Reservation").values()].flatMap((it) => it.status?.host ?? []);
  const host = dice.pick(...plan.hosts.map((it) => it.name), ...slotHosts);
  const name = nameFor(world, "drain", "drain");
  const berth = { skipFitCheck: dice.chance(0.1) };
  trace.note("drain", `${name} of ${host} ${JSON.stringify(berth)}`);
  const request = await create(world, aMaintenance(host, { berth }, { name }));
  if (dice.chance(0.1)) return;
  const phase = async () => readyOf(await store.get(refTo(request)))?.reason;
  const until = clock.now + 1000 * dice.pick(dice.between(1, 15), 40);
  while (clock.now < until && (await phase()) !== "Ready") await clock.sleep(1000);
  if ((await phase()) === "Ready") await clock.sleep(dice.between(100, 10_000));
  trace.note(`drain ended while ${(await phase()) ?? "Pending"}`, name);
  await remove(world, request);
}

export async function rebalance({ berth, clock, dice, trace }: World): Promise<void> {
  const wish = { goal: dice.pick("even", "empty"), cooldownSeconds: dice.pick(0, 30), apply: true };
  const reply = await berth.ask("POST", "/v1/rebalance", wish);
  if (!reply?.json.plan) return;
  trace.note("rebalancing", `${wish.goal}, ${reply.json.moves.length} moves`);
  if (dice.chance(0.7)) return;
  await clock.sleep(dice.between(10, 8000));
  if (await berth.ask("DELETE", "/v1/rebalance")) trace.note("rebalancing cancelled");
}

export async function deschedule(world: World): Promise<void> {
  const { cloud, dice, plan, trace } = world;
  const server = dice.pick(...[...cloud.servers.values()].filter(isAlive));
  if (!server) return;
  const spec = { ref: server.id, targetHost: dice.maybe(0.3, dice.pick(...plan.hosts).name) };
  const name = nameFor(world, "move", "descheduling");
  trace.note("descheduling", `${name} of ${server.id} to ${spec.targetHost ?? "any host"}`);
  await create(world, aDescheduling(name, spec));
}

export async function withdraw(world: World, kind: string): Promise<void> {
  const object = world.dice.pick(...world.store.all(kind).values());
  if (!object) return;
  world.trace.note(`${kind} deleted`, object.metadata.name);
  await remove(world, object);
}

/** Another controller writes to the objects that Berth is working on. */
export async function meddle({ clock, dice, store }: World): Promise<void> {
  const kind = dice.pick("Hypervisor", "Reservation", "NodeMaintenance", "Descheduling");
  for (let round = 0; round < 5; round++) {
    const object = dice.pick(...store.all(kind).values());
    const metadata = { annotations: { "example.com/seen": `${clock.now}` } };
    if (object) await store.patch(refTo(object), { metadata });
    await clock.sleep(dice.between(5, 300));
  }
}
