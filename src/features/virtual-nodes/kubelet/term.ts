import { setMaxListeners } from "node:events";
import { z } from "zod";
import { ApiClient, type Endpoint } from "../../../adapters/kubernetes/client.ts";
import { RemoteStore } from "../../../adapters/kubernetes/remote-store.ts";
import { pagesOf } from "../../../adapters/store/store.ts";
import { namespaceKind } from "../../../core/resources/namespace.ts";
import {
  namespaceOffloadingKind,
  offloadingName,
} from "../../../core/resources/namespace-offloading.ts";
import { podKind } from "../../../core/resources/pod.ts";
import type { VirtualNode } from "../../../core/resources/virtual-node.ts";
import type { Log } from "../../../runtime/log.ts";
import { Mirror } from "../../../runtime/mirror.ts";
import { ReconcileLoop } from "../../../runtime/reconcile-loop.ts";
import { configKinds } from "./config-copy.ts";
import { ConfigKeeper } from "./config-keeper.ts";
import { type Context, isLeaving } from "./context.ts";
import { Custody } from "./custody.ts";
import { Mappings } from "./mappings.ts";
import { NamespaceKeeper } from "./namespace-keeper.ts";
import { NodeKeeper } from "./node-keeper.ts";
import { nodeLabelsOf } from "./node-object.ts";
import { holderLabels, labelled, podLabels } from "./ownership.ts";
import { namespaceIn, PodBook } from "./pod-book.ts";
import { PodKeeper } from "./pod-keeper.ts";
import { type Reach, RemoteLink } from "./remote-link.ts";
import { RoomReporter } from "./room/reporter.ts";
import type { Settings } from "./settings.ts";
import type { WholePod } from "./whole-pod.ts";

const version = z.object({ gitVersion: z.string() });

/** One replica's time as the leader. It starts from what the two clusters say, and keeps nothing. */
export class Term {
  readonly #end = new AbortController();
  readonly #context: Context;
  readonly #book = new PodBook();
  readonly #mappings: Mappings;
  readonly #custody: Custody;
  readonly #node: NodeKeeper;
  readonly #room: RoomReporter;
  readonly #namespaces: NamespaceKeeper;
  readonly #configs: ConfigKeeper;
  readonly #pods: PodKeeper;
  readonly #departure: ReconcileLoop;
  readonly #running: Promise<unknown>;
  #virtualNode: VirtualNode;

  constructor(settings: Settings, endpoint: Endpoint, virtualNode: VirtualNode, log: Log) {
    const { signal } = this.#end;
    setMaxListeners(0, signal);
    const client = new ApiClient(endpoint);
    const local = new RemoteStore(client);
    const link = new RemoteLink(settings, local, log);
    const context = { settings, local, link, log, signal, virtualNode: () => this.#virtualNode };
    const readVersion = async () => version.parse(await client.json({ path: "/version" }));
    const book = this.#book;
    const mappings = new Mappings({
      local,
      host: () => this.#host(),
      isBusy: (namespace) => book.isBusy(namespace),
      onChange: (namespace) => this.#review(namespace),
    });
    this.#virtualNode = virtualNode;
    this.#context = context;
    this.#mappings = mappings;
    this.#custody = new Custody(context);
    this.#node = new NodeKeeper(context, async () => (await readVersion()).gitVersion);
    this.#room = new RoomReporter(context);
    this.#namespaces = new NamespaceKeeper(context, mappings, this.#custody);
    this.#configs = new ConfigKeeper(context, mappings, this.#namespaces);
    const parts = { book, mappings, namespaces: this.#namespaces, configs: this.#configs };
    this.#pods = new PodKeeper(context, parts, (key, pod) => this.#takePod(key, pod));
    this.#departure = new ReconcileLoop("departure", (key) => this.#depart(key), log);
    this.#running = this.#run();
  }

  take(virtualNode: VirtualNode): void {
    const { generation } = this.#virtualNode.metadata;
    this.#virtualNode = virtualNode;
    this.#departure.mark(virtualNode.metadata.name);
    if (virtualNode.metadata.generation === generation) return;
    this.#node.beat();
    this.#room.review();
    this.#mappings.review();
    this.#pods.mark(this.#book.keys());
  }

  async end(): Promise<void> {
    this.#end.abort();
    await this.#context.local.close();
    await this.#running;
  }

  async #run(): Promise<unknown> {
    const { local, link, log, signal } = this.#context;
    const optIns = new Mirror(
      local.where({ fieldSelector: `metadata.name=${offloadingName}` }),
      namespaceOffloadingKind,
      (key, offloading) => this.#mappings.take(namespaceIn(key), offloading),
      log,
    );
    await optIns.start(signal);
    await this.#pods.locals.start(signal);
    this.#departure.mark(this.#virtualNode.metadata.name);
    const feeds = [this.#pods.copies, this.#namespaces.feed, ...this.#configs.feeds];
    return Promise.all([
      link.run(feeds, (before) => this.#probed(before), signal),
      this.#node.run(),
      this.#room.run(),
      this.#pods.run(),
      this.#namespaces.upkeep.run(signal),
      this.#configs.upkeep.run(signal),
      this.#departure.run(signal),
    ]);
  }

  #host() {
    const { settings, link } = this.#context;
    const { nodename: name, homeClusterId } = settings;
    const labels = nodeLabelsOf(name, this.#virtualNode.spec, link.architecture);
    const node = { name, labels: new Map(Object.entries(labels)) };
    return { node, homeClusterId, isLeaving: isLeaving(this.#context) };
  }

  #probed(before: Reach): void {
    this.#node.beat();
    this.#room.review();
    if (this.#context.link.reach.state === before.state) return;
    this.#mappings.review();
    this.#pods.mark(this.#book.keys());
  }

  #takePod(key: string, pod: WholePod | undefined): void {
    const namespace = namespaceIn(key);
    const wasBusy = this.#book.isBusy(namespace);
    this.#book.takeLocal(key, pod);
    this.#configs.takePod(key, pod);
    this.#room.takePod(key, pod);
    this.#pods.mark([key]);
    const isClosed = this.#mappings.of(namespace).kind === "closed";
    if (isClosed && this.#book.isBusy(namespace) !== wasBusy) this.#review(namespace);
  }

  #review(namespace: string): void {
    this.#namespaces.review(namespace);
    this.#configs.upkeep.touchWithin(namespace);
    this.#pods.mark(this.#book.keysIn(namespace));
  }

  /** Lets a deleted VirtualNode go, once its pods have left and the remote is clear of it. */
  async #depart(key: string): Promise<void> {
    const { link, log } = this.#context;
    if (!this.#virtualNode.metadata.deletionTimestamp || !this.#custody.isHeld) return;
    const mayEnd = this.#book.isIdle && link.reach.state === "up";
    if (mayEnd && (await this.#custody.end(() => this.#isRemoteClear()))) {
      log.info("nothing of this virtual node is left in the remote cluster");
    } else this.#departure.markAfter(key, 500);
  }

  async #isRemoteClear(): Promise<boolean> {
    const { settings, link } = this.#context;
    await Promise.all([this.#namespaces.upkeep.settled(), this.#configs.upkeep.settled()]);
    for (const kind of [podKind, ...Object.values(configKinds), namespaceKind]) {
      const labels = kind === podKind ? podLabels(settings) : holderLabels(settings);
      for await (const { items } of pagesOf(link.source(labelled(labels)), kind)) {
        // A pod that is being deleted still runs. The rest is for the remote to finish.
        if (items.some((it) => kind === podKind || !it.metadata.deletionTimestamp)) return false;
      }
    }
    return true;
  }
}
