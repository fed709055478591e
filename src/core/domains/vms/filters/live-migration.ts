import { hostNamed } from "../../../ledger/fleet.ts";
import { never, pass } from "../../../ledger/verdict.ts";
import { defineFilter } from "../vm.ts";

const mustMatch = [
  ["cpuModes", "CPU mode"],
  ["features", "feature"],
  ["devices", "device"],
] as const;

export const liveMigratable = defineFilter({
  name: "filter_live_migratable",
  summary: "A live migration needs the source's architecture, CPU modes, features and devices.",
  withoutData: "drop",
  reasons: {
    "other-architecture": "is {arch}, and the source is {sourceArch}",
    "lacks-source-feature": "lacks the {what} {name} of the source",
  },
  prepare(_, { intent, source: sourceName }, { fleet }) {
    if (intent !== "live_migration" || !sourceName) return undefined;
    const source = hostNamed(fleet, sourceName)?.facts;
    if (!source) throw new Error(`the source host ${sourceName} has no Hypervisor`);
    const sourceArch = source.capabilities.get("cpu_arch") ?? "unknown";
    return ({ facts }) => {
      if (facts === source) return pass;
      const arch = facts.capabilities.get("cpu_arch") ?? "unknown";
      if (arch !== sourceArch) return never("other-architecture", { arch, sourceArch });
      for (const [list, what] of mustMatch) {
        for (const name of source[list]) {
          if (!facts[list].has(name)) return never("lacks-source-feature", { what, name });
        }
      }
      return pass;
    };
  },
});
