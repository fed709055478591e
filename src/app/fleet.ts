import { hypervisorKind } from "../core/resources/hypervisor.ts";
import { machinePoolKind } from "../core/resources/machine.ts";
import { nodeKind } from "../core/resources/node.ts";
import { hostRoutes } from "../features/fleet/host-routes.ts";
import { HypervisorsByHost } from "../runtime/hypervisors-by-host.ts";
import type { AnyScheduler } from "../runtime/scheduler/scheduler.ts";
import type { Assembly, Site } from "./assembly.ts";
import type { assembleVms } from "./vms.ts";

/** The routes that show each domain's ledger. */
export function assembleFleet(
  { store, obstacle }: Site,
  schedulers: readonly AnyScheduler[],
  { hypervisorConsumers }: ReturnType<typeof assembleVms>,
): Assembly {
  const names = new HypervisorsByHost();
  hypervisorConsumers.push((object, hypervisor) => names.notice(object, hypervisor));
  return {
    routes: hostRoutes({
      ...{ schedulers, store, obstacle },
      resourceOf(domain, name) {
        if (domain === "nova") return { kind: hypervisorKind, name: names.objectOf(name) };
        if (domain === "pods") return { kind: nodeKind, name };
        return domain === "machines" ? { kind: machinePoolKind, name } : undefined;
      },
    }),
  };
}
