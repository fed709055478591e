import { never, pass } from "../../../ledger/verdict.ts";
import { defineFilter, isInternal } from "../vm.ts";

export const requestedDestination = defineFilter({
  name: "filter_requested_destination",
  summary: "Obeys the host, node, `aggregates` and `forbidden_aggregates` of the destination.",
  withoutData: "judge",
  byLikeness: (vm) => vm.requestedHosts.length === 0,
  reasons: {
    "not-requested": "is not the requested host {wanted}",
    "outside-aggregate": "is not in aggregate {wanted}",
    "forbidden-aggregate": "is in the forbidden aggregate {aggregate}",
    "no-aggregates": "does not report the ids of its aggregates, and {wanted} is wanted",
  },
  prepare(_, vm, { noData }) {
    const { requestedHosts, requiredAggregates, forbiddenAggregates } = vm;
    const wishes = requestedHosts.length + requiredAggregates.length + forbiddenAggregates.length;
    if (isInternal(vm) || wishes === 0) return undefined;
    const notRequested = never("not-requested", { wanted: requestedHosts.join(" or ") });
    return ({ name, facts: { aggregates, knowsAggregateIds } }) => {
      if (requestedHosts.length > 0 && !requestedHosts.includes(name)) return notRequested;
      const isIn = (id: string) => aggregates?.has(id);
      const aggregate = forbiddenAggregates.find(isIn);
      if (aggregate !== undefined) return never("forbidden-aggregate", { aggregate });
      const wanted = requiredAggregates.find((choice) => !choice.some(isIn))?.join(" or ");
      if (wanted === undefined) return pass;
      if (knowsAggregateIds) return never("outside-aggregate", { wanted });
      return noData("no-aggregates", { wanted });
    };
  },
});
