import { machineDomain } from "../core/domains/machines/domain.ts";
import { podDomain } from "../core/domains/pods/domain.ts";
import { cinderDomain, manilaDomain } from "../core/domains/storage/domain.ts";
import type { Offering } from "../features/admission/pipeline-rules.ts";
import { vmDomainWith } from "./plugins.ts";

/** Every domain that this program schedules, with the steps of these plugins. */
export async function loadDomains(plugins: readonly string[]) {
  return {
    vms: await vmDomainWith(plugins),
    cinder: cinderDomain,
    manila: manilaDomain,
    pods: podDomain,
    machines: machineDomain,
  } satisfies Record<string, Offering>;
}

export type Domains = Awaited<ReturnType<typeof loadDomains>>;
