import { OpenStack } from "../adapters/openstack/client.ts";
import { Nova } from "../adapters/openstack/nova.ts";
import { ApiError } from "../adapters/store/api-error.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import { MaintenanceController } from "../features/maintenance/controller.ts";
import { type Desk, drainRoutes } from "../features/maintenance/drain-routes.ts";
import { HypervisorSide } from "../features/maintenance/hypervisor-side.ts";
import { HypervisorIndex } from "../features/maintenance/machines.ts";
import { proverOf } from "../features/maintenance/prover.ts";
import { Surroundings } from "../features/maintenance/surroundings.ts";
import { maintenanceTelemetry } from "../features/maintenance/telemetry.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import { banOf } from "./moves.ts";
import { nodeDrainsFor, type PodParts } from "./node-drains.ts";
import { placesReservations } from "./reservations.ts";
import type { assembleVms } from "./vms.ts";

/** NodeMaintenances, for hypervisors and for nodes. Without the controller, only previews. */
export function assembleMaintenance(
  site: Site,
  vms: ReturnType<typeof assembleVms>,
  pods: PodParts,
) {
  const { settings, store, namespace, metrics, log } = site;
  const { scheduler, appraiser, evictions } = vms;
  const granting = isRunning(site, "maintenance");
  const cluster = granting ? site.cluster : undefined;
  const nova = site.cloud && new Nova(new OpenStack(site.cloud, { timeoutMs: 30_000, retries: 1 }));
  const restraints = { ban: banOf(site), isLeftToOperator: (host: string) => evictions.has(host) };

  let controller: MaintenanceController | undefined;
  let openDesk: (() => Promise<Desk>) | undefined;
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
    slotsFollow: placesReservations(site),
    appraise: (host, { spec, signal, isSettled }) =>
      appraiser.survey({ signal, allowCold: spec.berth?.allowCold }).host(host, isSettled),
  });

  async function serve(term: AbortSignal) {
    const nodes = cluster && (await nodeDrainsFor({ ...site, cluster }, pods, term));
    const provers = nodes ? [prover, nodes.prover] : [prover];
    const surroundings = new Surroundings(
      { store, cluster, hypervisors, notice, onNeed: nodes?.wake, log },
      term,
    );
    openDesk = async () => {
      await surroundings.ready();
      return { machines: surroundings.machines, provers, term };
    };
    if (!granting) return;
    const side = new HypervisorSide({
      ...restraints,
      prover,
      nova,
      waiting,
      records: surroundings.records,
      allowsMoves: settings.allowMoves,
    });
    const sides = nodes ? [side, nodes.side] : [side];
    const parts = { store, namespace, surroundings, provers, sides, onPhase, log };
    controller = new MaintenanceController(parts, term);
    await controller.run();
    [controller, openDesk] = [undefined, undefined];
  }

  function desk(): Promise<Desk> {
    if (openDesk) return openDesk();
    const why = site.obstacle() ?? "the fleet and its holds are still loading";
    throw new ApiError("ServiceUnavailable", `Berth is not ready: ${why}`);
  }

  const about = { namespace, granting, ...restraints, vmLedger: scheduler.ledger, nova };
  const assembly: Assembly = { watches: [serve], routes: drainRoutes({ ...about, desk, waiting }) };
  const waitingHosts = () => new Set(waiting().flatMap(({ hypervisor }) => hypervisor?.host ?? []));
  return { ...assembly, waitingHosts };
}
