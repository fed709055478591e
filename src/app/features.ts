import { pipelineKind } from "../core/resources/pipeline.ts";
import { decisionRoutes } from "../features/placement/decision-routes.ts";
import { pipelineRoute } from "../features/placement/pipeline-route.ts";
import { reportPipelines } from "../features/placement/pipeline-status.ts";
import { releaseRoute } from "../features/placement/release-route.ts";
import { statusRoute } from "../features/placement/status.ts";
import { observe } from "../features/placement/telemetry.ts";
import { shadowReportRoute } from "../features/shadow/report-route.ts";
import { type Feed, Mirror } from "../runtime/mirror.ts";
import type { AnyScheduler } from "../runtime/scheduler/scheduler.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import type { Domains } from "./domains.ts";
import { assembleFleet } from "./fleet.ts";
import { assembleKnowledge } from "./knowledge.ts";
import { assembleKpis } from "./kpis.ts";
import { assembleMachines } from "./machines.ts";
import { assembleMaintenance } from "./maintenance.ts";
import { assembleMoves } from "./moves.ts";
import { assemblePods } from "./pods.ts";
import { assembleReservations } from "./reservations.ts";
import { controllerNames } from "./settings/server.ts";
import { assembleShadow } from "./shadow.ts";
import { assembleStorage } from "./storage.ts";
import { assembleVirtualNodes } from "./virtual-nodes.ts";
import { assembleVms } from "./vms.ts";
import { assembleWhatIf } from "./what-if.ts";

/** Every feature of the server, and what their schedulers have in common. */
export function assembleFeatures(site: Site, domains: Domains) {
  const knowledge = assembleKnowledge(site);
  const shadow = assembleShadow(site);
  const vms = assembleVms(site, domains.vms, shadow, knowledge.extracted);
  const storage = assembleStorage(site, domains, knowledge, shadow);
  const reservations = assembleReservations(site, vms);
  const features: Assembly[] = [vms, reservations, ...storage, shadow ?? {}, knowledge];
  features.push(assembleKpis(site, knowledge, vms.scheduler.ledger));
  const pods = assemblePods(site, domains.pods);
  if (pods) features.push(pods);
  features.push(assembleMachines(site, domains.machines));
  const maintenance = assembleMaintenance(site, vms, { domain: domains.pods, binding: pods });
  features.push(maintenance, assembleMoves(site, vms, maintenance.waitingHosts));
  features.push(assembleWhatIf(site, vms, maintenance.waitingHosts));
  features.push(assembleVirtualNodes(site));

  const { mode, namespace, journal, metrics, log } = site;
  const schedulers = features.flatMap((it) => it.schedulers ?? []);
  const feeds = [...features.flatMap((it) => it.feeds ?? []), pipelineFeed(site, schedulers)];
  const ownFeeds = features.flatMap((it) => it.ownFeeds ?? []);
  observe(schedulers, metrics, log);
  const about = { mode, shadow: shadow !== undefined, namespace };
  features.push(assembleFleet(site, schedulers, vms));
  features.push({
    controllers: {
      "pipeline-status": (signal) => reportPipelines(site, schedulers, knowledge.extracted, signal),
    },
    routes: [
      releaseRoute(
        vms.scheduler,
        storage.map((it) => it.scheduler),
      ),
      shadowReportRoute(journal),
      pipelineRoute(schedulers, knowledge.extracted),
      ...decisionRoutes(journal, schedulers, vms.reconstructor),
      statusRoute({
        ...about,
        feeds: [
          ...feeds,
          ...ownFeeds,
          vms.inventory,
          reservations.limes,
          ...storage.map((it) => it.pools),
        ],
        schedulers,
      }),
    ],
  });

  const running = controllerNames.filter((name) => isRunning(site, name));
  const duties = features.flatMap(({ watches = [], controllers = {} }) => [
    ...watches,
    ...running.flatMap((name) => controllers[name] ?? []),
  ]);
  const routes = features.flatMap((it) => it.routes ?? []);
  const mutations = features.flatMap((it) => it.mutations ?? []);
  return { vms: vms.scheduler, schedulers, feeds, ownFeeds, duties, routes, mutations };
}

function pipelineFeed({ store, log }: Site, schedulers: readonly AnyScheduler[]): Feed {
  return new Mirror(
    store,
    pipelineKind,
    (name, pipeline) => {
      for (const { pipelines } of schedulers) pipelines.set(name, pipeline?.spec);
    },
    log,
    { optional: true },
  );
}
