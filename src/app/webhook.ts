import { join } from "node:path";
import { readText } from "../adapters/files.ts";
import type { Store } from "../adapters/store/store.ts";
import { sameJson } from "../core/json.ts";
import { messageOf } from "../core/problems.ts";
import type { Admit, Vet } from "../core/resources/admission.ts";
import type { KeyPair } from "../features/admission/certificates.ts";
import { webhookRoutes } from "../features/admission/webhook-routes.ts";
import { ensureTrust, shareTrust } from "../features/admission/webhook-trust.ts";
import type { Cleanup } from "../runtime/cleanup.ts";
import type { Route } from "../runtime/http/route.ts";
import { startHttpServer } from "../runtime/http/server.ts";
import type { Log } from "../runtime/log.ts";
import type { Metrics } from "../runtime/metrics.ts";
import { repeat } from "../runtime/timing.ts";
import type { Settings } from "./settings/schema.ts";

type Parts = Readonly<{
  store: Store;
  namespace: string;
  admit: Admit;
  vet: Vet;
  mutations: readonly Route[];
  metrics: Metrics;
  log: Log;
}>;

/** Serves admission on a port of its own. Every replica does, whoever leads. */
export async function startWebhook(settings: Settings, parts: Parts, cleanup: Cleanup) {
  const { webhookListen: address, webhookCertDir: folder, webhookName } = settings;
  const { store, namespace, admit, vet, mutations, metrics, log } = parts;
  if (!address) return;
  const server = await startHttpServer({
    address,
    tls: {},
    routes: [...webhookRoutes(admit, vet), ...mutations],
    authorize: () => ({ role: "reader" }),
    queueSeconds: settings.queueSeconds,
    durationMetric: "webhook_request_duration_seconds",
    metrics,
    log,
  });
  cleanup.add(() => server.close());

  let serving: KeyPair | undefined;
  let lastFailure: string | undefined;
  async function refresh() {
    try {
      const pair = folder
        ? { cert: readText(join(folder, "tls.crt")), key: readText(join(folder, "tls.key")) }
        : await ensureTrust(store, webhookName, namespace);
      if (!sameJson(pair, serving)) {
        server.useCertificate(pair);
        serving = pair;
        log.info({ webhook: server.url }, "the webhook has a new certificate");
      }
      if (!folder && mutations.length > 0) await shareTrust(store, webhookName);
      lastFailure = undefined;
    } catch (error) {
      const cause = messageOf(error);
      if (cause !== lastFailure) log.warn({ cause }, "cannot get the webhook's certificate");
      lastFailure = cause;
    }
  }
  cleanup.spawn((signal) => repeat(5000, signal, refresh));
}
