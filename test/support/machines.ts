const apiVersion = "compute.ironcore.dev/v1alpha1";

export const aMachineClass = (name: string, capabilities = { cpu: "2", memory: "4Gi" }) => ({
  ...{ apiVersion, kind: "MachineClass", metadata: { name } },
  capabilities,
});

/** Counts of machines by class, in a pool's words. */
export const counted = (counts: Record<string, number>) =>
  Object.fromEntries(Object.entries(counts).map(([name, n]) => [`class/machine.${name}`, `${n}`]));

/** A ready pool with nothing in it. */
export function aMachinePool(
  name: string,
  { room = { small: 4 }, labels, taints, ...status } = {},
) {
  const availableMachineClasses = Object.keys(room).map((name) => ({ name }));
  const figures = { capacity: counted(room), allocatable: counted(room) };
  return {
    ...{ apiVersion, kind: "MachinePool", metadata: { name, labels } },
    spec: { providerID: `test://${name}`, taints },
    status: { state: "Ready", availableMachineClasses, ...figures, ...status },
  };
}

export function aMachine(name: string, { of = "small", on, namespace = "default", ...spec } = {}) {
  return {
    ...{ apiVersion, kind: "Machine", metadata: { name, namespace } },
    spec: { machineClassRef: { name: of }, machinePoolRef: on && { name: on }, ...spec },
  };
}
