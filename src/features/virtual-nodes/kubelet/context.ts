import type { RemoteStore } from "../../../adapters/kubernetes/remote-store.ts";
import type { VirtualNode } from "../../../core/resources/virtual-node.ts";
import type { Log } from "../../../runtime/log.ts";
import type { RemoteLink } from "./remote-link.ts";
import type { Settings } from "./settings.ts";

/** What every part of the leading virtual kubelet works with, for the length of one term. */
export type Context = Readonly<{
  settings: Settings;
  local: RemoteStore;
  link: RemoteLink;
  virtualNode(): VirtualNode;
  log: Log;
  /** Aborts when the term is over. */
  signal: AbortSignal;
}>;

/** Its Node is being drained and removed, or has been. The flag has the options' default. */
export function isLeaving({ settings, virtualNode }: Context): boolean {
  const { metadata, spec } = virtualNode();
  return metadata.deletionTimestamp !== undefined || !(spec.createNode ?? settings.createNode);
}
