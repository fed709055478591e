import { hasAgent } from "../../core/domains/vms/writers.ts";
import {
  type Hypervisor,
  inventoryOwner,
  novaAnnotations,
} from "../../core/resources/hypervisor.ts";
import { statusOwnerAnnotation } from "../../core/resources/kind.ts";
import type { Known } from "./names.ts";

export type Entry = Known &
  Readonly<{ provider: string | undefined; isOurs: boolean; version: string | undefined }>;

/** The Hypervisors that exist, with no more of each than it takes to match it to a host. */
export class Register {
  readonly #entries = new Map<string, Entry>();
  #revision = 0;

  get entries(): ReadonlyMap<string, Entry> {
    return this.#entries;
  }

  /** Rises when a Hypervisor comes or goes, or changes its host or its owner. */
  get revision(): number {
    return this.#revision;
  }

  notice(name: string, hypervisor: Hypervisor | undefined): void {
    const before = this.#entries.get(name);
    if (!hypervisor) {
      this.#entries.delete(name);
      this.#revision++;
      return;
    }
    const { annotations = {}, resourceVersion } = hypervisor.metadata;
    const entry = {
      name,
      host: annotations[novaAnnotations.host],
      provider: annotations[novaAnnotations.provider],
      hasAgent: hasAgent(hypervisor),
      isOurs: annotations[statusOwnerAnnotation] === inventoryOwner,
      version: resourceVersion,
    };
    this.#entries.set(name, entry);
    if (!before || before.host !== entry.host || before.hasAgent !== entry.hasAgent) {
      this.#revision++;
    }
  }
}
