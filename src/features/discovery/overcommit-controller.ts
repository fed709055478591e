import type { Store } from "../../adapters/store/store.ts";
import {
  mappingPatch,
  type OvercommitMapping,
} from "../../core/domains/vms/overcommit-mappings.ts";
import { type Hypervisor, hypervisorKind } from "../../core/resources/hypervisor.ts";
import type { Log } from "../../runtime/log.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";

/** `notice` takes every Hypervisor as it changes; only `run` writes. */
export function overcommitController(
  store: Store,
  mappings: readonly OvercommitMapping[],
  log: Log,
) {
  async function reconcile(name: string) {
    const ref = { kind: hypervisorKind, name };
    const hypervisor = hypervisorKind.schema.safeParse(await store.get(ref)).data;
    const patch = hypervisor && mappingPatch(hypervisor, mappings);
    if (patch) await store.patch(ref, patch);
  }
  const loop = new ReconcileLoop("overcommit", reconcile, log);
  return {
    notice(hypervisor: Hypervisor): void {
      if (mappingPatch(hypervisor, mappings)) loop.mark(hypervisor.metadata.name);
    },
    run: (signal: AbortSignal) => loop.run(signal),
  };
}
