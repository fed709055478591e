import type { Journal } from "../../adapters/journal/journal.ts";
import { type Vm, vm } from "../../core/domains/vms/vm.ts";

export type LastRequest = Readonly<{ vm: Vm; pipeline: string }>;

/** Refusals and dry runs may have come since. */
const decisionsRead = 50;

/** The last request that put the VM somewhere, or rebuilt it with another image. */
export async function lastRequestOf(
  journal: Pick<Journal, "search" | "get">,
  workloadId: string,
): Promise<LastRequest | undefined> {
  const last = (await journal.search({ workloadId, limit: decisionsRead })).find(
    ({ domain, mode, intent, outcome, shadow }) =>
      domain === "nova" &&
      (mode === "claim" || intent === "rebuild") &&
      (outcome === "placed" || shadow?.choice !== undefined),
  );
  const entry = last && (await journal.get(last.id));
  return entry && { vm: vm.parse(entry.decision.workload), pipeline: entry.decision.pipeline };
}
