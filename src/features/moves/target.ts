import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { formatAmounts } from "../../core/ledger/amounts.ts";
import type { Board, Movable } from "../../core/planner/plan.ts";
import { type Attempt, attempt, trial, whyNowhere } from "../../core/planner/trial.ts";

export type Preferences = Readonly<{
  /** Hosts that wait for maintenance: the VM would soon have to move again. */
  lastResort: ReadonlySet<string>;
  /** Hosts that this move has failed to reach. They come later still. */
  failedOn: readonly string[];
}>;

/** The best host that the VM's own pipeline accepts now. Nothing changes. */
export function freshTarget(
  board: Board<VmTerms>,
  item: Movable<VmTerms>,
  { lastResort, failedOn }: Preferences,
): Attempt<VmTerms> {
  const { hosts, explanation } = trial(board, item, lastResort.size + failedOn.length + 1);
  const stigma = (host: string) =>
    2 * failedOn.filter((it) => it === host).length + Number(lastResort.has(host));
  const [target] = hosts.toSorted((a, b) => stigma(a) - stigma(b));
  if (target !== undefined) return attempt(board, item, target);
  const size = formatAmounts(item.workload.resources);
  return { ok: false, why: `${size} fit nowhere else (${whyNowhere(explanation)})` };
}
