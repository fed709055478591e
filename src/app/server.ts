import { setMaxListeners } from "node:events";
import type { Store } from "../adapters/store/store.ts";
import { VmKnowledgeBase } from "../core/domains/vms/knowledge.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import { admission } from "../features/admission/admit.ts";
import { decisionRoutes } from "../features/placement/decision-routes.ts";
import { reportPipelines } from "../features/placement/pipeline-status.ts";
import { statusRoute } from "../features/placement/status.ts";
import { observe } from "../features/placement/telemetry.ts";
import { vmRoutes } from "../features/placement/vm-routes.ts";
import { resourceRoutes } from "../features/resources/routes.ts";
import { Cleanup } from "../runtime/cleanup.ts";
import { readText } from "../runtime/files.ts";
import { startHttpServer } from "../runtime/http/server.ts";
import type { Log } from "../runtime/log.ts";
import { Metrics } from "../runtime/metrics.ts";
import { JournalWriter } from "../runtime/scheduler/journal-writer.ts";
import { keepPruning } from "../runtime/scheduler/pruning.ts";
import { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { vmFeeds } from "../runtime/scheduler/vm-feeds.ts";
import { repeat } from "../runtime/timing.ts";
import { accessControl } from "./access.ts";
import { openBackend } from "./backend.ts";
import { healthRoutes } from "./health-routes.ts";
import { vmDomainWith } from "./plugins.ts";
import type { Settings } from "./settings.ts";
import type { Tokens } from "./tokens.ts";

export type Server = Readonly<{
  url: string;
  store: Store;
  vms: Scheduler<VmTerms>;
  /** Resolves once it can place. Until then it answers 503. */
  ready: Promise<void>;
  /** Finishes the requests under way first. */
  close(): Promise<void>;
}>;

const tickMs = 250;

export async function startServer(settings: Settings, tokens: Tokens, log: Log): Promise<Server> {
  const cleanup = new Cleanup();
  try {
    return await assemble(settings, tokens, log, cleanup);
  } catch (error) {
    await cleanup.run();
    throw error;
  }
}

async function assemble(settings: Settings, tokens: Tokens, log: Log, cleanup: Cleanup) {
  const authorize = accessControl(settings, tokens);
  const tls = readTls(settings);
  const domain = await vmDomainWith(settings.plugins);
  const { mode, store, journal } = openBackend(settings, cleanup);
  const metrics = new Metrics(settings.metricsPrefix);

  const knowledge = new VmKnowledgeBase();
  const writer = new JournalWriter(journal, log);
  const claimMs = settings.claimSeconds * 1000;
  const vms = new Scheduler({ domain, knowledge, writer, claimMs, now: Date.now });
  const feeds = vmFeeds(store, vms, knowledge, log);
  const schedulers = [vms];
  observe(schedulers, metrics, log);

  const routes = [
    ...healthRoutes(() => vms.problem, metrics),
    ...vmRoutes(vms, settings),
    ...decisionRoutes(journal, schedulers),
    statusRoute({ mode, feeds, schedulers }),
    ...resourceRoutes({
      store,
      admit: admission([domain]),
      hostCount: () => vms.ledger.hostCount,
    }),
  ];

  const stop = new AbortController();
  const { signal } = stop;
  setMaxListeners(0, signal);
  const jobs: Promise<unknown>[] = [];
  const ready = (async () => {
    await journal.takeOver();
    await Promise.all(feeds.map((feed) => feed.start(signal)));
    if (signal.aborted) return;
    await vms.open(journal);
    jobs.push(
      repeat(tickMs, signal, () => vms.tick()),
      keepPruning(journal, settings, log, signal),
      reportPipelines({ store, log }, domain, signal),
    );
  })();
  cleanup.add(async () => {
    stop.abort();
    await Promise.allSettled([ready]);
    await Promise.all(jobs);
    await vms.tick();
  });

  const address = settings.listen;
  const http = await startHttpServer({ address, tls, routes, authorize, metrics, log });
  cleanup.add(() => http.close());
  return { url: http.url, store, vms, ready, close: () => cleanup.run() };
}

function readTls({ tlsCert, tlsKey }: Settings) {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new Error("--tls-cert and --tls-key go together");
  return { cert: readText(tlsCert), key: readText(tlsKey) };
}
