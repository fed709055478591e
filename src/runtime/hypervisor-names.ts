import { MultiMap } from "../core/multimap.ts";
import { type Hypervisor, hostNameOf } from "../core/resources/hypervisor.ts";

/** Finds a host's Hypervisor. It keeps only the few whose name is not that of their host. */
export class HypervisorNames {
  readonly #hostOf = new Map<string, string>();
  readonly #objectsOf = new MultiMap<string>();

  notice(object: string, hypervisor: Hypervisor | undefined): void {
    const before = this.#hostOf.get(object);
    if (before !== undefined) this.#objectsOf.delete(before, object);
    this.#hostOf.delete(object);
    const host = hypervisor ? hostNameOf(hypervisor) : object;
    if (host === object) return;
    this.#hostOf.set(object, host);
    this.#objectsOf.add(host, object);
  }

  objectOf(host: string): string {
    const [object = host] = this.#objectsOf.get(host);
    return object;
  }
}
