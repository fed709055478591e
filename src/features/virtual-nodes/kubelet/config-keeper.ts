import { ApiError } from "../../../adapters/store/api-error.ts";
import { keyOf, refOf } from "../../../adapters/store/store.ts";
import { MultiMap } from "../../../core/multimap.ts";
import type { Resource } from "../../../core/resources/kind.ts";
import { type Feed, Mirror } from "../../../runtime/mirror.ts";
import {
  type ConfigCopy,
  configCopyOf,
  configKind,
  configKinds,
  revisedCopy,
  whyWithheld,
} from "./config-copy.ts";
import type { Context } from "./context.ts";
import type { Mappings } from "./mappings.ts";
import type { NamespaceKeeper } from "./namespace-keeper.ts";
import {
  holderLabels,
  InTheWay,
  isFromHere,
  labelled,
  letGo,
  originNamespaceOf,
} from "./ownership.ts";
import { namespaceIn } from "./pod-book.ts";
import {
  localNameOf,
  type Named,
  type Reference,
  referencesOf,
  remoteNameOf,
} from "./references.ts";
import { Upkeep } from "./upkeep.ts";
import { isOffloaded, type WholePod } from "./whole-pod.ts";

/** `absence` says why a wanted object is not over there, and reads on from its name. */
type Outcome = Readonly<{ absence: string | undefined }>;

const useOf = (namespace: string, { kind, name }: Named) => `${namespace}/${kind}/${name}`;

/**
 * Keeps copies of the ConfigMaps and Secrets that offloaded pods use, and of no others. Only local
 * pods count, so nobody over there can have a Secret sent by naming it in a copy.
 */
export class ConfigKeeper {
  readonly feeds: readonly Feed[];
  readonly #context: Context;
  readonly #mappings: Mappings;
  readonly #namespaces: NamespaceKeeper;
  /** Its keys are `namespace/kind/name/remote namespace`. */
  readonly upkeep: Upkeep<Outcome>;
  readonly #references = new Map<string, Readonly<{ uid: unknown; all: readonly Reference[] }>>();
  readonly #users = new MultiMap<string>();
  readonly #usersIn = new MultiMap<string>();
  readonly #watches = new Map<string, AbortController>();

