import type { Store } from "../../../adapters/store/store.ts";
import { sameJson } from "../../../core/json.ts";
import { parse } from "../../../core/problems.ts";
import {
  type NamespaceOffloading,
  namespaceOffloadingKind,
  offloadingName,
} from "../../../core/resources/namespace-offloading.ts";
import { type Host, type Mapping, mappingOf } from "./mapping.ts";

export const offloadingRef = (namespace: string) => ({
  kind: namespaceOffloadingKind,
  namespace,
  name: offloadingName,
});

type Surroundings = Readonly<{
  local: Pick<Store, "get">;
  host(): Host;
  /** Whether a pod of this namespace still runs over there. */
  isBusy(namespace: string): boolean;
  onChange(namespace: string): void;
}>;

/** The namespaces that have opted in. */
export class Mappings {
  readonly #around: Surroundings;
  readonly #offloadings = new Map<string, NamespaceOffloading>();
  readonly #mappings = new Map<string, Mapping>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  take(namespace: string, offloading: NamespaceOffloading | undefined): void {
    const isNew = this.#offloadings.get(namespace)?.metadata.uid !== offloading?.metadata.uid;
    const mapping = mappingOf(offloading, this.#around.host());
    const hasChanged = isNew || !sameJson(mapping, this.of(namespace));
    if (offloading) {
      this.#offloadings.set(namespace, offloading);
      this.#mappings.set(namespace, mapping);
    } else {
      this.#offloadings.delete(namespace);
      this.#mappings.delete(namespace);
    }
    if (hasChanged) this.#around.onChange(namespace);
  }

  /** For when the node has changed. */
  review(): void {
    for (const [namespace, offloading] of this.#offloadings) this.take(namespace, offloading);
  }

  of(namespace: string): Mapping {
    return this.#mappings.get(namespace) ?? mappingOf(undefined, this.#around.host());
  }

  /** Asks the API server. It throws when in doubt, so that a passing error unmaps nothing. */
  async confirmed(namespace: string): Promise<Mapping> {
    const stored = await this.#around.local.get(offloadingRef(namespace));
    return mappingOf(stored && parse(namespaceOffloadingKind.schema, stored), this.#around.host());
  }

  /** Whether this node has a use for that remote namespace. A no is always confirmed. */
  async needs(namespace: string, remoteNamespace: string): Promise<boolean> {
    const saysSo = (mapping: Mapping) =>
      mapping.kind !== "none" &&
      mapping.namespace === remoteNamespace &&
      (mapping.kind === "open" || this.#around.isBusy(namespace));
    return saysSo(this.of(namespace)) || saysSo(await this.confirmed(namespace));
  }
}
