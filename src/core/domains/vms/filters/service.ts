import { notNow, pass } from "../../../ledger/verdict.ts";
import { whyClosed } from "../host-report.ts";
import { defineFilter, isRebuild, type VmHost } from "../vm.ts";

/** These filters differ only in which causes close a host. */
function closedBy(
  name: string,
  summary: string,
  withoutData: "drop" | "judge",
  causeOf: (host: VmHost) => string | undefined,
) {
  return defineFilter({
    name,
    summary,
    withoutData,
    byLikeness: () => true,
    reasons: { closed: "is closed: {why}" },
    prepare(_, vm) {
      if (isRebuild(vm)) return undefined;
      return (host) => {
        const why = causeOf(host);
        return why === undefined ? pass : notNow("closed", { why });
      };
    },
  });
}

export const closedHosts = closedBy(
  "filter_closed_hosts",
  "Drops a host that is closed for any cause: a condition, maintenance, a disabled service or deletion.",
  "judge",
  // What Nova said of a service long ago is no ground against its own offer.
  ({ isFromCaller, state, facts, closed }) =>
    isFromCaller && state === "stale" && !facts.maintenance && closed === whyClosed(facts)
      ? undefined
      : closed,
);

export const statusConditions = closedBy(
  "filter_status_conditions",
  "Needs `Ready` True, `HypervisorDisabled` False and `Terminating` False, where they are present.",
  "drop",
  ({ facts }) => facts.failingCondition,
);

export const maintenance = closedBy(
  "filter_maintenance",
  "Drops a host whose `spec.maintenance` is `manual` or `termination`.",
  "drop",
  ({ facts }) => facts.maintenance && `maintenance is ${facts.maintenance}`,
);

export const disabled = closedBy(
  "filter_disabled",
  "Like `filter_status_conditions`, and drops a host with the trait `COMPUTE_STATUS_DISABLED`.",
  "drop",
  ({ facts }) =>
    facts.isServiceDisabled ? "its compute service is disabled" : facts.failingCondition,
);
