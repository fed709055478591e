import { hasReason, retryingConflicts } from "../../adapters/store/api-error.ts";
import type { Part, Store } from "../../adapters/store/store.ts";
import { hasAgent } from "../../core/domains/vms/writers.ts";
import { isObject, type JsonObject, mergePatch } from "../../core/json.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { type Resource, resource } from "../../core/resources/kind.ts";
import type { HostView } from "./host-view.ts";
import { metadataPatch, statusPatch, unlinkingPatches } from "./patches.ts";

const refTo = (name: string) => ({ kind: hypervisorKind, name });

/** Writes Hypervisors. Each write is guarded by the version that it was worked out from. */
export class Publisher {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns the object as it is afterwards. */
  publish(name: string, view: HostView): Promise<Resource> {
    return retryingConflicts(async () => {
      let current = (await this.#store.get(refTo(name))) ?? (await this.#create(name, view));
      const metadata = metadataPatch(current, view);
      if (metadata) current = await this.#patch(current, { metadata });
      const status = statusPatch(current, view, Date.now());
      return status ? this.#patch(current, { status }, "status") : current;
    });
  }

  /** When a host's agent turns up under another name, its settings go over to the agent's object. */
  async merge(name: string, heirName: string): Promise<void> {
    await retryingConflicts(async () => {
      const [old, heir] = await Promise.all(
        [name, heirName].map((it) => this.#store.get(refTo(it))),
      );
      if (!old || !heir) return;
      const spec = mergePatch(old.spec, isObject(heir.spec) ? heir.spec : {});
      const { labels, annotations } = heir.metadata;
      const metadata = {
        labels: { ...old.metadata.labels, ...labels },
        annotations: { ...old.metadata.annotations, ...annotations },
      };
      await this.#patch(heir, { spec, metadata });
    });
    await this.retire(name);
  }

  async retire(name: string): Promise<void> {
    await retryingConflicts(async () => {
      const current = await this.#store.get(refTo(name));
      if (!current) return;
      if (!hasAgent(current)) {
        return this.#store.delete(refTo(name), current.metadata.resourceVersion);
      }
      const { status, metadata } = unlinkingPatches(current);
      await this.#patch(await this.#patch(current, { status }, "status"), { metadata });
    }).catch((error: unknown) => {
      if (!hasReason(error, "NotFound")) throw error;
    });
  }

  #create(name: string, view: HostView): Promise<Resource> {
    const { apiVersion, kind } = hypervisorKind;
    const blank = { apiVersion, kind, metadata: { name }, spec: {} };
    const named = mergePatch(blank, { metadata: metadataPatch(blank, view) });
    return this.#store.create(hypervisorKind, resource.parse(named));
  }

  #patch({ metadata: { name, resourceVersion } }: Resource, patch: JsonObject, part?: Part) {
    const metadata = { ...(isObject(patch.metadata) && patch.metadata), resourceVersion };
    return this.#store.patch(refTo(name), { ...patch, metadata }, part);
  }
}
