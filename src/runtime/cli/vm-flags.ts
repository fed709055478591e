import type { Command } from "commander";
import { type Problem, pathOf } from "../../core/problems.ts";
import { collect, type Pair, pairs, UsageError, wholeNumber } from "./command.ts";

export type VmFlags = Partial<
  Record<"cpu" | "memory" | "zone" | "project" | "pipeline", string> &
    Record<"group" | "policy" | "pageSize" | "flavor", string> &
    Record<"cells" | "maxPerHost", number> &
    Record<"dedicated", boolean> &
    Record<"trait" | "forbidTrait", readonly string[]> &
    Record<"resource" | "extraSpec", readonly Pair[]>
>;

export function withVmFlags(command: Command, aboutFlavor = "the flavor's name"): Command {
  return command
    .option("--cpu <count>", "vCPUs")
    .option("--memory <quantity>", "such as 16Gi")
    .option("--resource <name=amount>", "any other resource that hosts report", pairs)
    .option("--zone <zone>", "availability zone")
    .option("--project <id>", "the owner, for reservations and restricted hosts")
    .option("--group <id>", "server group")
    .option("--policy <policy>", "of the group: affinity, anti-affinity (default), or soft-…")
    .option("--max-per-host <count>", "for anti-affinity", wholeNumber)
    .option("--cells <count>", "equal NUMA cells", wholeNumber)
    .option("--page-size <size>", "small, large, any, or a size such as 2Mi")
    .option("--dedicated", "pinned CPUs")
    .option("--trait <trait>", "a trait that the host must have", collect)
    .option("--forbid-trait <trait>", "a trait that it must not have", collect)
    .option("--flavor <name>", aboutFlavor)
    .option("--extra-spec <key=value>", "one of the flavor's extra specs", pairs)
    .option("--pipeline <name>", "pack, spread, or one of your own");
}

/** The flags that describe the VM, as a `/v1/placements` body. */
export function described(options: VmFlags) {
  const { cpu, memory, resource = [], zone, project, cells, pageSize, flavor } = options;
  const { group, policy, maxPerHost, extraSpec } = options;
  if (!group && (policy || maxPerHost)) throw new UsageError("name the group with --group");
  const isSized = cpu || memory || resource.length > 0;
  return {
    ...{ zone, project, cells, pageSize, flavor },
    resources: isSized ? { cpu, memory, ...Object.fromEntries(resource) } : undefined,
    group: group && { id: group, policy: policy ?? "anti-affinity", maxPerHost },
    dedicatedCpus: options.dedicated,
    requiredTraits: options.trait,
    forbiddenTraits: options.forbidTrait,
    extraSpecs: extraSpec && Object.fromEntries(extraSpec),
  };
}

/** The fields whose flag has another name. */
const flagsByField = new Map([
  ["group.id", "group"],
  ["group.policy", "policy"],
  ["pageSize", "page-size"],
  ["requiredTraits", "trait"],
  ["forbiddenTraits", "forbid-trait"],
  ["resources.cpu", "cpu"],
  ["resources.memory", "memory"],
]);

export function atFlag(problem: Problem): string {
  const [field, name] = pathOf(problem).map(String);
  const flag = flagsByField.get(problem.path) ?? flagsByField.get(field ?? "");
  const fallback = field === "resources" ? `resource ${name}` : field;
  return `--${flag ?? fallback}: ${problem.message}`;
}
