import { MultiMap } from "../core/multimap.ts";
import { type Hypervisor, hostNameOf } from "../core/resources/hypervisor.ts";

/** The names of some of the Hypervisors, by the names of their hosts. */
export class HypervisorsByHost {
  readonly #isKept: (hypervisor: Hypervisor) => boolean;
  readonly #hostOf = new Map<string, string>();
  readonly #objectsOf = new MultiMap<string>();

  /** By default it keeps those that `objectOf` needs: the few that are not named as their host. */
  constructor(isKept = (it: Hypervisor) => hostNameOf(it) !== it.metadata.name) {
    this.#isKept = isKept;
  }

  notice(object: string, hypervisor: Hypervisor | undefined): void {
    const before = this.#hostOf.get(object);
    if (before !== undefined) this.#objectsOf.delete(before, object);
    this.#hostOf.delete(object);
    if (!hypervisor || !this.#isKept(hypervisor)) return;
    const host = hostNameOf(hypervisor);
    this.#hostOf.set(object, host);
    this.#objectsOf.add(host, object);
  }

  has(host: string): boolean {
    return this.#objectsOf.get(host).size > 0;
  }

  objectOf(host: string): string {
    const [object = host] = this.#objectsOf.get(host);
    return object;
  }
}
