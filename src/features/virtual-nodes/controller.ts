import type { z } from "zod";
import { hasReason } from "../../adapters/store/api-error.ts";
import { keyOf, refAt, refOf, type Store } from "../../adapters/store/store.ts";
import { replacementPatch, sameJson } from "../../core/json.ts";
import { InvalidInput, parse } from "../../core/problems.ts";
import { type Kind, type Resource, resource } from "../../core/resources/kind.ts";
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
  virtualNodeKind,
  virtualNodeStatus,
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
  now: 0,
  /** Between looks at a removal that waits, for what no watch reports. */
  soon: 1000,
  /** Likewise for what somebody has to mend. */
  later: 5000,
  /** A Node changes with every pod over there, and one turn does for many changes. */
  node: 500,
};

/** No turn waits for anything, so this bounds only the calls that are under way at once. */
const turnsAtOnce = 8;

/** Without its spec, which may be invalid if it was written while the webhook was down. */
const head = resource.extend({ status: virtualNodeStatus.optional() });
type Head = z.output<typeof head>;
const headKind: Kind<Head> = { ...virtualNodeKind, schema: head };

/** Runs the VirtualNodes for one term of office. */
export class VirtualNodeController {
  readonly #known = new Map<string, Head>();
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
    const take = (key: string, node: Head | undefined) => {
      if (node) this.#known.set(key, node);
      else this.#known.delete(key);
      if (node) this.#followTheRest();
      this.#markNamed(refAt(virtualNodeKind, key).name, 0);
    };
    await new Mirror(cluster, headKind, take, log, { optional: true }).start(signal);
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
    const node = parse(head, found);
    const { deletionTimestamp, finalizers } = node.metadata;
    if (deletionTimestamp && !finalizers?.includes(finalizer)) return;
    const holder = holderOfName(node, this.#known.values());
    if (holder !== key && !deletionTimestamp) {
      const message = `the VirtualNode ${holder} has this name, and two Nodes cannot share one`;
      return writeStatus(cluster, node, stalled({ reason: "NameTaken", message }));
    }
    try {
      const { report, due } = await new Turn(
        parse(virtualNodeKind.schema, found),
        this.#parts,
      ).take();
      if (report) await writeStatus(cluster, node, report);
      if (due !== "on-change") this.#loop.markAfter(key, delaysMs[due]);
    } catch (error) {
      if (error instanceof InvalidInput) await writeFailure(cluster, node, "Invalid", error);
      if (hasReason(error, "Forbidden")) await writeFailure(cluster, node, "Refused", error);
      throw error;
    }
  }
}

const statusIn = ({ status }: Head, type: string) =>
  status?.conditions?.find((it) => it.type === type)?.status ?? "None";

/** Of the VirtualNodes that share a name, the one that has begun, or else the oldest. */
function holderOfName(node: Head, all: Iterable<Head>): string {
  const rankOf = ({ metadata }: Head) =>
    `${metadata.finalizers?.includes(finalizer) ? 0 : 1} ${metadata.creationTimestamp} ${keyOf(metadata)}`;
  const namesakes = [node, ...all].filter((it) => it.metadata.name === node.metadata.name);
  const [first = node] = namesakes.sort((a, b) => compareText(rankOf(a), rankOf(b)));
  return keyOf(first.metadata);
}

async function writeStatus(store: Store, node: Head, report: Report): Promise<void> {
  const status = statusOf(report, node.status, Date.now());
  if (sameJson(status, node.status)) return;
  const patch = replacementPatch(node.status, status);
  await store.patch(refOf(virtualNodeKind, node), { status: patch }, "status");
}

/** Keeps what was last seen, and says why nothing newer is known. */
function writeFailure(store: Store, node: Head, reason: string, { message }: Error): Promise<void> {
  const stateOf = (type: string) => ({
    status: statusIn(node, type),
    reason,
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
    const node = found && parse(head, found);
    if (node) await writeStatus(store, node, stalled({ reason: "NoCluster", message }));
  }
  const loop = new ReconcileLoop("virtual-nodes", report, log);
  await new Mirror(store, virtualNodeKind, (key) => loop.mark(key), log).start(signal);
  await loop.run(signal);
}
