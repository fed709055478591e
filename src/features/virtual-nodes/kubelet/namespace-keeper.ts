import { ApiError, retryingConflicts } from "../../../adapters/store/api-error.ts";
import { keyOf, pagesOf, refOf } from "../../../adapters/store/store.ts";
import { messageOf, parse } from "../../../core/problems.ts";
import type { Resource } from "../../../core/resources/kind.ts";
import { namespaceKind } from "../../../core/resources/namespace.ts";
import { namespaceOffloadingKind } from "../../../core/resources/namespace-offloading.ts";
import { podKind } from "../../../core/resources/pod.ts";
import { volumeClaimKind } from "../../../core/resources/volumes.ts";
import { type Feed, Mirror } from "../../../runtime/mirror.ts";
import { configKinds } from "./config-copy.ts";
import type { Context } from "./context.ts";
import type { Custody } from "./custody.ts";
import { type Mappings, offloadingRef } from "./mappings.ts";
import { type Standing, standingPatch } from "./offloading-status.ts";
import {
  carries,
  holderLabels,
  InTheWay,
  isFromHere,
  isRefusal,
  labelled,
  letGo,
  originNamespaceAnnotation,
  originNamespaceOf,
} from "./ownership.ts";
import { isPlatformMade } from "./platform-objects.ts";
import { Upkeep } from "./upkeep.ts";

/** Makes the remote namespace of each local one that opts in, and lets go of it afterwards. */
export class NamespaceKeeper {
  readonly feed: Feed;
  /** Its keys are `namespace/remote namespace`. */
  readonly upkeep: Upkeep<true>;
  readonly #context: Context;
  readonly #mappings: Mappings;
  readonly #custody: Custody;

  constructor(context: Context, mappings: Mappings, custody: Custody) {
    const { settings, link, log, signal } = context;
    this.#context = context;
    this.#mappings = mappings;
    this.#custody = custody;
    const whenUp = () => link.whenUp(signal);
    this.upkeep = new Upkeep("namespaces", (key) => this.#pass(key), whenUp, log);
    const touch = this.upkeep.follower((namespace: Resource) => {
      const home = originNamespaceOf(namespace);
      return home && `${home}/${namespace.metadata.name}`;
    });
    this.feed = new Mirror(
      link.source(labelled(holderLabels(settings))),
      namespaceKind,
      touch,
      log,
    );
  }

  review(home: string): void {
    const mapping = this.#mappings.of(home);
    this.upkeep.touchWithin(home);
    if (mapping.kind !== "none") this.upkeep.touch(`${home}/${mapping.namespace}`);
  }

  /** Resolves once the remote namespace is there, and ours. */
  async provide(home: string, name: string): Promise<void> {
    await this.#custody.take();
    if (await this.upkeep.outcome(`${home}/${name}`)) return;
    throw new ApiError("Conflict", "the mapping has changed");
  }

  async #pass(key: string): Promise<true | undefined> {
    const { settings, link } = this.#context;
    const [home = "", name = ""] = key.split("/");
    const isNeeded = await this.#mappings.needs(home, name);
    const present = await link.store.get({ kind: namespaceKind, name });
    if (!isNeeded) {
      const mapping = this.#mappings.of(home);
      if (mapping.kind === "closed" && mapping.namespace === name)
        await this.#tell(home, undefined);
      if (!present || originNamespaceOf(present) !== home) return undefined;
      await letGo(link.store, namespaceKind, present, settings, () => this.#isOnlyOurs(name));
      return undefined;
    }
    try {
      await this.#hold(home, name, present);
    } catch (error) {
      if (isRefusal(error)) await this.#tell(home, { name, problem: messageOf(error) });
      throw error;
    }
    await this.#tell(home, { name, problem: undefined });
    return true;
  }

  async #hold(home: string, name: string, present: Resource | undefined): Promise<void> {
    const { settings, link } = this.#context;
    const inTheWay = (why: string) => new InTheWay(`the remote namespace ${name} ${why}`);
    if (present) {
      const other = originNamespaceOf(present);
      if (!other || !isFromHere(present, settings)) throw inTheWay("is not from this cluster");
      if (other !== home) throw inTheWay(`already stands for the namespace ${other}`);
      if (present.metadata.deletionTimestamp) throw inTheWay("is still being deleted");
    }
    await this.#custody.take();
    const labels = holderLabels(settings);
    if (!present) {
      const metadata = { name, labels, annotations: { [originNamespaceAnnotation]: home } };
      await link.store.create(namespaceKind, { apiVersion: "v1", kind: "Namespace", metadata });
    } else if (!carries(present, labels)) {
      const { resourceVersion } = present.metadata;
      const metadata = { resourceVersion, labels };
      await link.store.patch(refOf(namespaceKind, present), { metadata });
    }
  }

  /** Deleting a namespace deletes all that is in it, and somebody may have put their own there. */
  async #isOnlyOurs(namespace: string): Promise<boolean> {
    const { settings, link, log } = this.#context;
    for (const kind of [podKind, volumeClaimKind, ...Object.values(configKinds)]) {
      for await (const { items } of pagesOf(link.store, kind, { namespace })) {
        const found = items.find(
          (it) => !isFromHere(it, settings) && !isPlatformMade(kind.kind, it),
        );
        if (!found) continue;
        const holds = `${kind.kind} ${keyOf(found.metadata)}`;
        log.warn({ namespace, holds }, "left a remote namespace that holds somebody else's object");
        return false;
      }
    }
    return true;
  }

  #tell(home: string, standing: Standing | undefined): Promise<void> {
    const { settings, local } = this.#context;
    return retryingConflicts(async () => {
      const stored = await local.get(offloadingRef(home));
      if (!stored) return;
      const offloading = parse(namespaceOffloadingKind.schema, stored);
      const patch = standingPatch(
        offloading,
        settings.nodename,
        standing,
        new Date().toISOString(),
      );
      if (patch) await local.patch(offloadingRef(home), patch, "status");
    });
  }
}
