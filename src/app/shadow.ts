import { ApiClient } from "../adapters/kubernetes/client.ts";
import type { Terms } from "../core/engine/step.ts";
import { shadowExemptionKind } from "../core/resources/shadow-exemption.ts";
import { Exemptions, type Peer, ShadowMode } from "../features/shadow/shadow.ts";
import { Mirror } from "../runtime/mirror.ts";
import type { Scheduler } from "../runtime/scheduler/scheduler.ts";
import type { Site } from "./assembly.ts";
import { isShadowing } from "./settings/schema.ts";

/** Within the 10 s that the Nova fork waits, and the 5 s of the others. */
const peerTimeoutMs = (domain: string) => (domain === "nova" ? 8000 : 4000);

/** A Cortex serves one domain: Nova, unless the path says otherwise. */
function peerAt(url: string, domain: string): Peer | undefined {
  const { origin, pathname } = new URL(url);
  const path = pathname === "/" ? "/scheduler/nova/external" : pathname;
  const [, served = "nova"] = /\/scheduler\/(cinder|manila)\/external$/.exec(path) ?? [];
  if (served !== domain) return undefined;
  return { client: new ApiClient({ url: origin, timeoutMs: peerTimeoutMs(domain) }), path };
}

/** Nothing unless the settings ask for it. */
export function assembleShadow({ settings, store, log }: Site) {
  if (!isShadowing(settings)) return undefined;
  const { compareUrl } = settings;
  const exemptions = new Exemptions();
  const exempt = exemptions.set.bind(exemptions);
  return {
    feeds: [new Mirror(store, shadowExemptionKind, exempt, log, { optional: true })],
    standInFor<T extends Terms>(scheduler: Scheduler<T>) {
      const peer = compareUrl ? peerAt(compareUrl, scheduler.domain.name) : undefined;
      return new ShadowMode(scheduler, peer, exemptions, log);
    },
  };
}

export type Shadowing = ReturnType<typeof assembleShadow>;
