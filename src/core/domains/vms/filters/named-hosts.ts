import { z } from "zod";
import { never, pass } from "../../../ledger/verdict.ts";
import { defineFilter } from "../vm.ts";

export const hostInstructions = defineFilter({
  name: "filter_host_instructions",
  summary: "Obeys `ignore_hosts`, `force_hosts` and `force_nodes`. An empty list asks nothing.",
  withoutData: "judge",
  reasons: {
    ignored: "is one of the hosts that the request rules out",
    "not-forced": "is not one of the hosts that the request insists on",
  },
  prepare(_, { ignoredHosts, forcedHosts, forcedNodeHosts }) {
    // Nova matches forced names in any letter case.
    const forced = [forcedHosts, forcedNodeHosts]
      .filter((names) => names.length > 0)
      .map((names) => new Set(names.map((name) => name.toLowerCase())));
    if (ignoredHosts.length === 0 && forced.length === 0) return undefined;
    const ignored = new Set(ignoredHosts);
    const [ruledOut, notForced] = [never("ignored"), never("not-forced")];
    return ({ name }) => {
      if (ignored.has(name)) return ruledOut;
      for (const names of forced) if (!names.has(name.toLowerCase())) return notForced;
      return pass;
    };
  },
});

export const excludeHosts = defineFilter({
  name: "filter_exclude_hosts",
  summary: "Drops the hosts in `excludedHosts`.",
  params: z.strictObject({ excludedHosts: z.array(z.string()).default([]) }),
  withoutData: "judge",
  reasons: { excluded: "is excluded by the pipeline" },
  prepare({ excludedHosts }) {
    const excluded = new Set(excludedHosts);
    const rejection = never("excluded");
    return ({ name }) => (excluded.has(name) ? rejection : pass);
  },
});
