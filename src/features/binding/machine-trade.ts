import { hasReason } from "../../adapters/store/api-error.ts";
import { keyOf, refOf, type Store } from "../../adapters/store/store.ts";
import { machinePipeline } from "../../core/domains/machines/domain.ts";
import { type MachineTerms, poolOf, workloadOf } from "../../core/domains/machines/machine.ts";
import { sameJson } from "../../core/json.ts";
import { type Machine, machineKind } from "../../core/resources/machine.ts";
import type { Log } from "../../runtime/log.ts";
import type { MachineFeeds } from "../../runtime/scheduler/machine-feeds.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { Courier, reread } from "./courier.ts";
import { EventOutbox } from "./event-outbox.ts";
import { refusalMessage } from "./refusal-message.ts";
import type { Clerk, Trade } from "./trade.ts";

type Parts = Readonly<{
  cluster: Store;
  scheduler: Scheduler<MachineTerms>;
  feeds: MachineFeeds;
  log: Log;
}>;

export function machineTrade(parts: Parts): Trade<MachineTerms, Machine> {
  const { scheduler, feeds, log } = parts;
  return {
    ...{ noun: "machine", scheduler, pipeline: machinePipeline, feeds, farSightedSteps: [], log },
    workloadOf: (machine) => workloadOf(keyOf(machine.metadata), machine, feeds.classes),
    priorityOf: () => 0,
    listen({ subject, hosts }) {
      feeds.on("machine", subject).on("pool", hosts);
      return () => feeds.off("machine", subject).off("pool", hosts);
    },
    clerkFor: (term, isBusy) => machineClerk(parts, term, isBusy),
  };
}

/** A Machine's status has no place for a scheduler's word, so its owner is told by Events alone. */
function machineClerk(
  { cluster, log }: Parts,
  term: AbortSignal,
  isBusy: () => boolean,
): Clerk<MachineTerms, Machine> {
  const write = (machine: Machine, pool: string) => assign(cluster, machine, pool);
  const courier = new Courier(cluster, { kind: machineKind, hostOf: poolOf, write }, term);
  const events = new EventOutbox(cluster, log, isBusy, term);
  return {
    async bind(machine, _, { claim, isWanted }) {
      const isBound = await courier.bind(machine, claim.host, isWanted);
      if (isBound) events.bound(machine, claim.host);
      return isBound;
    },
    async tellRefusal(machine, _, decision) {
      events.unbound(machine, refusalMessage(decision, "pool"));
      return true;
    },
    tellFailure: async (machine, message) => events.unbound(machine, message),
  };
}

/**
 * Guarded by the version, so that it never overwrites another scheduler's choice. Controllers write
 * to a new machine at once, so it goes on after a conflict if what was judged has not changed.
 */
async function assign(
  store: Store,
  judged: Machine,
  pool: string,
  version = judged.metadata.resourceVersion,
): Promise<void> {
  const patch = {
    metadata: { resourceVersion: version },
    spec: { machinePoolRef: { name: pool } },
  };
  try {
    await store.patch(refOf(machineKind, judged), patch);
  } catch (error) {
    const now = hasReason(error, "Conflict") && (await reread(store, machineKind, judged));
    if (!now || now.metadata.deletionTimestamp || !sameJson(now.spec, judged.spec)) throw error;
    if (now.metadata.resourceVersion === version) throw error;
    await assign(store, judged, pool, now.metadata.resourceVersion);
  }
}
