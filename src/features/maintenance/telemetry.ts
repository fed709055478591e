import { keyOf, type Store } from "../../adapters/store/store.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { writeEvent } from "../../runtime/events.ts";
import type { Log } from "../../runtime/log.ts";
import type { Metrics } from "../../runtime/metrics.ts";
import { noted, phaseOf, phases } from "./request.ts";
import type { Report } from "./request-book.ts";

type Parts = Readonly<{
  metrics: Metrics;
  log: Log;
  /** Only a cluster has Events. */
  cluster: Store | undefined;
  requests(): readonly NodeMaintenance[];
}>;

const spans = [1, 10, 60, 300, 900, 3600, 14_400, 86_400];

const secondsSince = (time = "") => (Date.now() - Date.parse(time)) / 1000 || 0;

/** Returns what to call when a request has entered a phase. */
export function maintenanceTelemetry({ metrics, log, cluster, requests }: Parts) {
  const byPhase = (name: string, help: string, counts: (it: NodeMaintenance) => unknown) =>
    metrics.gauge({ name, help, labels: ["phase"] }, () => {
      const counted = requests().filter(counts).map(phaseOf);
      return phases.map((phase) => [{ phase }, counted.filter((it) => it === phase).length]);
    });
  byPhase("maintenance_requests", "NodeMaintenances.", () => true);
  byPhase(
    "maintenance_blocked_requests",
    "NodeMaintenances with a workload that has no other place, or cannot leave.",
    ({ status }) => status?.berth?.blockers?.length,
  );
  const span = (name: string, help: string) => metrics.histogram({ name, help, labels: [] }, spans);
  const waited = span("maintenance_wait_seconds", "From a request to its grant.");
  const drained = span("maintenance_drain_seconds", "From the start of a drain to an empty host.");
  const entered = metrics.counter({
    name: "maintenance_transitions_total",
    help: "Times that a NodeMaintenance has entered a phase.",
    labels: ["phase"],
  });

  return (request: NodeMaintenance, { phase, message }: Report, before: NodeMaintenance): void => {
    const { metadata, spec } = request;
    entered({ phase });
    if (phase === "Scheduled") waited({}, secondsSince(metadata.creationTimestamp));
    if (phase === "Ready" && phaseOf(before) === "Draining") {
      drained({}, secondsSince(noted(request, "drainStart")));
    }
    const about = { request: keyOf(metadata), host: spec.nodeName, phase };
    const hasFailed = phase === "DrainFailed";
    if (hasFailed) log.warn({ ...about, cause: message }, "a drain has failed");
    else log.info(about, "a maintenance has entered a phase");
    const what = {
      type: hasFailed ? "Warning" : "Normal",
      reason: "ConditionChanged",
      action: phase,
      note: hasFailed ? `${phase}: ${message}` : phase,
      reportingController: "berth-maintenance",
    } as const;
    if (cluster) void writeEvent(cluster, request, what, log);
  };
}
