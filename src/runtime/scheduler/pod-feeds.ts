import type { Store } from "../../adapters/store/store.ts";
import type { PodKnowledge } from "../../core/domains/pods/knowledge.ts";
import { NodeBook } from "../../core/domains/pods/node-book.ts";
import type { NodeFacts } from "../../core/domains/pods/pod.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import type { Kind } from "../../core/resources/kind.ts";
import { namespaceKind } from "../../core/resources/namespace.ts";
import { namespaceOffloadingKind } from "../../core/resources/namespace-offloading.ts";
import { nodeKind } from "../../core/resources/node.ts";
import { hasFinished, type Pod, podKind } from "../../core/resources/pod.ts";
import * as storage from "../../core/resources/volumes.ts";
import type { Log } from "../log.ts";
import { type Feed, Mirror, type MirrorOptions } from "../mirror.ts";
import { OwnFeeds } from "./own-feeds.ts";

type Parts = Readonly<{
  store: Store;
  ledger: Ledger<NodeFacts>;
  knowledge: PodKnowledge;
  /** The values of `schedulerName` that mean Berth. */
  names: readonly string[];
  log: Log;
}>;

/** Each comes once the ledger and the knowledge have the change. */
type Events = {
  /** Of any pod, whoever schedules it. */
  pod: [id: string, pod: Pod | undefined];
  node: [name: string];
  /** A namespace, or anything about volumes. */
  knowledge: [];
};

/** What the pod scheduler follows of a cluster, each into its place. */
export class PodFeeds extends OwnFeeds<Events> {
  readonly all: readonly Feed[];
  readonly #pending = new Map<string, Pod>();

  constructor({ store, ledger, knowledge, names, log }: Parts) {
    super("the nodes and pods");
    const book = new NodeBook(ledger, knowledge.virtualNodes);
    const isPending = (pod: Pod) =>
      !pod.spec.nodeName &&
      !pod.metadata.deletionTimestamp &&
      !hasFinished(pod) &&
      names.includes(pod.spec.schedulerName ?? "");
    const onPod = (id: string, pod: Pod | undefined) => {
      book.setPod(id, pod);
      if (pod && isPending(pod)) this.#pending.set(id, pod);
      else this.#pending.delete(id);
      this.emit("pod", id, pod);
    };
    const into = <T>(shelf: Map<string, T>, kind: Kind<T>, options?: MirrorOptions) => {
      const shelve = (key: string, object: T | undefined) => {
        if (object) shelf.set(key, object);
        else shelf.delete(key);
        this.emit("knowledge");
      };
      return new Mirror(store, kind, shelve, log, options);
    };
    this.all = [
      new Mirror(store, podKind, onPod, log),
      new Mirror(
        store,
        nodeKind,
        (name, it) => book.setNode(name, it) && this.emit("node", name),
        log,
      ),
      into(knowledge.namespaces, namespaceKind),
      into(knowledge.volumeClaims, storage.volumeClaimKind),
      into(knowledge.volumes, storage.volumeKind),
      into(knowledge.storageClasses, storage.storageClassKind),
      into(knowledge.csiNodes, storage.csiNodeKind),
      into(knowledge.csiDrivers, storage.csiDriverKind),
      into(knowledge.storageCapacities, storage.storageCapacityKind),
      into(knowledge.offloadings, namespaceOffloadingKind, { optional: true }),
    ];
  }

  /** The pods that wait for Berth, by `namespace/name`. */
  get pending(): ReadonlyMap<string, Pod> {
    return this.#pending;
  }
}