  constructor(context: Context, mappings: Mappings, namespaces: NamespaceKeeper) {
    const { settings, link, log, signal } = context;
    this.#context = context;
    this.#mappings = mappings;
    this.#namespaces = namespaces;
    const whenUp = () => link.whenUp(signal);
    this.upkeep = new Upkeep("configuration", (key) => this.#pass(key), whenUp, log);
    this.feeds = configKind.options.map((kind) => {
      const touch = this.upkeep.follower((copy: Resource) => {
        const { name, namespace } = copy.metadata;
        const home = originNamespaceOf(copy);
        const original = { kind, name: localNameOf({ kind, name }, settings) };
        return home && `${useOf(home, original)}/${namespace}`;
      });
      const held = link.source(labelled(holderLabels(settings)));
      return new Mirror(held, configKinds[kind], touch, log);
    });
    signal.addEventListener("abort", () => {
      for (const watch of this.#watches.values()) watch.abort();
    });
  }

  takePod(key: string, pod: WholePod | undefined): void {
    const user = pod && isOffloaded(pod) ? pod : undefined;
    const before = this.#references.get(key);
    if (before?.uid === user?.metadata.uid) return;
    const namespace = namespaceIn(key);
    const all = user ? referencesOf(user) : [];
    if (user) this.#references.set(key, { uid: user.metadata.uid, all });
    else this.#references.delete(key);
    for (const reference of before?.all ?? []) {
      this.#users.delete(useOf(namespace, reference), key);
      if (!this.#isUsed(namespace, reference)) this.#touch(namespace, reference);
    }
    for (const reference of all) {
      if (!this.#isUsed(namespace, reference)) this.#touch(namespace, reference);
      this.#users.add(useOf(namespace, reference), key);
    }
    if (all.length > 0) this.#usersIn.add(namespace, key);
    else this.#usersIn.delete(namespace, key);
    this.#watchWhileUsed(namespace);
  }

  /** Resolves once all that a pod uses is over there, with a word on each thing that cannot be. */
  async provide(pod: WholePod, remoteNamespace: string): Promise<string[]> {
    const { namespace = "" } = pod.metadata;
    const notes = referencesOf(pod).map(async (it) => {
      const outcome = await this.upkeep.outcome(`${useOf(namespace, it)}/${remoteNamespace}`);
      if (!outcome) throw new ApiError("Conflict", "the pod or its mapping has changed");
      return outcome.absence && !it.isOptional
        ? `the ${it.kind} ${it.name} ${outcome.absence}`
        : [];
    });
    return (await Promise.all(notes)).flat();
  }

  #isUsed(namespace: string, named: Named): boolean {
    return this.#users.get(useOf(namespace, named)).size > 0;
  }

  #touch(namespace: string, named: Named): void {
    const mapping = this.#mappings.of(namespace);
    if (mapping.kind !== "none")
      this.upkeep.touch(`${useOf(namespace, named)}/${mapping.namespace}`);
  }

  #watchWhileUsed(namespace: string): void {
    const { local, log, signal } = this.#context;
    if (this.#usersIn.get(namespace).size === 0) {
      this.#watches.get(namespace)?.abort();
      this.#watches.delete(namespace);
      return;
    }
    if (this.#watches.has(namespace) || signal.aborted) return;
    const watch = new AbortController();
    this.#watches.set(namespace, watch);
    for (const kind of configKind.options) {
      const onChange = (key: string) => {
        const named = { kind, name: key.slice(namespace.length + 1) };
        if (this.#isUsed(namespace, named)) this.#touch(namespace, named);
      };
      // The first list does not tell what was deleted just before it.
      void new Mirror(local, configKinds[kind], onChange, log, { namespace })
        .start(watch.signal)
        .then(() => this.upkeep.touchWithin(namespace));
    }
  }

  async #pass(key: string): Promise<Outcome | undefined> {
    const { settings: self, local, link, virtualNode } = this.#context;
    const [home = "", kindName, name = "", namespace = ""] = key.split("/");
    const named = { kind: configKind.parse(kindName), name };
    const kind = configKinds[named.kind];
    const isWanted = this.#isUsed(home, named) && (await this.#mappings.needs(home, namespace));
    const [source, present] = await Promise.all([
      isWanted ? local.get({ kind, namespace: home, name }) : undefined,
      link.store.get({ kind, namespace, name: remoteNameOf(named, self) }),
    ]);
    const type = named.kind === "Secret" ? self.secretReflectionType : self.configmapReflectionType;
    const absence = source ? whyWithheld(source, type) : "does not exist";
    const isOurs = present && isFromHere(present, self) && originNamespaceOf(present) === home;
    if (!source || absence) {
      if (isOurs) await letGo(link.store, kind, present, self);
      return isWanted ? { absence } : undefined;
    }
    await this.#namespaces.provide(home, namespace);
    if (present && !isOurs) {
      throw new InTheWay(
        `the remote ${kind.kind} ${keyOf(present.metadata)} is not from this cluster`,
      );
    }
    const patch = virtualNode().spec.offloadingPatch ?? {};
    const wanted = configCopyOf(named.kind, source, namespace, { self, patch });
    await this.#write(wanted, present).catch((error: unknown) => {
      // A refusal may quote what was sent.
      if (named.kind !== "Secret" || !(error instanceof ApiError)) throw error;
      throw new ApiError(error.reason, `the Secret ${name} got the answer ${error.reason}`);
    });
    return { absence: undefined };
  }

  async #write(wanted: ConfigCopy, present: Resource | undefined): Promise<void> {
    const { link, settings } = this.#context;
    const kind = configKinds[wanted.kind];
    if (present && present.type === wanted.type) {
      const revised = revisedCopy(present, wanted, settings);
      if (revised) await link.store.replace(kind, revised);
      return;
    }
    // A Secret's type cannot be changed.
    if (present) await link.store.delete(refOf(kind, present), present.metadata.resourceVersion);
    await link.store.create(kind, wanted);
  }
}
