import { sameJson } from "../json.ts";
import type { Claim } from "../ledger/holds.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Workload } from "../ledger/workload.ts";

/**
 * Room that was made for a refused workload passes to the one that is created in its place. If
 * `fitsNow` holds without such a claim, the claim is ended. Says whether one was.
 */
export function inherit(
  ledger: Ledger<unknown>,
  { id, intent, project, resources }: Workload,
  fitsNow: () => boolean,
): boolean {
  if (intent !== "create" || project === undefined) return false;
  const isMeant = ({ heir, workloadId, size }: Claim) =>
    heir === project && workloadId !== id && sameJson(size, resources);
  for (const claim of [...ledger.claims.values()].filter(isMeant)) {
    ledger.release(claim.workloadId);
    if (fitsNow()) return true;
    ledger.claim(claim);
  }
  return false;
}
