import { z } from "zod";
import { stepKit } from "../../engine/step.ts";
import type { Amounts } from "../../ledger/amounts.ts";
import { workload } from "../../ledger/workload.ts";
import { stringMap } from "../../resources/fields.ts";
import type { Machine, MachineClass } from "../../resources/machine.ts";
import type { Taint } from "../../resources/node.ts";
import { toleration } from "../../resources/pod.ts";

export const machineWorkload = workload.extend({
  machineClass: z.string(),
  isClassKnown: z.boolean(),
  poolSelector: stringMap,
  tolerations: z.array(toleration),
});
type MachineWorkload = Readonly<z.output<typeof machineWorkload>>;

export type PoolFacts = Readonly<{ classes: ReadonlySet<string>; taints: readonly Taint[] }>;

export type MachineTerms = { workload: MachineWorkload; facts: PoolFacts; knowledge: undefined };

export const { defineFilter, defineWeigher } = stepKit<MachineTerms>();

export type MachineClasses = ReadonlyMap<string, MachineClass>;

/** The resource in which a pool counts its machines of one class. */
export const classResource = (machineClass: string) => `class/machine.${machineClass}`;

const classOf = ({ spec }: Machine) => spec?.machineClassRef?.name ?? "";

export const poolOf = ({ spec }: Machine) => spec?.machinePoolRef?.name || undefined;

export function sizeOf(machine: Machine, classes: MachineClasses): Amounts {
  const name = classOf(machine);
  return { ...classes.get(name)?.capabilities, [classResource(name)]: 1 };
}

/** Its `id` is `namespace/name`, and its `requestId` the uid. */
export function workloadOf(id: string, machine: Machine, classes: MachineClasses): MachineWorkload {
  const { metadata, spec } = machine;
  return {
    id,
    requestId: metadata.uid ?? id,
    intent: "create",
    resources: sizeOf(machine, classes),
    cells: [],
    batchSize: 1,
    project: metadata.namespace,
    vetted: false,
    machineClass: classOf(machine),
    isClassKnown: classes.has(classOf(machine)),
    poolSelector: spec?.machinePoolSelector ?? {},
    tolerations: spec?.tolerations ?? [],
  };
}
