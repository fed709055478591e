import { podDomain, podPipeline } from "../../src/core/domains/pods/domain.ts";
import { PodKnowledge } from "../../src/core/domains/pods/knowledge.ts";
import { NodeBook } from "../../src/core/domains/pods/node-book.ts";
import { workloadOf } from "../../src/core/domains/pods/workload.ts";
import { decide } from "../../src/core/engine/decide.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";
import { place } from "../../src/core/engine/place.ts";
import { requestFor } from "../../src/core/engine/request.ts";
import { Ledger } from "../../src/core/ledger/ledger.ts";
import { parse } from "../../src/core/problems.ts";
import { namespaceKind } from "../../src/core/resources/namespace.ts";
import { namespaceOffloadingKind } from "../../src/core/resources/namespace-offloading.ts";
import { nodeKind } from "../../src/core/resources/node.ts";
import { podKind } from "../../src/core/resources/pod.ts";
import * as storage from "../../src/core/resources/volumes.ts";

export function aNode(name: string, { labels = {}, allocatable = {}, ...spec } = {}) {
  const room = { cpu: "4", memory: "8Gi", pods: "110", ...allocatable };
  return {
    ...{ apiVersion: "v1", kind: "Node" },
    metadata: { name, labels: { "kubernetes.io/hostname": name, ...labels } },
    spec,
    status: { capacity: room, allocatable: room, conditions: [{ type: "Ready", status: "True" }] },
  };
}

export function aPod(
  name: string,
  { namespace = "default", labels = {}, metadata = {}, requests = {}, ports, ...spec } = {},
) {
  const containers = [{ name: "main", image: "none", resources: { requests }, ports }];
  return {
    ...{ apiVersion: "v1", kind: "Pod" },
    metadata: { name, namespace, labels, ...metadata },
    spec: { schedulerName: "berth", containers, ...spec },
  };
}

const shelves = {
  namespaces: namespaceKind,
  offloadings: namespaceOffloadingKind,
  volumeClaims: storage.volumeClaimKind,
  volumes: storage.volumeKind,
  storageClasses: storage.storageClassKind,
  csiNodes: storage.csiNodeKind,
  csiDrivers: storage.csiDriverKind,
  storageCapacities: storage.storageCapacityKind,
};

/** The pod scheduler with no server, over plain objects as the API server gives them. */
export function podWorld(objects = [], spec = podDomain.builtIns.get(podPipeline)) {
  const [ledger, knowledge] = [new Ledger(0), new PodKnowledge()];
  const book = new NodeBook(ledger, knowledge.virtualNodes);
  const pipeline = compilePipeline(podPipeline, spec, podDomain);
  const world = { domain: podDomain, ledger, knowledge, now: 0, claimMs: 300_000 };

  function set(object, isThere: boolean) {
    const { namespace, name } = object.metadata;
    const key = namespace ? `${namespace}/${name}` : name;
    const read = (kind) => (isThere ? parse(kind.schema, object) : undefined);
    if (object.kind === "Node") return book.setNode(key, read(nodeKind));
    if (object.kind === "Pod") return book.setPod(key, read(podKind));
    const [shelf, kind] = Object.entries(shelves).find(([, it]) => it.kind === object.kind);
    return isThere ? knowledge[shelf].set(key, read(kind)) : knowledge[shelf].delete(key);
  }
  for (const object of objects) set(object, true);

  const request = (pod) => ({ ...requestFor(workloadOf(parse(podKind.schema, pod))), limit: 1e6 });
  return {
    ledger,
    knowledge,
    put: (object) => set(object, true),
    remove: (object) => set(object, false),
    /** `hosts` is every node that will do, best first. It claims nothing. */
    decide: (pod, on = ledger) => decide(pipeline, request(pod), { ...world, ledger: on }),
    place: (pod, on = ledger) => place(pipeline, request(pod), { ...world, ledger: on }),
  };
}

/** The names of the nodes on which Berth would put the pod, sorted. */
export const feasibleNodes = (pod, objects) => podWorld(objects).decide(pod).hosts.toSorted();
