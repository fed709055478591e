import { never, pass } from "../../../ledger/verdict.ts";
import { defineFilter, isInternal } from "../vm.ts";

export const requestedDestination = defineFilter({
  name: "filter_requested_destination",
  summary: "Obeys the host, node, `aggregates` and `forbidden_aggregates` of the destination.",
  withoutData: "judge",
  reasons: {
    "not-requested": "is not the requested host {wanted}",
    "outside-aggregate": "is not in aggregate {wanted}",
    "forbidden-aggregate": "is in the forbidden aggregate {aggregate}",
    "no-aggregates": "reports no aggregates, and the request names some",
  },
  prepare(_, vm, { noData }) {
    const { requestedHosts, requiredAggregates, forbiddenAggregates } = vm;
    const wishes = requestedHosts.length + requiredAggregates.length + forbiddenAggregates.length;
    if (isInternal(vm) || wishes === 0) return undefined;
    const notRequested = never("not-requested", { wanted: requestedHosts.join(" or ") });
    const unreported = requiredAggregates.length > 0 ? noData("no-aggregates") : pass;
    const required = requiredAggregates.map((choice) => ({
      choice,
      outside: never("outside-aggregate", { wanted: choice.join(" or ") }),
    }));
    return ({ name, facts: { aggregates } }) => {
      if (requestedHosts.length > 0 && !requestedHosts.includes(name)) return notRequested;
      if (!aggregates) return unreported;
      for (const { choice, outside } of required) {
        if (!choice.some((id) => aggregates.has(id))) return outside;
      }
      const aggregate = forbiddenAggregates.find((id) => aggregates.has(id));
      return aggregate === undefined ? pass : never("forbidden-aggregate", { aggregate });
    };
  },
});
