import {
  type Amounts,
  amountOf,
  dedicatedCpu,
  formatAmount,
  minus,
  nothing,
  plus,
} from "../../../ledger/amounts.ts";
import type { HostReport } from "../../../ledger/host.ts";
import type { Ledger } from "../../../ledger/ledger.ts";
import type { Vm, VmHost } from "../vm.ts";
import type { Check } from "./appraisal.ts";

/** The hosts on which Placement could allocate one VM, each with all that it has free there. */
export type Candidates = Readonly<{ free: ReadonlyMap<string, Amounts>; askedAt: number }>;

/** The VMs that a plan may move, each with its host and its allocation. */
export type Allocations = ReadonlyMap<string, Readonly<{ host: string; amounts: Amounts }>>;

/** What Nova will ask Placement for. Where no CPUs are set aside, pinned ones count as shared. */
export function allocationOf(
  { resources, storage, cells }: Vm,
  source: HostReport<unknown>,
): Amounts {
  const whole = { ...resources, ...storage };
  const count = (kind: "sharedCpus" | "dedicatedCpus") =>
    cells.reduce((sum, cell) => sum + cell[kind], 0);
  if (count("dedicatedCpus") === 0 || !(dedicatedCpu in source.capacity)) return whole;
  return { ...whole, cpu: count("sharedCpus"), [dedicatedCpu]: count("dedicatedCpus") };
}

/**
 * Placement answers for one VM at a time and knows of no plan, so what the plan sends to a host
 * comes off its answer. That also covers what the ledger may not have: disks, and leaked allocations.
 */
export function placementCheck(
  id: string,
  { free, askedAt }: Candidates,
  allocations: Allocations,
  live: Pick<Ledger<unknown>, "reportOf">,
): Check {
  const needs = Object.entries(allocations.get(id)?.amounts ?? nothing);

  function held({ name }: VmHost, ledger: Ledger<unknown>): Amounts {
    let sum = nothing;
    for (const hold of ledger.promisesOn(name).holds) {
      if (hold.kind !== "move" || hold.subject === "slot" || hold.workloadId === id) continue;
      const isUnallocated = hold.after.length === 0 && (hold.startedAt ?? askedAt) >= askedAt;
      if (isUnallocated) sum = plus(sum, { ...hold.storage, ...hold.charge });
    }
    return sum;
  }

  /** Rebalancing plays its moves through on the fork, so they are in its reports. */
  function projected({ name, workloads }: VmHost): Amounts {
    let sum = nothing;
    if (workloads === live.reportOf(name)?.workloads) return sum;
    for (const [other, { host, amounts }] of allocations) {
      if (other === id || workloads.has(other) === (host === name)) continue;
      sum = (host === name ? minus : plus)(sum, amounts);
    }
    return sum;
  }

  return {
    unchecked: [],
    objection(host, ledger) {
      const room = free.get(host.name);
      if (!room) return "is not among Placement's candidates";
      const planned = plus(held(host, ledger), projected(host));
      for (const [resource, amount] of needs) {
        const short = amount + amountOf(planned, resource) - amountOf(room, resource);
        // What the host's own providers lack comes from a shared pool, which a move leaves as full.
        if (short <= 0 || !(resource in room)) continue;
        return `is short of ${formatAmount(resource, short)} ${resource} in Placement, with the other planned moves`;
      }
      return undefined;
    },
  };
}
