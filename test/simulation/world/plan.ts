import { settingsSchema } from "../../../src/app/settings/schema.ts";
import type { Dice } from "../../support/dice.ts";
import { smallFlavor } from "../../support/openstack-state.ts";

export const projects = ["shop", "lab", "mail"];

export const flavors = [
  [2, 4],
  [4, 8],
  [2, 16],
  [8, 16],
].map(([vcpus, gib]) => ({
  ...smallFlavor,
  original_name: `c${vcpus}m${gib}`,
  vcpus,
  ram: gib * 1024,
}));

/** The size, limits and weather of one run. Many a fault is left out, so that the rest go deep. */
export function planFor({ between, chance, pick, maybe, times }: Dice) {
  const zones = chance(0.7) ? ["az-a"] : ["az-a", "az-b"];
  const perZone = { name: "zones", perLabel: "topology.kubernetes.io/zone" };
  return {
    zones,
    hosts: times(3 + zones.length, 4 + zones.length, (index) => ({
      name: `host-${index}`,
      zone: zones[index % zones.length],
      ...pick({ cpu: 16, gib: 32 }, { cpu: 16, gib: 48 }, { cpu: 24, gib: 64 }),
    })),
    replicas: chance(0.3) ? 2 : 1,
    workMs: pick(0, 0, 0.2, 1),
    stormMs: 1000 * between(20, 50),
    shortestPauseMs: pick(0, 1000, 1000),
    weather: {
      failed: pick(0, 0.01, 0.04),
      unknown: pick(0, 0.02, 0.08),
      slow: pick(0, 0.01, 0.04),
      crash: pick(0, 0.003, 0.01),
      migrationFails: pick(0, 0.1, 0.3),
    },
    maintenance: {
      maxParallelOperations: between(1, 3),
      maxUnavailable: maybe(0.3, between(1, 2)),
      berth: {
        drainDeadlineSeconds: pick(20, 90),
        budgets: chance(0.3)
          ? [{ ...perZone, maxParallelOperations: 1, oneAtATime: chance(0.5) }]
          : [],
      },
    },
    settings: settingsSchema.parse({
      allowMoves: true,
      novaPipeline: pick("keep-order", "pack", "spread"),
      reservationPipeline: pick("pack", "spread"),
      maxMoves: between(1, 3),
      maxMovesPerHost: between(1, 2),
      moveAttempts: 2,
      moveSeconds: 45,
      claimSeconds: 40,
      cloudPollSeconds: 5,
      leaseSeconds: 20,
    }),
  };
}

export type Plan = ReturnType<typeof planFor>;
