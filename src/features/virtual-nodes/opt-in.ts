import type { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import { refAt } from "../../adapters/store/store.ts";
import { namespaceKind } from "../../core/resources/namespace.ts";
import {
  namespaceOffloadingKind,
  offloadingName,
} from "../../core/resources/namespace-offloading.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";

/** The API server calls the pod webhook only for the namespaces that have it. The name is Liqo's. */
const optInLabel = "liqo.io/scheduling-enabled";

/** Keeps the label on just the namespaces that have a NamespaceOffloading. */
export async function labelNamespaces(
  store: RemoteStore,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  const labelled = new Set<string>();
  async function reconcile(namespace: string) {
    const consent = await store.get({
      kind: namespaceOffloadingKind,
      name: offloadingName,
      namespace,
    });
    if (labelled.has(namespace) === (consent !== undefined)) return;
    const metadata = { labels: { [optInLabel]: consent ? "true" : null } };
    await store
      .patch({ kind: namespaceKind, name: namespace }, { metadata })
      .catch((error: unknown) => {
        if (!hasReason(error, "NotFound")) throw error;
      });
  }
  const loop = new ReconcileLoop("namespace-labels", reconcile, log);
  const onNamespace = (name: string, namespace: unknown) => {
    if (namespace) labelled.add(name);
    else labelled.delete(name);
    loop.mark(name);
  };
  const onConsent = (key: string) => loop.mark(refAt(namespaceOffloadingKind, key).namespace ?? "");
  const mirrors = [
    new Mirror(
      store.where({ labelSelector: `${optInLabel}=true` }),
      namespaceKind,
      onNamespace,
      log,
    ),
    new Mirror(store, namespaceOffloadingKind, onConsent, log, { optional: true }),
  ];
  await Promise.all(mirrors.map((it) => it.start(signal)));
  await loop.run(signal);
}
