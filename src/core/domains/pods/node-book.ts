import { sameJson } from "../../json.ts";
import { type Amounts, amountOf } from "../../ledger/amounts.ts";
import type { HostReport } from "../../ledger/host.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import type { Node, Taint } from "../../resources/node.ts";
import { hasFinished, type Pod } from "../../resources/pod.ts";
import { sharedSet } from "../../shared.ts";
import { type Footprint, footprintOf } from "./footprint.ts";
import { type NodeFacts, zoneLabel } from "./pod.ts";
import { type RoomReport, roomOf } from "./remote/room-report.ts";
import { amountsOf, requestsOf } from "./requests.ts";

export const cordoned = "it is cordoned";

// Shared, so that a decision finds them in the cache.
const noTaints: readonly Taint[] = [];
const noTraits = sharedSet([]);

const pressures = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];

function failingConditionOf({ status }: Node): string | undefined {
  const isTrue = (type: string) =>
    status?.conditions?.some((it) => it.type === type && it.status === "True");
  if (!isTrue("Ready")) return "Ready is not True";
  const pressure = pressures.find(isTrue);
  return pressure && `${pressure} is True`;
}

/** All of a Node that bears on scheduling. Most of its updates change none of it. */
function shapeOf(node: Node) {
  const { metadata, spec, status } = node;
  return {
    labels: metadata.labels ?? {},
    closed: spec?.unschedulable ? cordoned : undefined,
    taints: spec?.taints ?? noTaints,
    failingCondition: failingConditionOf(node),
    physical: amountsOf(status?.capacity),
    capacity: amountsOf(status?.allocatable),
    room: roomOf(node),
  };
}

type Shape = ReturnType<typeof shapeOf>;
type Resident = Readonly<{ node: string; resources: Amounts; footprint: Footprint }>;

/** Keeps the ledger's hosts in step with Nodes, and with the pods that any scheduler has bound. */
export class NodeBook {
  readonly #ledger: Ledger<NodeFacts>;
  readonly #virtualNodes: Map<string, RoomReport>;
  readonly #nodes = new Map<string, { shape: Shape; labels: ReadonlyMap<string, string> }>();
  readonly #residents = new Map<string, Resident>();
  /** Also for nodes that are not known, or not yet. */
  readonly #byNode = new Map<string, Map<string, Resident>>();

  constructor(ledger: Ledger<NodeFacts>, virtualNodes = new Map<string, RoomReport>()) {
    this.#ledger = ledger;
    this.#virtualNodes = virtualNodes;
  }

  /** Says whether anything changed. */
  setNode(name: string, node: Node | undefined): boolean {
    const shape = node && shapeOf(node);
    if (sameJson(shape, this.#nodes.get(name)?.shape)) return false;
    if (shape?.room) this.#virtualNodes.set(name, shape.room);
    else this.#virtualNodes.delete(name);
    if (shape) {
      this.#nodes.set(name, { shape, labels: new Map(Object.entries(shape.labels)) });
      this.#report(name);
    } else {
      this.#nodes.delete(name);
      this.#ledger.deleteHost(name);
    }
    return true;
  }

  setPod(id: string, pod: Pod | undefined): void {
    const before = this.#residents.get(id);
    const node = pod && !hasFinished(pod) && pod.spec.nodeName;
    const resident = node
      ? { node, resources: requestsOf(pod), footprint: footprintOf(pod) }
      : undefined;
    if (sameJson(before, resident)) return;
    if (before) this.#moveOut(id, before);
    if (resident) this.#moveIn(id, resident);
    if (before && before.node !== node) this.#report(before.node);
    if (resident) this.#report(resident.node);
  }

  #moveIn(id: string, resident: Resident): void {
    this.#residents.set(id, resident);
    const neighbours = this.#byNode.get(resident.node) ?? new Map();
    this.#byNode.set(resident.node, neighbours.set(id, resident));
  }

  #moveOut(id: string, { node }: Resident): void {
    this.#residents.delete(id);
    const neighbours = this.#byNode.get(node);
    if (neighbours?.delete(id) && neighbours.size === 0) this.#byNode.delete(node);
  }

  #report(name: string): void {
    const node = this.#nodes.get(name);
    if (!node) return;
    const { closed, taints, failingCondition, physical, capacity } = node.shape;
    const workloads = new Map<string, Amounts>();
    const pods = new Map<string, Footprint>();
    const used: Record<string, number> = {};
    for (const [id, { resources, footprint }] of this.#byNode.get(name) ?? []) {
      workloads.set(id, resources);
      pods.set(id, footprint);
      for (const it in resources) used[it] = amountOf(used, it) + amountOf(resources, it);
    }
    const report: HostReport<NodeFacts> = {
      name,
      state: "live",
      closed,
      zone: node.labels.get(zoneLabel),
      labels: node.labels,
      traits: noTraits,
      workloads,
      facts: { taints, failingCondition, pods },
      physical,
      capacity,
      used,
      cells: [],
    };
    this.#ledger.putHost(report);
  }
}
