import { keyOf } from "../../../adapters/store/store.ts";
import { MultiMap } from "../../../core/multimap.ts";
import { originNamespaceOf } from "./ownership.ts";
import { hasRunItsCourse } from "./pod-step.ts";
import { isOffloaded, isOver, type WholePod } from "./whole-pod.ts";

export const namespaceIn = (key: string) => key.slice(0, key.indexOf("/"));

/** The node's pods and their copies as the watches last showed them, by the local pod's key. */
export class PodBook {
  readonly #locals = new Map<string, WholePod>();
  readonly #byNamespace = new MultiMap<string>();
  readonly #busy = new MultiMap<string>();
  readonly #copies = new Map<string, WholePod>();
  /** A pod has several only while its namespace is being mapped elsewhere. */
  readonly #copyKeys = new MultiMap<string>();
  readonly #ended = new Map<string, WholePod>();

  takeLocal(key: string, pod: WholePod | undefined): void {
    const namespace = namespaceIn(key);
    if (pod) {
      this.#locals.set(key, pod);
      this.#byNamespace.add(namespace, key);
    } else {
      this.#locals.delete(key);
      this.#byNamespace.delete(namespace, key);
    }
    const isLive = pod && !isOver(pod);
    if (!isLive) this.#ended.delete(key);
    if (isLive && isOffloaded(pod)) this.#busy.add(namespace, key);
    else this.#busy.delete(namespace, key);
  }

  /** Gives the key of the local pod that this concerns. */
  takeCopy(remoteKey: string, copy: WholePod | undefined): string | undefined {
    const before = this.#copies.get(remoteKey);
    const formerKey = before && originKeyOf(before);
    if (formerKey) this.#copyKeys.delete(formerKey, remoteKey);
    this.#copies.delete(remoteKey);
    const key = copy && originKeyOf(copy);
    if (!copy || !key) return formerKey;
    this.#copies.set(remoteKey, copy);
    this.#copyKeys.add(key, remoteKey);
    // The remote may delete it before its result is passed on.
    const local = this.#locals.get(key);
    if (local && !isOver(local) && hasRunItsCourse(copy)) this.#ended.set(key, copy);
    return key;
  }

  at(key: string) {
    const [remoteKey = ""] = this.#copyKeys.get(key);
    return {
      local: this.#locals.get(key),
      remote: this.#copies.get(remoteKey),
      ended: this.#ended.get(key),
    };
  }

  keys(): string[] {
    return [...this.#locals.keys(), ...this.#copyKeys.keys()];
  }

  keysIn(namespace: string): Iterable<string> {
    return this.#byNamespace.get(namespace);
  }

  isBusy(namespace: string): boolean {
    return this.#busy.get(namespace).size > 0;
  }

  get isIdle(): boolean {
    return [...this.#busy.keys()].length === 0;
  }
}

function originKeyOf(copy: WholePod): string | undefined {
  const namespace = originNamespaceOf(copy);
  return namespace && keyOf({ namespace, name: copy.metadata.name });
}
