import { never, pass } from "../../../ledger/verdict.ts";
import { defineFilter } from "../vm.ts";

export const correctZone = defineFilter({
  name: "filter_correct_az",
  summary: "Keeps the hosts whose `topology.kubernetes.io/zone` label is the requested zone.",
  withoutData: "drop",
  byLikeness: () => true,
  reasons: {
    "wrong-zone": "is in zone {zone}, not {wanted}",
    "no-zone": "has no zone label, and {wanted} is wanted",
  },
  prepare(_, { zone: wanted }, { noData }) {
    if (!wanted) return undefined;
    const unlabelled = noData("no-zone", { wanted });
    return ({ zone }) => {
      if (zone === undefined) return unlabelled;
      return zone === wanted ? pass : never("wrong-zone", { zone, wanted });
    };
  },
});
