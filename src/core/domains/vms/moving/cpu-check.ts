import type { VmHost } from "../vm.ts";
import type { Check } from "./appraisal.ts";

/** What Nova says about a compute node. */
export type ComputeNode = Readonly<{
  version: number | undefined;
  vendor: string | undefined;
  features: ReadonlySet<string>;
}>;

/** These describe the machine, and no instruction that a running guest could miss. */
const notForGuests = /_(HYPERTHREADING|SEV|SEV_ES)$/;

/**
 * A running guest keeps its CPU. Nova derives a host's CPU traits from the models that guests may
 * have there, so they are the measure; only a source without any is judged by its own flags.
 */
export function cpuCheck(
  source: Pick<VmHost, "name" | "traits">,
  nodes: ReadonlyMap<string, ComputeNode>,
): Check {
  const { version = 0, vendor, features = [] } = nodes.get(source.name) ?? {};
  const traits = [...source.traits].filter(
    (it) => it.startsWith("HW_CPU_") && !notForGuests.test(it),
  );
  const flags = traits.length > 0 ? [] : [...features];
  return {
    unchecked:
      traits.length + flags.length > 0 ? [] : ["CPU features, which its host does not report"],
    objection(host) {
      const node = nodes.get(host.name);
      if (!node) return "is no compute host of Nova";
      if ((node.version ?? version) < version) return "has an older hypervisor than the source";
      if (vendor && node.vendor && node.vendor !== vendor) {
        return `has a CPU by ${node.vendor}, and the source one by ${vendor}`;
      }
      const missing =
        traits.find((it) => !host.traits.has(it)) ?? flags.find((it) => !node.features.has(it));
      return missing && `lacks the CPU feature ${missing} of the source`;
    },
  };
}
