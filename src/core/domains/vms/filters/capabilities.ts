import { never, pass, unchecked, type Verdict } from "../../../ledger/verdict.ts";
import { requirementTest } from "../extra-spec-operators.ts";
import { defineFilter, type VmHostFacts } from "../vm.ts";
import { remembered } from "./remembered.ts";

const prefix = "capabilities:";

const capabilitiesFilter = (name: string, summary: string) =>
  defineFilter({
    name,
    summary,
    withoutData: "drop",
    reasons: {
      "capability-differs": "has {key} {value}, and the flavor asks for {requirement}",
      "capability-unknown": "does not report {key}",
    },
    prepare(_, { extraSpecs, vetted }, { count }) {
      const requirements = Object.entries(extraSpecs)
        .filter(([key]) => key.startsWith(prefix))
        .map(([key, requirement]) => ({
          key: key.slice(prefix.length),
          requirement,
          isMetBy: requirementTest(requirement),
        }));
      if (requirements.length === 0) return undefined;

      function judge({ capabilities }: VmHostFacts): Verdict {
        const type = capabilities.get("hypervisor_type") ?? "unknown";
        if (type !== "QEMU" && type !== "CH") {
          count("filter_capabilities_unknown_hypervisor_type", { hypervisor_type: type });
        }
        const unreported: string[] = [];
        for (const { key, requirement, isMetBy } of requirements) {
          const value = capabilities.get(key);
          if (value === undefined) unreported.push(key);
          else if (!isMetBy(value)) return never("capability-differs", { key, value, requirement });
        }
        if (unreported.length === 0) return pass;
        return (vetted ? unchecked : never)("capability-unknown", { key: unreported.join(", ") });
      }

      const verdictOn = remembered(judge);
      return ({ facts }) => verdictOn(facts);
    },
  });

export const capabilities = capabilitiesFilter(
  "filter_capabilities",
  "Tests each `capabilities:` extra spec with Nova's operators.",
);

export const computeCapabilities = capabilitiesFilter(
  "filter_compute_capabilities",
  "An older name of `filter_capabilities`.",
);
