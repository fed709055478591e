import { refAt, refOf } from "../../../adapters/store/store.ts";
import { type JsonObject, replacementPatch, sameJson } from "../../../core/json.ts";
import { messageOf, parse } from "../../../core/problems.ts";
import type { Resource } from "../../../core/resources/kind.ts";
import { shadowPodLabel } from "../../../core/resources/offloading-names.ts";
import { writeEvent } from "../../../runtime/events.ts";
import { type Feed, Mirror } from "../../../runtime/mirror.ts";
import { ReconcileLoop } from "../../../runtime/reconcile-loop.ts";
import { backoffMs } from "../../../runtime/timing.ts";
import type { ConfigKeeper } from "./config-keeper.ts";
import { type Context, isLeaving } from "./context.ts";
import type { Mappings } from "./mappings.ts";
import type { NamespaceKeeper } from "./namespace-keeper.ts";
import { isRefusal, labelled, podLabels } from "./ownership.ts";
import { namespaceIn, type PodBook } from "./pod-book.ts";
import { copyOf } from "./pod-copy.ts";
import { reasons } from "./pod-status.ts";
import { holding, nextPodStep, type PodFacts, type PodStep, rest } from "./pod-step.ts";
import { isOffloaded, type PodStatus, type WholePod, wholePodKind } from "./whole-pod.ts";

type Parts = Readonly<{
  book: PodBook;
  mappings: Mappings;
  namespaces: NamespaceKeeper;
  configs: ConfigKeeper;
}>;

/** How long a step waits to see its own write. Without it, the next would only meet a conflict. */
const echoMs = 2000;

/** A watch may lag, so what cannot be undone is decided again on a fresh reading. */
function needsProof(step: PodStep): boolean {
  // A first copy follows a write of the label, which fails if the pod has changed.
  if (step.kind === "create") return isOffloaded(step.local);
  return step.kind === "delete-copy" || step.kind === "delete-local" || step.kind === "fail";
}

/** Carries out `nextPodStep` for each pod of the node. */
export class PodKeeper {
  readonly locals: Feed;
  readonly copies: Feed;
  readonly #context: Context;
  readonly #parts: Parts;
  readonly #loop: ReconcileLoop;
  /** The pods that the remote has turned away, and when each may ask again. */
  readonly #turnedAway = new Map<string, Readonly<{ times: number; until: number }>>();

  constructor(context: Context, parts: Parts, onLocal: (key: string, pod?: WholePod) => void) {
    const { settings, local, link, log } = context;
    this.#context = context;
    this.#parts = parts;
    const workers = settings.podReflectionWorkers;
    this.#loop = new ReconcileLoop("pods", (key) => this.#reconcile(key), log, workers);
    const bound = local.where({ fieldSelector: `spec.nodeName=${settings.nodename}` });
    this.locals = new Mirror(bound, wholePodKind, onLocal, log);
    const onCopy = (remoteKey: string, copy: WholePod | undefined) => {
      const key = parts.book.takeCopy(remoteKey, copy);
      if (key) this.#loop.mark(key);
    };
    this.copies = new Mirror(link.source(labelled(podLabels(settings))), wholePodKind, onCopy, log);
  }

  mark(keys: Iterable<string>): void {
    for (const key of keys) this.#loop.mark(key);
  }

  run(): Promise<void> {
    return this.#loop.run(this.#context.signal);
  }

  async #reconcile(key: string): Promise<void> {
    const { settings, link, virtualNode } = this.#context;
    // Every pod is marked once the remote has been seen, or given up on.
    if (link.reach.state === "new") return;
    const facts = {
      ...this.#parts.book.at(key),
      self: settings,
      patch: virtualNode().spec.offloadingPatch ?? {},
      mapping: this.#parts.mappings.of(namespaceIn(key)),
      isLeaving: isLeaving(this.#context),
      isReachable: link.reach.state !== "down",
    };
    const step = nextPodStep(facts);
    if (step.kind !== "create") this.#turnedAway.delete(key);
    const waitMs = (this.#turnedAway.get(key)?.until ?? 0) - performance.now();
    if (waitMs > 0) return this.#loop.markAfter(key, waitMs);
    if (!needsProof(step)) return this.#take(key, step, facts);
    const fresh = await this.#afresh(key, facts);
    // A server that is starting may answer 404 for a custom kind, so the watch has to agree.
    const proven = sameJson(fresh.mapping, facts.mapping) ? nextPodStep(fresh) : rest;
    await this.#take(key, proven, facts);
    if (proven.kind === "rest") this.#loop.markAfter(key, echoMs);
  }

  async #afresh(key: string, facts: PodFacts): Promise<PodFacts> {
    const { settings, local, link } = this.#context;
    const read = (stored?: Resource) => stored && parse(wholePodKind.schema, stored);
    const ref = refAt(wholePodKind, key);
    const [pod, mapping] = await Promise.all([
      local.get(ref).then(read),
      this.#parts.mappings.confirmed(namespaceIn(key)),
    ]);
    const mapped = mapping.kind === "none" ? undefined : mapping.namespace;
    const namespace = facts.isReachable && (facts.remote?.metadata.namespace ?? mapped);
    const remote = namespace ? read(await link.store.get({ ...ref, namespace })) : undefined;
    const isBound = pod?.spec.nodeName === settings.nodename;
    const { ended } = this.#parts.book.at(key);
    return { ...facts, mapping, remote, ended, local: isBound ? pod : undefined };
  }

