import { never, pass, unchecked } from "../../../ledger/verdict.ts";
import { requirementTest } from "../extra-spec-operators.ts";
import { defineFilter } from "../vm.ts";

const prefix = "capabilities:";

const capabilitiesFilter = (name: string, summary: string) =>
  defineFilter({
    name,
    summary,
    withoutData: "drop",
    byLikeness: () => true,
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

      const counted = new Set(["QEMU", "CH"]);
      return ({ facts: { capabilities } }) => {
        const type = capabilities.get("hypervisor_type") ?? "unknown";
        if (!counted.has(type)) {
          counted.add(type);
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
      };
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
