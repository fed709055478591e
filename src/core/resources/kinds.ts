import { datasourceKind } from "./datasource.ts";
import { decisionKind } from "./decision-object.ts";
import { deschedulingKind } from "./descheduling.ts";
import { historyKind } from "./history.ts";
import { hypervisorKind } from "./hypervisor.ts";
import type { Kind } from "./kind.ts";
import { knowledgeKind } from "./knowledge.ts";
import { kpiKind } from "./kpi.ts";
import { leaseKind } from "./lease.ts";
import { maintenanceConfigKind } from "./maintenance-config.ts";
import { namespaceOffloadingKind } from "./namespace-offloading.ts";
import { nodeMaintenanceKind } from "./node-maintenance.ts";
import { pipelineKind } from "./pipeline.ts";
import { committedResourceKind, projectQuotaKind } from "./quota.ts";
import { reservationKind } from "./reservation.ts";
import { secretKind } from "./secret.ts";
import { shadowExemptionKind } from "./shadow-exemption.ts";
import { virtualNodeKind } from "./virtual-node.ts";
import { vkOptionsTemplateKind } from "./vk-options-template.ts";

/** Every kind that the resource API serves. */
export const kinds: readonly Kind[] = [
  hypervisorKind,
  pipelineKind,
  reservationKind,
  committedResourceKind,
  projectQuotaKind,
  decisionKind,
  historyKind,
  deschedulingKind,
  nodeMaintenanceKind,
  maintenanceConfigKind,
  datasourceKind,
  knowledgeKind,
  kpiKind,
  shadowExemptionKind,
  virtualNodeKind,
  vkOptionsTemplateKind,
  namespaceOffloadingKind,
  leaseKind,
  secretKind,
];

/** By any name that kubectl would take: `Hypervisor`, `hypervisors`, `hv`. */
export function kindCalled(name: string): Kind | undefined {
  const [wanted = ""] = name.toLowerCase().split(".");
  return kinds.find(({ kind, plural, shortNames = [] }) =>
    [kind.toLowerCase(), plural, ...shortNames].includes(wanted),
  );
}
