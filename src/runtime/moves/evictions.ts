import { MultiMap } from "../../core/multimap.ts";
import { findCondition } from "../../core/resources/fields.ts";
import { type Hypervisor, hostNameOf } from "../../core/resources/hypervisor.ts";

/** The hosts that the hypervisor operator is emptying. Berth does not move their VMs too. */
export class Evictions {
  readonly #hostOf = new Map<string, string>();
  readonly #objectsOf = new MultiMap<string>();

  notice(object: string, hypervisor: Hypervisor | undefined): void {
    const before = this.#hostOf.get(object);
    if (before !== undefined) this.#objectsOf.delete(before, object);
    this.#hostOf.delete(object);
    if (!hypervisor || !isBeingEmptied(hypervisor)) return;
    const host = hostNameOf(hypervisor);
    this.#hostOf.set(object, host);
    this.#objectsOf.add(host, object);
  }

  has(host: string): boolean {
    return this.#objectsOf.get(host).size > 0;
  }
}

function isBeingEmptied({ spec, status }: Hypervisor): boolean {
  return Boolean(spec?.maintenance) || findCondition(status, "Evicting")?.status === "True";
}
