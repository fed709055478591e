import { PodDrain } from "../adapters/kubernetes/pod-drain.ts";
import type { Store } from "../adapters/store/store.ts";
import { namespaceKind } from "../core/resources/namespace.ts";
import { reportNoCluster, VirtualNodeController } from "../features/virtual-nodes/controller.ts";
import { labelNamespaces } from "../features/virtual-nodes/opt-in.ts";
import { mutationRoute } from "../features/virtual-nodes/webhook.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";

/** Other clusters as Nodes of this one. */
export function assembleVirtualNodes(site: Site): Assembly {
  const { settings, store, cluster, namespace, metrics, log } = site;
  if (!isRunning(site, "virtual-nodes")) return {};
  if (!cluster) {
    return { controllers: { "virtual-nodes": (signal) => reportNoCluster(store, log, signal) } };
  }
  let { clusterId } = settings;
  const home = async () => {
    clusterId ??= await idOf(cluster);
    return { clusterId, namespace, role: settings.virtualKubeletRole };
  };
  const defaults = {
    containerImage: settings.virtualKubeletImage,
    imagePullSecrets: settings.virtualKubeletPullSecrets.map((name) => ({ name })),
  };
  const parts = { cluster, drain: new PodDrain(cluster), home, defaults, log };

  let controller: VirtualNodeController | undefined;
  metrics.gauge(
    { name: "virtual_nodes", help: "VirtualNodes, by their condition Node.", labels: ["status"] },
    () => controller?.counts.map(([status, count]) => [{ status }, count]) ?? [],
  );
  const serve = async (signal: AbortSignal) => {
    controller = new VirtualNodeController({ ...parts, signal });
    await Promise.all([controller.run(), labelNamespaces(cluster, log, signal)]);
    controller = undefined;
  };
  return { controllers: { "virtual-nodes": serve }, mutations: [mutationRoute(cluster)] };
}

/** A name that lasts as long as the cluster, and is short enough to end a namespace's. */
async function idOf(cluster: Store): Promise<string> {
  const uid = (await cluster.get({ kind: namespaceKind, name: "kube-system" }))?.metadata.uid;
  if (!uid) throw new Error("this cluster has no namespace kube-system; give --cluster-id");
  return uid.slice(0, 8);
}
