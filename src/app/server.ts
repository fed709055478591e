import { readText } from "../adapters/files.ts";
import { loadCloud } from "../adapters/openstack/cloud-config.ts";
import type { Store } from "../adapters/store/store.ts";
import { settling } from "../adapters/store/store-views.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import { admission } from "../features/admission/admit.ts";
import { vetting } from "../features/admission/vet.ts";
import { faultsOfKpi } from "../features/kpis/standing.ts";
import { resourceRoutes } from "../features/resources/routes.ts";
import { Cleanup } from "../runtime/cleanup.ts";
import { startHttpServer } from "../runtime/http/server.ts";
import { whoamiRoute } from "../runtime/http/whoami.ts";
import type { Log } from "../runtime/log.ts";
import { Metrics } from "../runtime/metrics.ts";
import type { Feed } from "../runtime/mirror.ts";
import type { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { pause } from "../runtime/timing.ts";
import { accessControl } from "./access.ts";
import type { Simulation } from "./assembly.ts";
import { openBackend } from "./backend.ts";
import { consoleRoutes } from "./console-routes.ts";
import { loadDomains } from "./domains.ts";
import { healthRoutes } from "./health-routes.ts";
import { assembleOffice } from "./office.ts";
import { Replica } from "./replica.ts";
import type { Settings } from "./settings/schema.ts";
import type { Tokens } from "./tokens.ts";
import { startWebhook } from "./webhook.ts";

export type Server = Readonly<{
  url: string;
  store: Store;
  vms: Scheduler<VmTerms>;
  /** Resolves once it can place, or pass calls on. Until then it answers 503. */
  ready: Promise<void>;
  /** Resolves when somebody first opens the console. */
  visited: Promise<void>;
  /** Finishes the requests under way first. */
  close(): Promise<void>;
}>;

export async function startServer(
  settings: Settings,
  tokens: Tokens,
  log: Log,
  simulatedCloud?: Simulation,
): Promise<Server> {
  const cleanup = new Cleanup();
  try {
    return await assemble(settings, tokens, log, simulatedCloud, cleanup);
  } catch (error) {
    await cleanup.run();
    throw error;
  }
}

async function assemble(
  settings: Settings,
  tokens: Tokens,
  log: Log,
  simulatedCloud: Simulation | undefined,
  cleanup: Cleanup,
) {
  const authorize = accessControl(settings, tokens);
  const tls = readTls(settings);
  const domains = await loadDomains(settings.plugins);
  const admit = admission(Object.values(domains), faultsOfKpi);
  const metrics = new Metrics(settings.metricsPrefix);
  const backend = await openBackend(settings, cleanup);
  const { mode, store, namespace, ballotBox } = backend;
  const replica =
    ballotBox &&
    new Replica(settings, { store: ballotBox, namespace, tokens, certificate: tls?.cert, log });

  const cloud = settings.cloud === undefined ? undefined : loadCloud(settings.cloud);
  const ground = { ...backend, settings, cloud, simulatedCloud, metrics, log };
  const { features, office, problem } = assembleOffice(ground, domains, replica);
  const { vms, feeds } = features;
  metrics.gauge({ name: "leader", help: "1 on the replica that leads.", labels: [] }, () => [
    [{}, replica?.isLeading === false ? 0 : 1],
  ]);

  const vet = vetting({ ...backend, isHost: (name) => vms.ledger.reportOf(name) !== undefined });
  let onVisit = () => {};
  const visited = new Promise<void>((resolve) => {
    onVisit = resolve;
  });
  const routes = [
    ...consoleRoutes(onVisit),
    ...healthRoutes(problem, metrics),
    whoamiRoute,
    ...features.routes,
    ...resourceRoutes({
      store: mode === "embedded" ? store : readingOwnWrites(store, feeds),
      admit,
      vet,
      hostCount: () => vms.ledger.hostCount,
    }),
  ];
  const http = await startHttpServer({
    ...{ address: settings.listen, tls, routes, authorize, metrics, log },
    divert: replica && ((request, response) => replica.divert(request, response)),
    queueSeconds: settings.queueSeconds,
    durationMetric: "scheduler_api_request_duration_seconds",
  });
  try {
    const { mutations } = features;
    await startWebhook(settings, { ...backend, admit, vet, mutations, metrics, log }, cleanup);
    const followed = [...feeds, ...features.ownFeeds];
    cleanup.spawn((signal) => Promise.all(followed.map((feed) => feed.start(signal))));
    const election = replica?.join(http.url, cleanup);
    cleanup.spawn((signal) => office.run(election, signal));
  } finally {
    // Last in, so that requests end while all that they need still runs.
    cleanup.add(() => http.close());
  }
  const ready = new Promise<void>((resolve) => {
    cleanup.spawn(async (signal) => {
      while (problem() && !signal.aborted) await pause(20, signal);
      resolve();
    });
  });
  return { url: http.url, store, vms, ready, visited, close: () => cleanup.run() };
}

/** So that a placement straight after `apply` knows what was applied, as it does when embedded. */
function readingOwnWrites(store: Store, feeds: readonly Feed[]): Store {
  return settling(store, (kind, written) => {
    const following = feeds.filter((feed) => feed.kind === kind);
    return Promise.all(
      following.map((feed) => feed.caughtUpWith(written, AbortSignal.timeout(2000))),
    );
  });
}

function readTls({ tlsCert, tlsKey }: Settings) {
  if (!tlsCert || !tlsKey) return undefined;
  return { cert: readText(tlsCert), key: readText(tlsKey) };
}
