import type { HostReport } from "../../../ledger/host.ts";
import type { VmHostFacts } from "../vm.ts";
import type { Manner } from "./appraisal.ts";
import type { Portrait } from "./portrait.ts";

/**
 * The request that takes a VM off its host. Its lasting rules stay, and the hosts that an earlier
 * request named go, as in Nova. Nobody has vetted the targets, so missing data proves nothing.
 */
export function leaving(
  source: HostReport<VmHostFacts>,
  known: Portrait,
  manner: Manner,
): Portrait {
  const { vm, unchecked } = withoutUnreported(known, source.facts);
  return {
    unchecked,
    vm: {
      ...vm,
      requestId: vm.id,
      intent: manner === "live" ? "live_migration" : "move",
      source: source.name,
      zone: source.zone ?? vm.zone,
      group: vm.group && { ...vm.group, hosts: [] },
      batchSize: 1,
      vetted: false,
      ignoredHosts: [],
      forcedHosts: [],
      forcedNodeHosts: [],
      requestedHosts: [],
    },
  };
}

/** What not even the VM's own host reports is a gap in the data, and no fault of a target. */
function withoutUnreported({ vm, unchecked }: Portrait, facts: VmHostFacts): Portrait {
  const isUnreported = (key: string) =>
    key.startsWith("capabilities:") && !facts.capabilities.has(key.slice("capabilities:".length));
  const specs = Object.entries(vm.extraSpecs);
  const gaps = specs.flatMap(([key]) => (isUnreported(key) ? `the extra spec ${key}` : []));
  const skipsTraits = !facts.reportsTraits && vm.vetted && vm.requiredTraits.length > 0;
  if (skipsTraits) gaps.push(`the traits ${vm.requiredTraits.join(", ")}`);
  const skipsAggregates = !facts.knowsAggregateIds && vm.requiredAggregates.length > 0;
  if (skipsAggregates) gaps.push("the aggregates that its request named");
  return {
    unchecked: [...unchecked, ...gaps.map((gap) => `${gap}, which its host does not report`)],
    vm: {
      ...vm,
      extraSpecs: Object.fromEntries(specs.filter(([key]) => !isUnreported(key))),
      requiredTraits: skipsTraits ? [] : vm.requiredTraits,
      requiredAggregates: skipsAggregates ? [] : vm.requiredAggregates,
    },
  };
}
