import { z } from "zod";
import { quantities, reportedConditions, stringMap } from "./fields.ts";
import { type Kind, resourceSchema } from "./kind.ts";
import { taint } from "./node.ts";
import { toleration } from "./pod.ts";

const reference = z.object({ name: z.string().optional() });

const machine = resourceSchema({
  spec: z
    .object({
      machineClassRef: reference.optional(),
      machinePoolRef: reference.optional(),
      machinePoolSelector: stringMap.optional(),
      tolerations: z.array(toleration).optional(),
      /** Only Cortex's copy of the kind has it. */
      scheduler: z.string().optional(),
    })
    .optional(),
});
export type Machine = z.output<typeof machine>;

const pool = resourceSchema({
  spec: z.object({ taints: z.array(taint).optional() }).optional(),
  status: z
    .object({
      state: z.string().optional(),
      conditions: reportedConditions,
      availableMachineClasses: z.array(reference).optional(),
      capacity: quantities.optional(),
      /** What is left of the capacity, when the pool last counted its machines. */
      allocatable: quantities.optional(),
    })
    .optional(),
});
export type MachinePool = z.output<typeof pool>;

const machineClass = resourceSchema({ capabilities: quantities.optional() });
export type MachineClass = z.output<typeof machineClass>;

/** IronCore serves these itself, so Berth has no CRDs for them. */
const ironCore = { apiVersion: "compute.ironcore.dev/v1alpha1", columns: [] };

/** Cortex's CRD makes it cluster-scoped. Such an object has no namespace, and works too. */
export const machineKind: Kind<Machine> = {
  ...ironCore,
  kind: "Machine",
  plural: "machines",
  namespaced: true,
  schema: machine,
};

export const machinePoolKind: Kind<MachinePool> = {
  ...ironCore,
  kind: "MachinePool",
  plural: "machinepools",
  schema: pool,
};

export const machineClassKind: Kind<MachineClass> = {
  ...ironCore,
  kind: "MachineClass",
  plural: "machineclasses",
  schema: machineClass,
};
