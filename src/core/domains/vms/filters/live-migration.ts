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
  byLikeness: () => true,
  reasons: {
    "other-architecture": "is {arch}, and the source is {sourceArch}",
    "lacks-source-feature": "lacks the {what} {name} of the source",
    "not-comparable": "cannot be compared with the source: one of them reports no {what}",
  },
  prepare(_, { intent, source: sourceName }, { fleet, noData }) {
    if (intent !== "live_migration" || !sourceName) return undefined;
    const source = hostNamed(fleet, sourceName)?.facts;
    if (!source) throw new Error(`the source host ${sourceName} has no Hypervisor`);
    const sourceArch = source.capabilities.get("cpu_arch");
    return ({ facts: target }) => {
      const arch = target.capabilities.get("cpu_arch");
      if (arch && sourceArch && arch !== sourceArch) {
        return never("other-architecture", { arch, sourceArch });
      }
      // A host without an agent lists nothing at all, which is not to say that it has nothing.
      const isSilent = mustMatch.every(([list]) => target[list].size === 0);
      for (const [list, what] of mustMatch) {
        const name = [...source[list]].find((it) => !target[list].has(it));
        if (name === undefined) continue;
        if (isSilent) return noData("not-comparable", { what });
        return never("lacks-source-feature", { what, name });
      }
      return arch === sourceArch ? pass : noData("not-comparable", { what: "architecture" });
    };
  },
});
