import { ApiClient } from "../adapters/kubernetes/client.ts";
import type { Store } from "../adapters/store/store.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import { shadowExemptionKind } from "../core/resources/shadow-exemption.ts";
import { type Peer, ShadowMode } from "../features/shadow/shadow.ts";
import type { Log } from "../runtime/log.ts";
import { Mirror } from "../runtime/mirror.ts";
import type { Scheduler } from "../runtime/scheduler/scheduler.ts";
import type { Settings } from "./settings.ts";

/** Within the 10 s that the Nova fork waits. */
const peerTimeoutMs = 8000;

function peerAt(url: string): Peer {
  const { origin, pathname } = new URL(url);
  const path = pathname === "/" ? "/scheduler/nova/external" : pathname;
  return { client: new ApiClient({ url: origin, timeoutMs: peerTimeoutMs }), path };
}

/** Nothing unless the settings ask for it. */
export function assembleShadow(
  settings: Settings,
  store: Store,
  vms: Scheduler<VmTerms>,
  log: Log,
) {
  const { shadow, compareUrl } = settings;
  if (!shadow && !compareUrl) return undefined;
  const mode = new ShadowMode(vms, compareUrl ? peerAt(compareUrl) : undefined, log);
  const exempt = mode.exempt.bind(mode);
  return { mode, feed: new Mirror(store, shadowExemptionKind, exempt, log, { optional: true }) };
}
