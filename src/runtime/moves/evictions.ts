import { findCondition } from "../../core/resources/fields.ts";
import type { Hypervisor } from "../../core/resources/hypervisor.ts";

/** Whether the hypervisor operator is emptying the host. Berth does not move its VMs too. */
export function isBeingEvicted({ spec, status }: Hypervisor): boolean {
  return Boolean(spec?.maintenance) || findCondition(status, "Evicting")?.status === "True";
}
