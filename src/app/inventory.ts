import type { Cloud } from "../adapters/openstack/cloud.ts";
import type { Store } from "../adapters/store/store.ts";
import type { Ledger } from "../core/ledger/ledger.ts";
import { hypervisorKind } from "../core/resources/hypervisor.ts";
import { Inventory } from "../features/inventory/inventory.ts";
import type { Log } from "../runtime/log.ts";
import type { Feed } from "../runtime/mirror.ts";
import type { Settings } from "./settings/schema.ts";

type Parts = Readonly<{
  cloud: Cloud | undefined;
  store: Store;
  ledger: Ledger<unknown>;
  feeds(): readonly Feed[];
  log: Log;
}>;

/** Undefined where this server leaves the inventory, if there is one, to another. */
export function assembleInventory(settings: Settings, { feeds, ...parts }: Parts) {
  if (settings.observe || settings.disable.includes("inventory")) return undefined;
  return new Inventory({
    ...parts,
    pace: { pollMs: settings.cloudPollSeconds * 1000, sweepMs: settings.cloudSweepSeconds * 1000 },
    staleMs: settings.cloudStaleSeconds * 1000,
    claimMs: settings.claimSeconds * 1000,
    async caughtUpWith(written) {
      const signal = AbortSignal.timeout(5000);
      const feed = feeds().find(({ kind }) => kind === hypervisorKind);
      await feed?.caughtUpWith(written, signal);
      if (signal.aborted) throw new Error("the store's watch has not shown the last write");
    },
  });
}
