import { VmKnowledgeBase } from "../core/domains/vms/knowledge.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import type { Domain } from "../core/engine/domain.ts";
import type { KnowledgeBase } from "../core/knowledge/knowledge-base.ts";
import type { Hypervisor } from "../core/resources/hypervisor.ts";
import { overcommitController } from "../features/discovery/overcommit-controller.ts";
import { runDecisionObjects } from "../features/placement/decision-objects.ts";
import { novaReader, vmRoutes } from "../features/placement/vm-routes.ts";
import { novaReconstructor } from "../features/reconstruction/reconstruct.ts";
import { HypervisorsByHost } from "../runtime/hypervisors-by-host.ts";
import type { Consumer, Feed } from "../runtime/mirror.ts";
import { Appraiser } from "../runtime/moves/appraiser.ts";
import { isBeingEvicted } from "../runtime/moves/evictions.ts";
import { AgentRoll } from "../runtime/scheduler/agent-roll.ts";
import { ReservationBook } from "../runtime/scheduler/reservation-book.ts";
import { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { vmFeeds } from "../runtime/scheduler/vm-feeds.ts";
import type { Assembly, Site } from "./assembly.ts";
import { historiesOf } from "./histories.ts";
import { assembleInventory } from "./inventory.ts";
import type { Shadowing } from "./shadow.ts";

/** The VM scheduler, with what feeds it, its routes and its controllers. */
export function assembleVms(
  site: Site,
  domain: Domain<VmTerms>,
  shadow: Shadowing,
  extracted: KnowledgeBase,
) {
  const { settings, mode, namespace, store, journal, cloud, writer, log } = site;
  const knowledge = new VmKnowledgeBase(extracted);
  const scheduler = new Scheduler({
    domain,
    knowledge,
    writer,
    claimMs: settings.claimSeconds * 1000,
    obstacle: (): string | undefined => site.obstacle() ?? inventory?.obstacle,
    blindSpot: (): string | undefined =>
      agents.areAllSilent ? "every agent is silent" : undefined,
    secondLook: cloud
      ? async (offered): Promise<string | undefined> => inventory?.secondLook(offered)
      : undefined,
    now: Date.now,
  });
  const { ledger } = scheduler;
  const silenceMs = settings.silenceSeconds * 1000;
  const agents = new AgentRoll({ ledger, silenceMs, log, now: () => performance.now() });
  const overcommit = overcommitController(store, settings.overcommitMappings, log);
  const inventory = assembleInventory(settings, { cloud, store, ledger, feeds: () => feeds, log });
  const reservations = new ReservationBook(ledger);
  const appraiser = new Appraiser({
    scheduler,
    store,
    journal,
    cloud,
    reservations,
    pipelines: { vms: settings.novaPipeline, slots: settings.reservationPipeline },
  });
  const evictions = new HypervisorsByHost(isBeingEvicted);
  const hypervisorConsumers: Consumer<Hypervisor>[] = [];
  function onHypervisor(name: string, hypervisor: Hypervisor | undefined): void {
    if (hypervisor) overcommit.notice(hypervisor);
    inventory?.notice(name, hypervisor);
    appraiser.notice(name, hypervisor);
    evictions.notice(name, hypervisor);
    for (const consume of hypervisorConsumers) consume(name, hypervisor);
  }
  const feeds: Feed[] = vmFeeds(
    store,
    ledger,
    { knowledge, agents, reservations, onHypervisor },
    log,
  );

  const readCall = novaReader(scheduler, settings);
  const assembly: Assembly = {
    schedulers: [scheduler],
    feeds,
    controllers: {
      decisions: (signal) =>
        runDecisionObjects({ store, journal, scheduler, field: "novaRaw", readCall, log }, signal),
      histories: historiesOf(site, scheduler),
      overcommit: overcommit.run,
      inventory: async (signal) => inventory?.run(signal),
    },
    watches: [
      (signal) => agents.listen(store, mode === "embedded" ? undefined : namespace, signal),
    ],
    routes: vmRoutes(scheduler, readCall, shadow?.standInFor(scheduler)),
  };
  const reconstructor = cloud && novaReconstructor({ cloud, scheduler, readCall });
  return {
    ...assembly,
    scheduler,
    reservations,
    inventory,
    reconstructor,
    appraiser,
    evictions,
    hypervisorConsumers,
  };
}
