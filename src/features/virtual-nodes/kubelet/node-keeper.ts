import { sameJson } from "../../../core/json.ts";
import { leaseKind, microTime } from "../../../core/resources/lease.ts";
import { nodeKind } from "../../../core/resources/node.ts";
import { heartbeatRefOf, ownNodeLabels } from "../../../core/resources/virtual-node.ts";
import { ReconcileLoop } from "../../../runtime/reconcile-loop.ts";
import { type Context, isLeaving } from "./context.ts";
import {
  type NodeFacts,
  newNode,
  nodePatch,
  showsConditions,
  statusPatch,
  type WholeNode,
  wholeNode,
} from "./node-object.ts";
import { carries } from "./ownership.ts";

const leaseDurationSeconds = 40;
const statusEveryMs = 60_000;

/** Keeps the Node as the VirtualNode describes it, and its Lease for as long as the remote answers. */
export class NodeKeeper {
  readonly #context: Context;
  readonly #readVersion: () => Promise<string>;
  readonly #loop: ReconcileLoop;
  #kubeletVersion: string | undefined;
  #reported: Readonly<{ facts: NodeFacts; at: number }> | undefined;

  constructor(context: Context, readVersion: () => Promise<string>) {
    this.#context = context;
    this.#readVersion = readVersion;
    this.#loop = new ReconcileLoop("node", () => this.#keep(), context.log);
  }

  beat(): void {
    this.#loop.mark(this.#context.settings.nodename);
  }

  run(): Promise<void> {
    return this.#loop.run(this.#context.signal);
  }

  async #keep(): Promise<void> {
    const { settings, local, link, virtualNode } = this.#context;
    this.#kubeletVersion ??= await this.#readVersion();
    const ref = { kind: nodeKind, name: settings.nodename };
    const stored = await local.get(ref);
    const { reach, architecture } = link;
    const facts = {
      ...{ settings, architecture, spec: virtualNode().spec, kubeletVersion: this.#kubeletVersion },
      outage: reach.state === "up" ? undefined : reach.problem,
    };
    const now = new Date().toISOString();
    // A Node that is still being drained keeps its heartbeat, but is never brought back.
    const mayCreate = settings.createNode && !isLeaving(this.#context);
    if (!stored && !mayCreate) return;
    let node = wholeNode.parse(stored ?? (await local.create(nodeKind, newNode(facts, now))));
    if (!carries(node, ownNodeLabels(facts.spec))) {
      throw new Error(`the Node ${ref.name} is not this virtual node, and is left alone`);
    }
    if (reach.state === "up") await this.#renew(node, mayCreate);
    const patch = nodePatch(node, facts);
    if (patch) node = wholeNode.parse(await local.patch(ref, patch));
    const isKnown = reach.state === "up" || reach.state === "down";
    if (!isKnown || !this.#isStatusDue(node, facts)) return;
    await local.patch(ref, statusPatch(node, facts, now), "status");
    this.#reported = { facts, at: performance.now() };
  }

  /** An outage is told once. Kubernetes takes any further write for a sign of life. */
  #isStatusDue(node: WholeNode, facts: NodeFacts): boolean {
    const last = this.#reported;
    if (facts.outage) return !last?.facts.outage;
    if (!last || !sameJson(last.facts, facts)) return true;
    return !showsConditions(node, facts) || performance.now() - last.at >= statusEveryMs;
  }

  async #renew({ metadata: { name, uid } }: WholeNode, mayCreate: boolean): Promise<void> {
    const { local, virtualNode } = this.#context;
    const ref = heartbeatRefOf(virtualNode());
    const ownerReferences = [{ apiVersion: "v1", kind: "Node", name, uid }];
    const lease = {
      apiVersion: leaseKind.apiVersion,
      kind: leaseKind.kind,
      metadata: { name, namespace: ref.namespace, ownerReferences },
      spec: { holderIdentity: name, leaseDurationSeconds, renewTime: microTime(Date.now()) },
    };
    if (await local.get(ref)) await local.patch(ref, lease);
    else if (mayCreate) await local.create(leaseKind, lease);
  }
}
