import { quotaEvent } from "../../core/domains/vms/filters/quota.ts";
import type { Decision } from "../../core/engine/decision.ts";
import type { StepEvent } from "../../core/engine/hearing.ts";
import type { Log } from "../../runtime/log.ts";
import type { Labels, Metrics } from "../../runtime/metrics.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import type { DomainStatus } from "./formats.ts";
import { domainStatusOf } from "./status.ts";

/** Puts every decision into the log and the metrics. Cortex's metrics keep their names. */
export function observe(schedulers: readonly AnyScheduler[], metrics: Metrics, log: Log): void {
  const count = decisionCounters(metrics);
  const countExpiry = metrics.counter({
    name: "claims_expired_total",
    help: "Claims whose workload never showed up.",
    labels: ["domain"],
  });
  for (const scheduler of schedulers) {
    scheduler.on("decided", (decision, { events }) => {
      count(decision, events);
      const { id, workloadId, requestId, intent, pipeline, mode, outcome, host } = decision;
      const line = { decision: id, workloadId, requestId, intent, pipeline, mode, host };
      log[outcome === "failed" ? "warn" : "info"](line, outcome);
    });
    scheduler.on("expired", ({ workloadId, host }) => {
      countExpiry({ domain: scheduler.domain.name });
      log.info({ workloadId, host }, "claim expired");
    });
  }
  addGauges(schedulers, metrics);
}

function decisionCounters(metrics: Metrics) {
  const counter = (name: string, help: string, ...labels: string[]) =>
    metrics.counter({ name, help, labels });
  const prefix = "filter_weigher_pipeline";
  const decisions = counter("decisions_total", "Decisions.", "domain", "intent", "mode", "outcome");
  const runs = counter(`${prefix}_requests_total`, "Runs of a pipeline.", "pipeline");
  const removed = counter("step_removed_hosts_total", "Hosts removed.", "pipeline", "step");
  const failures = counter("step_failures_total", "Runs in which it broke.", "pipeline", "step");
  const stepEvents = counter(
    `${prefix}_step_events_total`,
    "Oddities that a step met.",
    ...["pipeline", "step", "event", "intent", "hypervisor_type"],
  );
  const quota = counter(
    "nova_filter_quota_enforcement_decisions_total",
    "Verdicts of the quota filter.",
    ...["mode", "decision", "resource", "availability_zone", "flavor_group"],
  );
  return (decision: Decision, events: readonly StepEvent[]) => {
    const { domain, intent, mode, outcome, pipeline, explanation } = decision;
    decisions({ domain, intent, mode, outcome });
    runs({ pipeline });
    for (const { step, state, removed: hosts } of explanation.steps) {
      if (state === "failed") failures({ pipeline, step });
      else if (hosts && state === "applied") removed({ pipeline, step }, hosts);
    }
    for (const { step, event, labels } of events) {
      if (event === quotaEvent) quota(labels);
      else stepEvents({ ...labels, pipeline, step, event });
    }
  };
}

function addGauges(schedulers: readonly AnyScheduler[], metrics: Metrics): void {
  type Read = (status: DomainStatus) => (readonly [Labels, number])[];
  // One scrape reads all the gauges in one turn, and they share one walk over the fleet.
  let statuses: DomainStatus[] | undefined;
  const current = () => {
    if (!statuses) setImmediate(() => (statuses = undefined));
    statuses ??= schedulers.map(domainStatusOf);
    return statuses;
  };
  const gauge = (name: string, help: string, labels: string[], read: Read) =>
    metrics.gauge({ name, help, labels: ["domain", ...labels] }, () =>
      current().flatMap((status) =>
        read(status).map(([own, value]) => [{ domain: status.name, ...own }, value] as const),
      ),
    );
  gauge("scheduler_ready", "1 while it can answer.", [], (it) => [[{}, it.problem ? 0 : 1]]);
  gauge("claims", "Open claims.", [], (it) => [[{}, it.claims]]);
  gauge("hosts", "Hosts by the state of their figures.", ["state"], ({ hosts }) =>
    (["live", "stale", "unknown"] as const).map((state) => [{ state }, hosts[state]]),
  );
  gauge("hosts_closed", "Hosts that take nothing new.", [], (it) => [[{}, it.hosts.closed]]);
  gauge("hosts_overfull", "Hosts that use or hold more than they have.", [], ({ drift }) => [
    [{}, drift.overfullHosts],
  ]);
  gauge("pipeline_state", "1 for each pipeline, by its state.", ["pipeline", "state"], (it) =>
    it.pipelines.map(({ name, ready }) => [
      { pipeline: name, state: ready ? "ready" : "unknown" },
      1,
    ]),
  );
}
