import { hypervisorKind, novaAnnotations } from "../core/resources/hypervisor.ts";
import { machinePoolKind } from "../core/resources/machine.ts";
import { nodeKind } from "../core/resources/node.ts";
import { hostRoutes } from "../features/fleet/host-routes.ts";
import type { AnyScheduler } from "../runtime/scheduler/scheduler.ts";
import type { Assembly, Site } from "./assembly.ts";
import type { assembleVms } from "./vms.ts";

/** The routes that show each domain's ledger. */
export function assembleFleet(
  { store, obstacle }: Site,
  schedulers: readonly AnyScheduler[],
  { hypervisorConsumers }: ReturnType<typeof assembleVms>,
): Assembly {
  /** By object, Nova's name for the host where that is another. */
  const aliases = new Map<string, string>();
  hypervisorConsumers.push((object, hypervisor) => {
    const host = hypervisor?.metadata.annotations?.[novaAnnotations.host];
    if (host && host !== object) aliases.set(object, host);
    else aliases.delete(object);
  });
  function objectOf(host: string): string {
    for (const [object, alias] of aliases) if (alias === host) return object;
    return host;
  }
  return {
    routes: hostRoutes({
      ...{ schedulers, store, obstacle },
      resourceOf(domain, name) {
        if (domain === "nova") return { kind: hypervisorKind, name: objectOf(name) };
        if (domain === "pods") return { kind: nodeKind, name };
        return domain === "machines" ? { kind: machinePoolKind, name } : undefined;
      },
    }),
  };
}
