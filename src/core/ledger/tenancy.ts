import { amountOf, dedicatedCpu } from "./amounts.ts";
import type { Claim, Tenancy } from "./holds.ts";
import type { HostReport } from "./host.ts";

// When a claim becomes a tenancy, and what that keeps.

export const isLasting = ({ groupId, account, slots }: Tenancy) =>
  (groupId ?? account ?? slots[0]) !== undefined;

/** Any host will do, since the caller may fall back on its next choice. */
export function fulfils(claim: Claim, report: HostReport<unknown> | undefined): boolean {
  if (!report) return false;
  const { workloadId, sources, host, size } = claim;
  const wasThere = sources.includes(report.name);
  const use = report.workloads.get(workloadId);
  if (!use) return !wasThere;
  // Where no CPUs are set aside, the pinned ones are among `cpu` already.
  const pinned = dedicatedCpu in report.capacity ? amountOf(use, dedicatedCpu) : 0;
  const isFullSize =
    amountOf(use, "cpu") + pinned >= amountOf(size, "cpu") &&
    amountOf(use, "memory") >= amountOf(size, "memory");
  return isFullSize && (!wasThere || report.name === host);
}

/** What is left of a claim whose workload has shown up on the host, in place of any `earlier`. */
export function tenancyOf(claim: Claim, host: string, earlier: Tenancy | undefined): Tenancy {
  const { workloadId, requestId, size, groupId, account, expiresAt } = claim;
  const slots = host === claim.host ? claim.slots : [];
  const kept = { workloadId, requestId, size, groupId, account, expiresAt };
  const tenancy: Tenancy = { kind: "tenancy", ...kept, host, slots };
  const last = earlier?.host === host ? earlier.former : earlier;
  return last?.slots[0] ? { ...tenancy, former: { host: last.host, slots: last.slots } } : tenancy;
}

/** A migration's target is charged before the workload has moved, and it may fail after that. */
export function rolledBack({ former, ...tenancy }: Tenancy, runsOn: readonly string[]) {
  const isBack = former && runsOn.includes(former.host) && !runsOn.includes(tenancy.host);
  return isBack ? { ...tenancy, ...former } : undefined;
}