  async #take(key: string, step: PodStep, facts: PodFacts): Promise<void> {
    const { local, link, log } = this.#context;
    if (step.kind !== "rest") log.debug({ pod: key, step: step.kind }, "taking a step");
    switch (step.kind) {
      case "rest":
        return;
      case "create":
        return this.#create(key, step.local, step.namespace, facts).catch((error: unknown) => {
          if (!isRefusal(error)) throw error;
          return this.#giveWay(key, step.local, messageOf(error));
        });
      case "give-way":
        return this.#giveWay(key, step.local, step.message);
      case "update": {
        const updated = await link.store.patch(refOf(wholePodKind, step.copy), step.patch);
        return this.#echo(this.copies, updated);
      }
      case "delete-copy":
        return link.store.deleteExactly(wholePodKind, step.copy, step.graceSeconds);
      case "delete-local":
        return local.deleteExactly(wholePodKind, step.local, 0);
      case "label":
        return this.#label(step.local, step.labels);
      case "report":
      case "fail":
        return this.#report(step.local, step.status);
    }
  }

  async #create(key: string, pod: WholePod, namespace: string, facts: PodFacts): Promise<void> {
    const { namespaces, configs } = this.#parts;
    if (!isOffloaded(pod)) await this.#label(pod, { [shadowPodLabel]: "true" });
    await namespaces.provide(namespaceIn(key), namespace);
    const absences = await configs.provide(pod, namespace);
    const copy = await this.#context.link.store.create(wholePodKind, copyOf(pod, namespace, facts));
    for (const absence of absences) await this.#warn(pod, "NotReflected", absence);
    await this.#echo(this.copies, copy);
  }

  async #giveWay(key: string, pod: WholePod, message: string): Promise<void> {
    const { local: latest } = this.#parts.book.at(key);
    if (!latest || latest.metadata.uid !== pod.metadata.uid) return;
    const times = (this.#turnedAway.get(key)?.times ?? 0) + 1;
    const waitMs = backoffMs(times + 2, 30_000);
    this.#turnedAway.set(key, { times, until: performance.now() + waitMs });
    this.#loop.markAfter(key, waitMs);
    const step = holding(latest, message);
    if (step.kind === "report") await this.#report(latest, step.status);
  }

  async #label(pod: WholePod, labels: JsonObject): Promise<void> {
    const metadata = { resourceVersion: pod.metadata.resourceVersion, labels };
    const written = await this.#context.local.patch(refOf(wholePodKind, pod), { metadata });
    await this.#echo(this.locals, written);
  }

  async #report(pod: WholePod, status: PodStatus): Promise<void> {
    const patch = {
      metadata: { resourceVersion: pod.metadata.resourceVersion },
      status: replacementPatch(pod.status, status),
    };
    const written = await this.#context.local.patch(refOf(wholePodKind, pod), patch, "status");
    const reason = Object.values(reasons).find((it) => it === status.reason);
    if (reason && status.message && status.message !== pod.status.message) {
      await this.#warn(pod, reason, status.message);
    }
    await this.#echo(this.locals, written);
  }

  #warn(pod: WholePod, reason: string, note: string): Promise<void> {
    const { local, log } = this.#context;
    const what = { reason, note, action: "Offloading", reportingController: "berth" };
    return writeEvent(local, pod, { type: "Warning", ...what }, log);
  }

  /** Waits until the watch shows a write, but not for long. */
  async #echo(feed: Feed, written: Resource): Promise<void> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), echoMs);
    await feed.caughtUpWith(written, late.signal);
    clearTimeout(timer);
  }
}
