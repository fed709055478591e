import { aMaintenanceConfig } from "../../support/maintenance.ts";
import { links } from "../machine/network.ts";
import type { World } from "../world/world.ts";
import * as operators from "./operators.ts";
import { boot, buildCloud, deleteServer, failHost } from "./servers.ts";

type Happening = (world: World) => unknown;

const aProcess = ({ berth, dice }: World) => dice.pick(...berth.processes);

async function outage({ clock, dice, network, trace }: World) {
  const [link, ms] = [dice.pick(...links), dice.pick(2000, 10_000, 35_000)];
  trace.note("outage", `${link}, ${ms} ms`);
  network.outages.add(link);
  await clock.sleep(ms);
  network.outages.delete(link);
}

/** Each with its weight. */
const happenings: Record<string, readonly [number, Happening]> = {
  arrival: [4, boot],
  burst: [1, (world) => Promise.all(world.dice.times(2, 4, () => boot(world)))],
  deletion: [5, deleteServer],
  slot: [4, (world) => operators.reserve(world, "host")],
  zoneHold: [1, (world) => operators.reserve(world, "zone")],
  release: [1, (world) => operators.withdraw(world, "Reservation")],
  drain: [5, operators.maintain],
  rebalancing: [2, operators.rebalance],
  descheduling: [2, operators.deschedule],
  cancel: [1, (world) => operators.withdraw(world, "Descheduling")],
  meddling: [2, operators.meddle],
  hostFailure: [1, failHost],
  crash: [1, (world) => world.berth.crash(aProcess(world), "out of the blue")],
  freeze: [1, (world) => world.berth.freeze(aProcess(world), world.dice.pick(3000, 25_000))],
  outage: [1, outage],
};

/** The storm: things happen, and go wrong. It resolves once the last of them has run its course. */
export async function tellStory(world: World, only: readonly string[] | undefined): Promise<void> {
  const { clock, dice, network, plan, trace } = world;
  buildCloud(world);
  await operators.create(world, aMaintenanceConfig(plan.maintenance));
  // Each run leaves some out, so that the others meet more often.
  const names = only ?? Object.keys(happenings).filter(() => dice.chance(0.75));
  const lots = names
    .map((name) => happenings[name])
    .flatMap(([weight, it]) => Array(weight).fill(it));
  await clock.sleep(1000);
  network.weather = plan.weather;
  clock.shortestPauseMs = plan.shortestPauseMs;
  const begun = [];
  while (clock.now < plan.stormMs) {
    begun.push(dice.pick(boot, ...lots)(world));
    await clock.sleep(dice.pick(20, 500, 2500, 6000));
  }
  network.clearUp();
  trace.tell(() => "the faults stop");
  await Promise.all(begun);
  clock.shortestPauseMs = 4000;
}
