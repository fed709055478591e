import type { DrainSurvey, PodDrain } from "../../adapters/kubernetes/pod-drain.ts";
import type { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import type { Ref } from "../../adapters/store/store.ts";
import { parse } from "../../core/problems.ts";
import type { Kind, Resource } from "../../core/resources/kind.ts";
import type { Lease } from "../../core/resources/lease.ts";
import { type Node, nodeKind } from "../../core/resources/node.ts";
import { virtualNodeLabel } from "../../core/resources/offloading-names.ts";
import {
  heartbeatRefOf,
  ownNodeLabels,
  type VirtualNode,
} from "../../core/resources/virtual-node.ts";
import { selects } from "../../core/selector.ts";
import {
  type Deployment,
  deploymentKind,
  type KubeletPod,
  kubeletPodKind,
} from "./kubelet-objects.ts";
import { refsOf } from "./manifests.ts";

/** All that the cluster has of one VirtualNode, as read just now. */
export type Situation = Readonly<{
  virtualNode: VirtualNode;
  /** Whoever's they are. */
  account: Resource | undefined;
  binding: Resource | undefined;
  deployment: Deployment | undefined;
  /** Of its namespace, with its name in their labels. */
  deployments: readonly Deployment[];
  kubeletPods: readonly KubeletPod[];
  node: Node | undefined;
  /** A Node has its name, and is not its own. */
  isNodeNameTaken: boolean;
}>;

export type Departure = Situation &
  Readonly<{
    pods: DrainSurvey;
    /** The Node's. A virtual kubelet renews it only while the remote answers. */
    heartbeat: Lease | undefined;
    now: number;
  }>;

async function read<T>(cluster: RemoteStore, ref: Ref & { kind: Kind<T> }) {
  const found = await cluster.get(ref);
  return found && parse<T>(ref.kind.schema, found);
}

/** Never from a cache: each step of a deletion relies on the last one having happened. */
export async function observe(cluster: RemoteStore, virtualNode: VirtualNode): Promise<Situation> {
  const { name, namespace } = virtualNode.metadata;
  async function labelled<T>(kind: Kind<T>) {
    const labelSelector = `${virtualNodeLabel}=${name}`;
    const { items } = await cluster.where({ labelSelector }).list(kind, { namespace });
    return items.map((item) => parse(kind.schema, item));
  }
  const refs = refsOf(virtualNode);
  const [account, binding, deployment, deployments, kubeletPods] = await Promise.all([
    cluster.get(refs.account),
    cluster.get(refs.binding),
    read(cluster, refs.deployment),
    labelled(deploymentKind),
    labelled(kubeletPodKind),
  ]);
  // After the pods, since one of them may make the Node with its last breath.
  const node = await read(cluster, { kind: nodeKind, name });
  const isOwn = selects({ matchLabels: ownNodeLabels(virtualNode.spec) }, node?.metadata.labels);
  return {
    ...{ virtualNode, account, binding, deployment, deployments, kubeletPods },
    node: isOwn ? node : undefined,
    isNodeNameTaken: node !== undefined && !isOwn,
  };
}

/** The Node is going, so there is no consent left to ask for. Budgets still hold. */
const everyPod = { force: true, deleteEmptyDir: true };

/** Pods stay bound to a Node that is missing, so they are looked for all the same. */
export async function observeDeparture(cluster: RemoteStore, drain: PodDrain, known: Situation) {
  const { virtualNode, isNodeNameTaken } = known;
  const nothing = { pods: { total: 0, leaving: [], objections: [] }, heartbeat: undefined };
  const found = isNodeNameTaken
    ? nothing
    : {
        pods: await drain.survey(virtualNode.metadata.name, everyPod),
        heartbeat: await read(cluster, heartbeatRefOf(virtualNode)),
      };
  return { ...known, ...found, now: Date.now() } satisfies Departure;
}
