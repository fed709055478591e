import type { Domain } from "../../engine/domain.ts";
import type { PipelineSpec } from "../../resources/pipeline.ts";
import { type MachineTerms, machineWorkload } from "./machine.ts";
import {
  leastAllocated,
  machineClass,
  noopFilter,
  noopWeigher,
  poolAvailable,
  poolCapacity,
  poolSelector,
  taint,
} from "./steps.ts";

/** Cortex's name for it, so that a Pipeline written for Cortex takes the built-in's place. */
export const machinePipeline = "machines-scheduler";

const guards = [machineClass, poolSelector, taint, poolAvailable, poolCapacity];

const builtIn: PipelineSpec = {
  schedulingDomain: "machines",
  type: "filter-weigher",
  description: "Takes the emptiest pool that suits the machine.",
  filters: guards.map(({ name }) => ({ name })),
  weighers: [{ name: leastAllocated.name }],
};

export const machineDomain: Domain<MachineTerms> = {
  name: "machines",
  filters: [...guards, noopFilter],
  weighers: [leastAllocated, noopWeigher],
  builtIns: new Map([[machinePipeline, builtIn]]),
  workload: machineWorkload,
  blankFacts: { classes: new Set(), taints: [] },
  guardsFor: () => guards,
  keysOf: () => [],
  // Scopes select by a VM's flavor and a hypervisor's traits.
  matchesWorkload: () => false,
  matchesHost: () => false,
};
