import { amountOf, dedicatedCpu } from "./amounts.ts";
import type { Claim, Slot, Tenancy } from "./holds.ts";
import type { HostReport } from "./host.ts";
import type { ZoneBook } from "./zone-book.ts";

// What a claim takes over from the one before it, and what it leaves once its workload runs.

/** Whether it says something that no host reports, and so is kept while its workload runs. */
export function isLasting({ groupId, account, slots, former }: Tenancy, zones: ZoneBook): boolean {
  if ((groupId ?? slots[0] ?? former) !== undefined) return true;
  return account !== undefined && zones.hasHoldOf(account);
}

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

/** A workload has one claim. If it is moved before it was ever reported, that covers both hosts. */
export function succeeding(claim: Claim, earlier: Claim | undefined): Claim {
  if (!earlier || !claim.intent || claim.intent === "create") return claim;
  const { host, charge } = earlier;
  const unreported = earlier.intent === "create" ? { host, charge } : earlier.unreported;
  if (!unreported || unreported.host === claim.host) return claim;
  return { ...claim, unreported, sources: [...new Set([...claim.sources, unreported.host])] };
}

export const unreportedSlotId = (workloadId: string) => `claim/${workloadId}`;

/** Holds the room on the host that has yet to report the workload, and counts it once if it does. */
export function unreportedSlot({ workloadId, unreported }: Claim): Slot | undefined {
  return (
    unreported && {
      ...{ id: unreportedSlotId(workloadId), type: "InFlightReservation", workloadId },
      ...{ hosts: [unreported.host], size: unreported.charge, keys: [], occupants: [] },
      ...{ standby: false, startsAt: Number.NEGATIVE_INFINITY, endsAt: Number.POSITIVE_INFINITY },
    }
  );
}
