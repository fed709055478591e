import { readPlacementCall } from "../../core/domains/vms/placement-call.ts";
import { seeded } from "../../core/random.ts";
import { pause } from "../../runtime/timing.ts";
import type { Server } from "../server.ts";
import { loadPipeline } from "./scenery.ts";
import type { SimulatedCloud } from "./simulated-cloud.ts";

const size = (cpu: number, gib: number) => ({ cpu, memory: `${gib}Gi` });

/** None goes to az-b, so that the tour's refusal and its remedy stay as they were told. */
const wishes = [
  { name: "api", project: "shop", zone: "az-c", resources: size(4, 16), pipeline: "spread" },
  { name: "query", project: "analytics", zone: "az-a", resources: size(16, 128) },
  { name: "cache", project: "shop", zone: "az-a", resources: size(8, 64), pipeline: loadPipeline },
  { name: "encoder", project: "streaming", zone: "az-c", resources: size(8, 32) },
  { name: "warehouse", project: "shop", zone: "az-c", resources: size(32, 352), cells: 1 },
  { name: "runner", project: "builds", zone: "az-a", resources: size(4, 16) },
  { name: "batch", project: "shop", zone: "az-c", resources: size(8, 16), pipeline: loadPipeline },
];

const arrivalMs = 2500;
/** Counted in arrivals: how long a VM takes to boot, and how long it lives. */
const ages = { booted: 2, deleted: 42 };

/** VMs come and go, until the signal aborts. */
export async function runTraffic({ vms }: Server, cloud: SimulatedCloud, signal: AbortSignal) {
  const random = seeded(7);
  const idOf = (serial: number) => `${wishes[serial % wishes.length]?.name}-${100 + serial}`;
  for (let serial = 0; !signal.aborted; serial++) {
    const { name: _, ...wish } = wishes[serial % wishes.length] ?? {};
    const claim = vms.ledger.claims.get(idOf(serial - ages.booted));
    // A user of the demo may have deleted the pipeline or the host. The others carry on.
    await Promise.allSettled([
      vms.place(readPlacementCall(wish, () => idOf(serial))),
      claim && cloud.boot(claim.host, claim),
      cloud.remove(idOf(serial - ages.deleted)),
    ]);
    await pause(arrivalMs * (0.5 + random()), signal);
  }
}
