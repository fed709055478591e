import { amountOf, mapAmounts, nothing, plus } from "../../ledger/amounts.ts";
import type { HostReport } from "../../ledger/host.ts";
import type { Machine, MachinePool } from "../../resources/machine.ts";
import { type MachineClasses, type PoolFacts, sizeOf } from "./machine.ts";

const zoneLabel = "topology.ironcore.dev/zone";

/**
 * A pool's use is the larger of two counts: the machines that point to it, and what it has taken
 * off its own capacity. The first is ahead in a burst, and the second while a machine is leaving.
 */
export function poolReport(
  pool: MachinePool,
  machines: Iterable<readonly [id: string, Machine]>,
  classes: MachineClasses,
): HostReport<PoolFacts> {
  const { metadata, spec, status = {} } = pool;
  const workloads = new Map([...machines].map(([id, it]) => [id, sizeOf(it, classes)]));
  const assigned = [...workloads.values()].reduce(plus, nothing);
  const capacity = { ...status.allocatable, ...status.capacity };
  const left = { ...capacity, ...status.allocatable };
  const labels = new Map(Object.entries(metadata.labels ?? {}));
  const offered = status.availableMachineClasses?.flatMap(({ name }) => name ?? []);
  return {
    name: metadata.name,
    state: "live",
    closed: whyClosed(pool),
    zone: labels.get(zoneLabel),
    labels,
    traits: new Set(),
    workloads,
    facts: { classes: new Set(offered), taints: spec?.taints ?? [] },
    physical: capacity,
    capacity,
    used: mapAmounts(capacity, (total, resource) =>
      Math.max(amountOf(assigned, resource), total - amountOf(left, resource)),
    ),
    cells: [],
  };
}

function whyClosed({ metadata, status }: MachinePool): string | undefined {
  if (metadata.deletionTimestamp) return "it is being deleted";
  if (status?.state && status.state !== "Ready") return `its state is ${status.state}`;
  // A pool that has gone silent keeps its last state, and only this condition changes.
  const ready = status?.conditions?.find(({ type }) => type === "Ready");
  return ready && ready.status !== "True" ? `its condition Ready is ${ready.status}` : undefined;
}
