import { retryingConflicts } from "../../../adapters/store/api-error.ts";
import { refOf } from "../../../adapters/store/store.ts";
import { remoteObjectsFinalizer } from "../../../core/resources/offloading-names.ts";
import { virtualNodeKind } from "../../../core/resources/virtual-node.ts";
import type { Context } from "./context.ts";
import { InTheWay } from "./ownership.ts";

/** The finalizer that keeps a VirtualNode, and so its kubelet, while anything of it is over there. */
export class Custody {
  readonly #context: Context;
  #isEnding = false;

  constructor(context: Context) {
    this.#context = context;
  }

  get isHeld(): boolean {
    const { finalizers = [] } = this.#context.virtualNode().metadata;
    return finalizers.includes(remoteObjectsFinalizer);
  }

  /** To be awaited before anything is made in the remote cluster. */
  async take(): Promise<void> {
    const isDeleted = this.#context.virtualNode().metadata.deletionTimestamp;
    if (this.#isEnding || (isDeleted && !this.isHeld)) {
      throw new InTheWay("the virtual node is being removed");
    }
    if (!this.isHeld) await this.#write([remoteObjectsFinalizer]);
  }

  /** From now on nothing more is made. The finalizer goes if `isClear` then says so. */
  async end(isClear: () => Promise<boolean>): Promise<boolean> {
    this.#isEnding = true;
    if (!(await isClear())) return false;
    await this.#write([]);
    return true;
  }

  #write(ours: readonly string[]): Promise<void> {
    const { local, virtualNode } = this.#context;
    const ref = refOf(virtualNodeKind, virtualNode());
    return retryingConflicts(async () => {
      const { finalizers: present = [], resourceVersion } = (await local.get(ref))?.metadata ?? {};
      const finalizers = [...present.filter((it) => it !== remoteObjectsFinalizer), ...ours];
      if (finalizers.length === present.length) return;
      await local.patch(ref, { metadata: { resourceVersion, finalizers } });
    });
  }
}
