import { hostname } from "node:os";
import { ApiClient, type Endpoint } from "../../../adapters/kubernetes/client.ts";
import { RemoteStore } from "../../../adapters/kubernetes/remote-store.ts";
import type { KindName, Resource } from "../../../core/resources/kind.ts";
import { type VirtualNode, virtualNodeKind } from "../../../core/resources/virtual-node.ts";
import type { Log } from "../../../runtime/log.ts";
import { Mirror } from "../../../runtime/mirror.ts";
import { Election } from "../../../runtime/replicas/election.ts";
import { repeat } from "../../../runtime/timing.ts";
import type { Settings } from "./settings.ts";
import { Term } from "./term.ts";

/** Follows the VirtualNode, stands for election while it exists, and leads when elected. */
export async function runKubelet(
  settings: Settings,
  endpoint: Endpoint,
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  const { nodename, tenantNamespace: namespace, foreignClusterId } = settings;
  const leaseMs = settings.leaseSeconds * 1000;
  const local = new RemoteStore(new ApiClient(endpoint));
  const ballotBox = new RemoteStore(new ApiClient({ ...endpoint, timeoutMs: leaseMs * 0.3 }));
  let virtualNode: VirtualNode | undefined;
  let leading: Readonly<{ term: Term; uid: unknown; tenure: unknown }> | undefined;

  function take(_key: string, latest: VirtualNode | undefined): void {
    const { clusterID = foreignClusterId } = latest?.spec ?? {};
    virtualNode = clusterID === foreignClusterId ? latest : undefined;
    if (latest && !virtualNode) log.error({ clusterID }, "the VirtualNode is for another cluster");
    if (virtualNode && virtualNode.metadata.uid === leading?.uid) leading?.term.take(virtualNode);
  }
  const own = local.where({ fieldSelector: `metadata.name=${nodename}` });
  await new Mirror(own, virtualNodeKind, take, log, { namespace }).start(signal);
  if (!virtualNode) log.warn({ namespace, name: nodename }, "waiting for the VirtualNode");

  const election = new Election({
    store: {
      get: (ref) => ballotBox.get(ref),
      create: (kind: KindName, lease) => ballotBox.create(kind, ownedBy(virtualNode, lease)),
      replace: (kind, lease) => ballotBox.replace(kind, ownedBy(virtualNode, lease)),
    },
    ...{ name: `vk-${nodename}`, namespace, leaseMs, log, url: "", certificate: undefined },
    identity: `${hostname()}-${process.pid}`,
    now: () => performance.now(),
  });

  await repeat(leaseMs / 10, signal, async () => {
    if (virtualNode) await election.vote();
    const { tenure } = election;
    if (leading && (leading.tenure !== tenure || leading.uid !== virtualNode?.metadata.uid)) {
      await leading.term.end();
      leading = undefined;
    } else if (!leading && virtualNode && tenure?.isOurs) {
      const term = new Term(settings, endpoint, virtualNode, log);
      leading = { term, tenure, uid: virtualNode.metadata.uid };
    }
  });
  await leading?.term.end();
  await election.resign();
  await Promise.all([local.close(), ballotBox.close()]);
}

/** So that Kubernetes deletes the Lease with the VirtualNode. */
function ownedBy(owner: VirtualNode | undefined, lease: Resource): Resource {
  if (!owner) return lease;
  const { apiVersion, kind, metadata } = owner;
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  return { ...lease, metadata: { ...lease.metadata, ownerReferences } };
}
