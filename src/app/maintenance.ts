import { OpenStack } from "../adapters/openstack/client.ts";
import { Nova } from "../adapters/openstack/nova.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import { MaintenanceController } from "../features/maintenance/controller.ts";
import { HypervisorSide } from "../features/maintenance/hypervisor-side.ts";
import { HypervisorIndex } from "../features/maintenance/machines.ts";
import { proverOf } from "../features/maintenance/prover.ts";
import { Surroundings } from "../features/maintenance/surroundings.ts";
import { maintenanceTelemetry } from "../features/maintenance/telemetry.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import { banOf } from "./moves.ts";
import type { assembleVms } from "./vms.ts";

/** NodeMaintenances, for hypervisors and for nodes. */
export function assembleMaintenance(site: Site, vms: ReturnType<typeof assembleVms>) {
  const { settings, store, namespace, metrics, log } = site;
  const { scheduler, appraiser, evictions } = vms;
  const isActing = isRunning(site, "maintenance");
  const cluster = isActing ? site.cluster : undefined;
  const nova = site.cloud && new Nova(new OpenStack(site.cloud, { timeoutMs: 30_000, retries: 1 }));
  let controller: MaintenanceController | undefined;
  const notice = (names: readonly string[]) => controller?.notice(names);
  const waiting = () => controller?.waiting ?? [];
  const requests = () => controller?.book.all ?? [];
  const onPhase = maintenanceTelemetry({ metrics, log, cluster, requests });
  const hypervisors = new HypervisorIndex(scheduler.ledger, notice);
  vms.hypervisorConsumers.push((name, hypervisor) => hypervisors.notice(name, hypervisor));

  const prover = proverOf<VmTerms>({
    scheduler,
    hostOf: ({ hypervisor }) => hypervisor?.host,
    closes: () => true,
    appraise: (host, { spec, signal, isSettled }) =>
      appraiser.survey({ signal, allowCold: spec.berth?.allowCold }).host(host, isSettled),
  });

  async function serve(term: AbortSignal) {
    const surroundings = new Surroundings({ store, cluster, hypervisors, notice, log }, term);
    const side = new HypervisorSide({
      ...{ prover, nova, waiting, records: surroundings.records },
      allowsMoves: settings.allowMoves,
      ban: banOf(site),
      isLeftToOperator: (host) => evictions.has(host),
    });
    const parts = {
      store,
      namespace,
      surroundings,
      provers: [prover],
      sides: [side],
      onPhase,
      log,
    };
    controller = new MaintenanceController(parts, term);
    await controller.run();
    controller = undefined;
  }

  const assembly: Assembly = { controllers: { maintenance: serve } };
  const waitingHosts = () => new Set(waiting().flatMap(({ hypervisor }) => hypervisor?.host ?? []));
  return { ...assembly, waitingHosts };
}
