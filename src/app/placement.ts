import { loadCloud } from "../adapters/openstack/cloud-config.ts";
import { VmKnowledgeBase } from "../core/domains/vms/knowledge.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import type { Domain } from "../core/engine/domain.ts";
import type { Hypervisor } from "../core/resources/hypervisor.ts";
import { overcommitController } from "../features/discovery/overcommit-controller.ts";
import { runDecisionObjects } from "../features/placement/decision-objects.ts";
import { decisionRoutes } from "../features/placement/decision-routes.ts";
import { keepHistories } from "../features/placement/history-objects.ts";
import { reportPipelines } from "../features/placement/pipeline-status.ts";
import { statusRoute } from "../features/placement/status.ts";
import { observe } from "../features/placement/telemetry.ts";
import { novaReader, vmRoutes } from "../features/placement/vm-routes.ts";
import { novaReconstructor } from "../features/reconstruction/reconstruct.ts";
import { shadowReportRoute } from "../features/shadow/report-route.ts";
import type { Log } from "../runtime/log.ts";
import type { Metrics } from "../runtime/metrics.ts";
import type { Feed } from "../runtime/mirror.ts";
import type { Duty } from "../runtime/replicas/office.ts";
import { AgentRoll } from "../runtime/scheduler/agent-roll.ts";
import { JournalWriter } from "../runtime/scheduler/journal-writer.ts";
import { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { vmFeeds } from "../runtime/scheduler/vm-feeds.ts";
import type { Backend } from "./backend.ts";
import { assembleInventory } from "./inventory.ts";
import { assembleKnowledge } from "./knowledge.ts";
import type { ControllerName, Settings } from "./settings.ts";
import { assembleShadow } from "./shadow.ts";

type Parts = Backend &
  Readonly<{
    domain: Domain<VmTerms>;
    /** What keeps the whole server from answering. */
    obstacle(): string | undefined;
    metrics: Metrics;
    log: Log;
  }>;

/** The schedulers, with what feeds them, their routes and their controllers. */
export function assemblePlacement(settings: Settings, parts: Parts) {
  const { mode, namespace, store, journal, domain, obstacle, metrics, log } = parts;
  const knowledge = new VmKnowledgeBase();
  const writer = new JournalWriter(journal, log);
  const claimMs = settings.claimSeconds * 1000;
  const blindSpot = (): string | undefined =>
    agents.areAllSilent ? "every agent is silent" : undefined;
  const vms = new Scheduler({
    domain,
    knowledge,
    writer,
    claimMs,
    obstacle: (): string | undefined => obstacle() ?? inventory?.obstacle,
    blindSpot,
    secondLook: settings.cloud
      ? async (offered): Promise<string | undefined> => inventory?.secondLook(offered)
      : undefined,
    now: Date.now,
  });
  const silenceMs = settings.silenceSeconds * 1000;
  const agents = new AgentRoll({
    ledger: vms.ledger,
    silenceMs,
    log,
    now: () => performance.now(),
  });
  const overcommit = overcommitController(store, settings.overcommitMappings, log);
  const cloud = settings.cloud === undefined ? undefined : loadCloud(settings.cloud);
  const { ledger } = vms;
  const inventory = assembleInventory(settings, { cloud, store, ledger, feeds: () => feeds, log });
  function onHypervisor(name: string, hypervisor: Hypervisor | undefined): void {
    if (hypervisor) overcommit.notice(hypervisor);
    inventory?.notice(name, hypervisor);
  }
  const feeds: Feed[] = vmFeeds(store, vms, { knowledge, agents, onHypervisor }, log);
  const shadow = assembleShadow(settings, store, vms, log);
  if (shadow) feeds.push(shadow.feed);
  const schedulers = [vms];
  observe(schedulers, metrics, log);

  const readCall = novaReader(vms, settings);
  const sources = assembleKnowledge({ store, namespace, cloud, metrics, log });
  const reconstructor = cloud && novaReconstructor({ cloud, scheduler: vms, readCall });
  const history = {
    isOnByDefault: settings.history,
    keepMs: settings.historySeconds * 1000,
    withEvents: mode === "kubernetes",
  };
  const controllers: Record<ControllerName, Duty> = {
    "pipeline-status": (signal) => reportPipelines({ store, log }, domain, signal),
    decisions: (signal) =>
      runDecisionObjects({ store, journal, scheduler: vms, readCall, log }, signal),
    histories: (signal) => keepHistories({ store, scheduler: vms, log, ...history }, signal),
    overcommit: overcommit.run,
    inventory: async (signal) => inventory?.run(signal),
    datasources: sources.sync,
  };
  /** These write nothing, so they run in every mode. */
  const watches: Duty[] = [
    (signal) => agents.listen(store, mode === "embedded" ? undefined : namespace, signal),
  ];
  const routes = [
    ...vmRoutes(vms, readCall, shadow?.mode),
    shadowReportRoute(journal),
    ...decisionRoutes(journal, schedulers, reconstructor),
    ...sources.routes,
    statusRoute({
      mode,
      shadow: shadow !== undefined,
      namespace,
      feeds: [...feeds, inventory],
      schedulers,
    }),
  ];
  return { vms, schedulers, writer, feeds, controllers, watches, routes };
}
