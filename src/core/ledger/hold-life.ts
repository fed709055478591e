import type { Claim, Hold } from "./holds.ts";
import type { HostReport } from "./host.ts";
import type { Shelves } from "./shelves.ts";
import {
  fulfils,
  isLasting,
  rolledBack,
  tenancyOf,
  unreportedSlot,
  unreportedSlotId,
} from "./succession.ts";

// How holds begin, change and end. Only the ledger calls these.
//
//     claim ──a host reports the workload──► tenancy ──the workload is gone──► ended
//       └────────released, replaced or expired─────────────────────────────────┘

type Kept = Shelves<unknown>;

/** How long a workload may be on no host and keep its group: two hosts never report at once. */
const absenceGraceMs = 300_000;

export function putHold(kept: Kept, hold: Hold): void {
  const replaced = kept.holds.put(hold);
  adjustSlot(kept, replaced?.kind === "claim" && replaced.unreported ? replaced : hold);
  kept.recharge(replaced ? [replaced.host, hold.host] : [hold.host]);
}

export function endHold(kept: Kept, hold: Hold): void {
  kept.holds.delete(hold);
  adjustSlot(kept, hold);
  kept.recharge([hold.host]);
}

/** Ends the workload's claim if a host now charges for it. */
export function settle(kept: Kept, workloadId: string): void {
  const { holds, reports, whereabouts } = kept;
  const claim = holds.claims.get(workloadId);
  if (!claim) return;
  const host = whereabouts.of(workloadId).find((name) => fulfils(claim, reports.get(name)));
  if (host === undefined) return;
  endHold(kept, claim);
  // From now on the host reports the footprint, which is all that such a workload needs kept.
  if (claim.footprint !== undefined) return;
  putHold(kept, tenancyOf(claim, host, holds.tenancies.get(workloadId)));
}

/** Of these holds, takes each tenancy whose migration has failed back to its former host. */
export function rollBack(kept: Kept, holds: readonly Hold[]): void {
  for (const hold of holds) {
    if (hold.kind !== "tenancy" || !hold.former) continue;
    const back = rolledBack(hold, kept.whereabouts.of(hold.workloadId));
    if (back) putHold(kept, back);
  }
}

/** Takes in a host's new workloads. The tenancy of one that is now on no host starts to run out. */
export function relocate(
  { whereabouts, reports, holds, zones, now }: Kept,
  host: string,
  workloads: HostReport<unknown>["workloads"] | undefined,
): void {
  for (const id of whereabouts.update(host, reports.get(host)?.workloads, workloads)) {
    const tenancy = holds.tenancies.get(id);
    if (tenancy && isLasting(tenancy, zones)) {
      holds.put({ ...tenancy, expiresAt: now + absenceGraceMs });
    }
  }
}

/** Ends the claims and tenancies whose time is up, and returns those claims. */
export function expireHolds(kept: Kept): Claim[] {
  const { holds, whereabouts, zones, now } = kept;
  const expired: Claim[] = [];
  for (const claim of holds.claims.values()) if (claim.expiresAt <= now) expired.push(claim);
  for (const claim of expired) endHold(kept, claim);
  for (const tenancy of holds.tenancies.values()) {
    if (tenancy.expiresAt > now) continue;
    const stays = isLasting(tenancy, zones) && whereabouts.of(tenancy.workloadId).length > 0;
    if (!stays) endHold(kept, tenancy);
  }
  return expired;
}

/** The swap itself is no change for the journal. What the hosts have made of the holds since is. */
export function restoreHolds(kept: Kept, restored: readonly Hold[]): void {
  const { holds } = kept;
  const before = holds.all;
  for (const hold of before) holds.delete(hold);
  for (const hold of restored) holds.put(hold);
  holds.takeChanges();
  const changed = [...before, ...restored];
  for (const hold of changed) adjustSlot(kept, hold);
  for (const workloadId of [...holds.claims.keys()]) settle(kept, workloadId);
  rollBack(kept, holds.all);
  kept.recharge(new Set(changed.map((hold) => hold.host)));
}

/** Two holds keep their room by means of a slot: a slot's move, and a claim's unreported host. */
function adjustSlot(kept: Kept, changed: Hold): void {
  const { holds, slots, now } = kept;
  if (changed.kind === "claim" && changed.unreported) {
    const claim = holds.claims.get(changed.workloadId);
    const slot = claim && unreportedSlot(claim);
    kept.recharge(slot ? slots.put(slot, now) : slots.delete(unreportedSlotId(changed.workloadId)));
  } else if (changed.kind === "move" && changed.subject === "slot") {
    const id = changed.workloadId;
    kept.recharge(slots.aim(id, holds.moves.get(id)?.host, now));
  }
}
