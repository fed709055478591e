import { hasReason } from "../../adapters/store/api-error.ts";
import { keyOf, refAt, refOf, type Store } from "../../adapters/store/store.ts";
import { replacementPatch, sameJson } from "../../core/json.ts";
import { messageOf, parse } from "../../core/problems.ts";
import type { Kind, Resource } from "../../core/resources/kind.ts";
import { nodeKind } from "../../core/resources/node.ts";
import {
  componentLabel,
  nodeTypeLabel,
  virtualKubelet,
  virtualNodeLabel,
  virtualNodeType,
} from "../../core/resources/offloading-names.ts";
import {
  conditionStatuses,
  type VirtualNode,
  virtualNodeKind,
} from "../../core/resources/virtual-node.ts";
import { vkOptionsTemplateKind } from "../../core/resources/vk-options-template.ts";
import { compareText } from "../../core/text.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import { accountKind, bindingKind, deploymentKind, kubeletPodKind } from "./kubelet-objects.ts";
import { type Report, stalled, statusOf } from "./status.ts";
import { finalizer, Turn, type TurnParts } from "./turn.ts";

const delaysMs = {
  /** Between looks at something that is waited for, and that no watch reports. */
  poll: 1000,
  /** A Node changes with every pod over there, and one turn does for many changes. */
  node: 500,
};

/** No turn waits for anything, so this bounds only the calls that are under way at once. */
const turnsAtOnce = 8;

/** Runs the VirtualNodes for one term of office. */
export class VirtualNodeController {
  readonly #known = new Map<string, VirtualNode>();
  readonly #parts: TurnParts;
  readonly #loop: ReconcileLoop;
  #isFollowing = false;

  constructor(parts: TurnParts) {
    this.#parts = parts;
    const reconcile = (key: string) => this.#reconcile(key);
    this.#loop = new ReconcileLoop("virtual-nodes", reconcile, parts.log, turnsAtOnce);
  }

  /** By the status of the condition `Node`. */
  get counts(): [status: string, count: number][] {
    const all = [...this.#known.values()].map((it) => statusIn(it, "Node"));
    return conditionStatuses.map((status) => [status, all.filter((it) => it === status).length]);
  }

  async run(): Promise<void> {
    const { cluster, log, signal } = this.#parts;
    const take = (key: string, node: VirtualNode | undefined) => {
      if (node) this.#known.set(key, node);
      else this.#known.delete(key);
      if (node) this.#followTheRest();
      this.#markNamed(refAt(virtualNodeKind, key).name, 0);
    };
    await new Mirror(cluster, virtualNodeKind, take, log, { optional: true }).start(signal);
    await this.#loop.run(signal);
  }

  /** A cluster that has no VirtualNode is asked for nothing else. */
  #followTheRest(): void {
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    const { cluster, log, signal } = this.#parts;
    const labelSelector = `${componentLabel}=${virtualKubelet}`;
    const made: Kind<Resource>[] = [deploymentKind, kubeletPodKind, accountKind, bindingKind];
    for (const kind of made) {
      const owners = new Map<string, string | undefined>();
      const take = (key: string, object: Resource | undefined) => {
        this.#markNamed(owners.get(key), 0);
        if (object) owners.set(key, object.metadata.labels?.[virtualNodeLabel]);
        else owners.delete(key);
        this.#markNamed(owners.get(key), 0);
      };
      void new Mirror(cluster.where({ labelSelector }), kind, take, log).start(signal);
    }
    const virtual = { labelSelector: `${nodeTypeLabel}=${virtualNodeType}` };
    const onNode = (name: string) => this.#markNamed(name, delaysMs.node);
    void new Mirror(cluster.where(virtual), nodeKind, onNode, log).start(signal);
    const onOptions = () => {
      for (const key of this.#known.keys()) this.#loop.mark(key);
    };
    void new Mirror(cluster, vkOptionsTemplateKind, onOptions, log, { optional: true }).start(
      signal,
    );
  }

  #markNamed(name: string | undefined, afterMs: number): void {
    for (const [key, { metadata }] of this.#known) {
      if (metadata.name === name) this.#loop.markAfter(key, afterMs);
    }
  }

  async #reconcile(key: string): Promise<void> {
    const { cluster } = this.#parts;
    const found = await cluster.get(refAt(virtualNodeKind, key));
    if (!found) return;
    const node = parse(virtualNodeKind.schema, found);
    const { deletionTimestamp, finalizers } = node.metadata;
    if (deletionTimestamp && !finalizers?.includes(finalizer)) return;
    const holder = holderOfName(node, this.#known.values());
    if (holder !== key && !deletionTimestamp) {
      const message = `the VirtualNode ${holder} has this name, and two Nodes cannot share one`;
      return writeStatus(cluster, node, stalled({ reason: "NameTaken", message }));
    }
    try {
      const { report, due } = await new Turn(node, this.#parts).take();
      if (report) await writeStatus(cluster, node, report);
      if (due !== "on-change") this.#loop.markAfter(key, due === "now" ? 0 : delaysMs.poll);
    } catch (error) {
      if (hasReason(error, "Forbidden")) await writeFailure(cluster, node, messageOf(error));
      throw error;
    }
  }
}

const statusIn = ({ status }: VirtualNode, type: string) =>
  status?.conditions?.find((it) => it.type === type)?.status ?? "None";

/** Of the VirtualNodes that share a name, the one that has begun, or else the oldest. */
function holderOfName(node: VirtualNode, all: Iterable<VirtualNode>): string {
  const rankOf = ({ metadata }: VirtualNode) =>
    `${metadata.finalizers?.includes(finalizer) ? 0 : 1} ${metadata.creationTimestamp} ${keyOf(metadata)}`;
  const namesakes = [node, ...all].filter((it) => it.metadata.name === node.metadata.name);
  const [first = node] = namesakes.sort((a, b) => compareText(rankOf(a), rankOf(b)));
  return keyOf(first.metadata);
}

async function writeStatus(store: Store, node: VirtualNode, report: Report): Promise<void> {
  const status = statusOf(report, node.status, Date.now());
  if (sameJson(status, node.status)) return;
  const patch = replacementPatch(node.status, status);
  await store.patch(refOf(virtualNodeKind, node), { status: patch }, "status");
}

/** Keeps what was last seen, and says why nothing newer is known. */
function writeFailure(store: Store, node: VirtualNode, message: string): Promise<void> {
  const stateOf = (type: string) => ({
    status: statusIn(node, type),
    reason: "Refused",
    message,
  });
  return writeStatus(store, node, { kubelet: stateOf("VirtualKubelet"), node: stateOf("Node") });
}

/** The embedded store takes VirtualNodes, and says in each that nothing will come of it. */
export async function reportNoCluster(store: Store, log: Log, signal: AbortSignal): Promise<void> {
  const message =
    "virtual nodes need a cluster; start Berth with --kubeconfig or --service-account";
  async function report(key: string) {
    const found = await store.get(refAt(virtualNodeKind, key));
    const node = found && parse(virtualNodeKind.schema, found);
    if (node) await writeStatus(store, node, stalled({ reason: "NoCluster", message }));
  }
  const loop = new ReconcileLoop("virtual-nodes", report, log);
  await new Mirror(store, virtualNodeKind, (key) => loop.mark(key), log).start(signal);
  await loop.run(signal);
}
