import { retryingConflicts } from "../../adapters/store/api-error.ts";
import type { Store } from "../../adapters/store/store.ts";
import { type JsonObject, mergePatch, sameJson } from "../../core/json.ts";
import type { Condition } from "../../core/resources/fields.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { type Resource, resource } from "../../core/resources/kind.ts";
import type { HostSettings } from "./layout.ts";
import {
  blankHypervisor,
  type Finding,
  type Identity,
  ownershipPatch,
  statusPatch,
} from "./patches.ts";

/** All that an agent's token allows. */
export type AgentStore = Pick<Store, "get" | "create" | "patch">;

/** Keeps one Hypervisor in step with what is found on its host. */
export class Publisher {
  readonly #store: AgentStore;
  readonly #identity: Identity;
  readonly #settings: HostSettings;
  /** A peer's CRD prunes Berth's own fields, so what is stored may never equal what was sent. */
  #last: Readonly<{ sent: JsonObject; status: unknown }> | undefined;

  constructor(store: AgentStore, identity: Identity, settings: HostSettings) {
    this.#store = store;
    this.#identity = identity;
    this.#settings = settings;
  }

  /** Gives the condition that the Hypervisor now has, and whether its status was written. */
  publish(finding: Finding): Promise<Readonly<{ condition: Condition; wrote: boolean }>> {
    const ref = { kind: hypervisorKind, name: this.#identity.name };
    const guardOf = ({ metadata: { resourceVersion } }: Resource) => ({ resourceVersion });
    return retryingConflicts(async () => {
      let current = (await this.#store.get(ref)) ?? (await this.#create());
      const metadata = ownershipPatch(current, this.#identity);
      if (metadata) {
        current = await this.#store.patch(ref, { metadata: { ...metadata, ...guardOf(current) } });
      }
      const { patch, condition } = statusPatch(current, finding, this.#settings, Date.now());
      if (!patch || this.#isRepeat(patch, current)) return { condition, wrote: false };
      const body = { metadata: guardOf(current), status: patch };
      const { status } = await this.#store.patch(ref, body, "status");
      this.#last = { sent: patch, status };
      return { condition, wrote: true };
    });
  }

  #create(): Promise<Resource> {
    const blank = blankHypervisor(this.#identity);
    const owned = mergePatch(blank, { metadata: ownershipPatch(blank, this.#identity) });
    return this.#store.create(hypervisorKind, resource.parse(owned));
  }

  #isRepeat(patch: JsonObject, { status }: Resource): boolean {
    return sameJson(patch, this.#last?.sent) && sameJson(status, this.#last?.status);
  }
}
