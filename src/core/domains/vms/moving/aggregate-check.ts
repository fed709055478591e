import { own } from "../../../json.ts";
import { splitCommas } from "../../../text.ts";
import { requirementTest } from "../extra-spec-operators.ts";
import type { Vm } from "../vm.ts";
import type { Check } from "./appraisal.ts";

export type Aggregate = Readonly<{
  hosts: readonly string[];
  metadata: Readonly<Record<string, string | null>>;
}>;

const scope = "aggregate_instance_extra_specs:";

/**
 * The flavor's demands on aggregate metadata. No API tells whether Nova enforces them, so one
 * that the VM's own host does not meet is taken for unenforced.
 */
export function aggregateCheck(
  { extraSpecs }: Vm,
  source: string,
  all: readonly Aggregate[],
): Check {
  const demands = Object.entries(extraSpecs)
    .filter(([spec]) => spec.startsWith(scope) || !spec.includes(":"))
    .map(([spec, requirement]) => {
      const key = spec.startsWith(scope) ? spec.slice(scope.length) : spec;
      const isMetBy = requirementTest(requirement);
      const meeting = all.filter((it) => splitCommas(own(it.metadata, key) ?? "").some(isMetBy));
      return {
        spec,
        text: `${key} ${requirement}`,
        hosts: new Set(meeting.flatMap((it) => it.hosts)),
      };
    });
  const enforced = demands.filter(({ hosts }) => hosts.has(source));
  return {
    unchecked: demands
      .filter(({ spec, hosts }) => spec.startsWith(scope) && !hosts.has(source))
      .map(({ spec }) => `the extra spec ${spec}, which its own host does not meet`),
    objection({ name }) {
      const unmet = enforced.find(({ hosts }) => !hosts.has(name));
      return unmet && `is in no aggregate with ${unmet.text}`;
    },
  };
}
