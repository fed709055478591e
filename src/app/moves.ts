import { OpenStack } from "../adapters/openstack/client.ts";
import { Nova } from "../adapters/openstack/nova.ts";
import { Descheduler } from "../features/moves/descheduler.ts";
import { moveMeter } from "../features/moves/metrics.ts";
import { Mover } from "../features/moves/mover.ts";
import { novaCloud } from "../features/moves/nova-cloud.ts";
import type { MovePolicy } from "../features/moves/policy.ts";
import { rebalanceRoutes } from "../features/moves/rebalance-routes.ts";
import { Rebalancer } from "../features/moves/rebalancer.ts";
import { Records } from "../features/moves/records.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import type { assembleVms } from "./vms.ts";

/** The mover, over Nova or over the demo's cloud. */
export function assembleMoves(
  site: Site,
  vms: ReturnType<typeof assembleVms>,
  lastResort: () => ReadonlySet<string>,
): Assembly {
  const { store, metrics, log } = site;
  const { scheduler, appraiser, evictions } = vms;
  // A client of its own, so that moves never take turns from the inventory.
  const client = site.cloud && new OpenStack(site.cloud, { timeoutMs: 30_000, retries: 1 });
  const parts = {
    ...{ scheduler, appraiser, log },
    records: new Records(store),
    cloud: site.simulatedCloud ?? (client && novaCloud(new Nova(client))),
    policy: policyOf(site),
    isEvicting: (host: string) => evictions.has(host),
    lastResort,
    meter: moveMeter(metrics, scheduler.ledger),
  };
  const descheduler = new Descheduler({
    ...parts,
    metrics,
    isDryRun: !site.settings.disableDeschedulerDryRun,
    everyMs: site.settings.detectSeconds * 1000,
  });
  return {
    controllers: {
      moves: (signal) => new Mover(parts, signal).run(store),
      descheduler: (signal) => descheduler.run(store, signal),
    },
    routes: rebalanceRoutes(new Rebalancer(parts)),
  };
}

function policyOf(site: Site): MovePolicy {
  const { settings } = site;
  return {
    ban: banOf(site),
    maxMoves: settings.maxMoves,
    maxMovesPerHost: settings.maxMovesPerHost,
    maxAttempts: settings.moveAttempts,
    deadlineMs: settings.moveSeconds * 1000,
    pollMs: settings.cloudPollSeconds * 1000,
    keepMs: settings.deschedulingSeconds * 1000,
  };
}

export function banOf(site: Site): string | undefined {
  const { settings, cloud, simulatedCloud } = site;
  if (!isRunning(site, "moves")) return "the server to be started with its moves controller";
  const lacking = [
    !(cloud ?? simulatedCloud) && "--cloud",
    !settings.allowMoves && "--allow-moves",
  ];
  const flags = lacking.filter(Boolean).join(" and ");
  return flags ? `the server to be started with ${flags}` : undefined;
}
