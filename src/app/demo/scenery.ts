import { datasourceKind } from "../../core/resources/datasource.ts";
import { zoneLabel } from "../../core/resources/hypervisor.ts";
import type { KindName } from "../../core/resources/kind.ts";
import { knowledgeKind } from "../../core/resources/knowledge.ts";
import { maintenanceConfigKind } from "../../core/resources/maintenance-config.ts";
import { pipelineKind } from "../../core/resources/pipeline.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import { secretKind } from "../../core/resources/secret.ts";

export const namespace = "default";
export const patchedZone = "az-a";
export const loadPipeline = "cool-first";

export function anObject({ apiVersion, kind, namespaced }: KindName, name: string, rest: object) {
  return { apiVersion, kind, metadata: namespaced ? { name, namespace } : { name }, ...rest };
}

const commitments = [
  { project: "analytics", zone: "az-a", count: 5, resources: { cpu: 32, memory: "256Gi" } },
  { project: "streaming", zone: "az-c", count: 6, resources: { cpu: 24, memory: "96Gi" } },
  { project: "builds", zone: "az-a", count: 3, resources: { cpu: 16, memory: "64Gi" } },
  // No host that is open to the project has so much free.
  { project: "archive", zone: "az-c", count: 1, resources: { cpu: 48, memory: "720Gi" } },
];

const reservations = commitments.flatMap(({ project, zone, count, resources }) =>
  Array.from({ length: count }, (_, at) =>
    anObject(reservationKind, `${project}-${at + 1}`, {
      spec: {
        ...{ type: "CommittedResourceReservation", availabilityZone: zone, resources },
        committedResourceReservation: { projectID: project },
      },
    }),
  ),
);

const budget = {
  name: patchedZone,
  selector: `${zoneLabel}=${patchedZone}`,
  maxParallelOperations: 2,
};

function placingByLoad(url: string) {
  const prometheus = {
    ...{ secretRef: { name: "prometheus", namespace }, query: "cpu_busy_pct" },
    ...{ timeRange: "5m", resolution: "1m", interval: "1m" },
  };
  const filters = ["filter_correct_az", "filter_allowed_projects", "filter_has_enough_capacity"];
  const params = { knowledge: "host-load", lowerBound: 20, upperBound: 90 };
  return [
    anObject(secretKind, "prometheus", { stringData: { url } }),
    anObject(datasourceKind, "cpu-busy-pct", {
      spec: { schedulingDomain: "nova", type: "prometheus", prometheus },
    }),
    anObject(knowledgeKind, "host-load", {
      spec: {
        schedulingDomain: "nova",
        extractor: { name: "metric_by_label", config: { label: "host" } },
        dependencies: { datasources: [{ name: "cpu-busy-pct" }] },
      },
    }),
    anObject(pipelineKind, loadPipeline, {
      spec: {
        ...{ schedulingDomain: "nova", type: "filter-weigher" },
        description: "Fills hosts, but not those whose CPUs are busy.",
        filters: filters.map((name) => ({ name })),
        weighers: [
          { name: "best_fit" },
          { name: "host_metric", params },
          { name: "avoid_concurrent_builds" },
        ],
      },
    }),
  ];
}

/** What a cloud in use has besides its hosts: commitments, a maintenance budget, and load data. */
export function scenery(prometheusUrl: string) {
  const spec = { maxParallelOperations: 6, berth: { budgets: [budget] } };
  return [
    ...reservations,
    anObject(maintenanceConfigKind, "default", { spec }),
    ...placingByLoad(prometheusUrl),
  ];
}
