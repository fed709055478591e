import type { MaintenanceConfigSpec } from "../../core/resources/maintenance-config.ts";

const never = Number.POSITIVE_INFINITY;

/** A configuration with its defaults. */
export function policyOf(spec: MaintenanceConfigSpec = {}) {
  const { maxParallelOperations = 1, maxUnavailable, berth = {} } = spec;
  return {
    fleet: { maxParallelOperations, maxUnavailable, windows: berth.windows },
    budgets: berth.budgets ?? [],
    maxFailedDrains: berth.maxFailedDrains ?? 3,
    maxWaitMs: (berth.maxWaitSeconds ?? 3600) * 1000,
    drainDeadlineSeconds: berth.drainDeadlineSeconds ?? 14_400,
    nodeReadyMs: (spec.maxNodeMaintenanceTimeSeconds ?? 3600) * 1000,
    hypervisorReadyMs: (berth.maxHypervisorMaintenanceTimeSeconds ?? never) * 1000,
  };
}

export type Policy = Readonly<ReturnType<typeof policyOf>>;
