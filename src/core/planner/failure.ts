import type { Terms } from "../engine/step.ts";
import { amountOf } from "../ledger/amounts.ts";
import { planDrain, withdraw } from "./drain.ts";
import type { Blocker, Board, Breathe, Movable, Step } from "./plan.ts";
import { attempt, trial, unranked } from "./trial.ts";

/** Decisions for the packing search of one host. It is small, as every host is tried. */
const patience = 100;

/**
 * The items of a failed host that would find no other. Any place will do, so the `roomy` hosts are
 * tried first, unranked, and the whole fleet only if they fail. Nothing stays on the board.
 */
export async function homelessAmong<T extends Terms>(
  board: Board<T>,
  items: readonly Movable<T>[],
  roomy: readonly string[],
  breathe: Breathe,
): Promise<Blocker[]> {
  const bytesOf = ({ workload }: Movable<T>) => amountOf(workload.resources, "memory");
  const steps: Step<T>[] = [];
  const largestFirst = items.map(unranked).sort((a, b) => bytesOf(b) - bytesOf(a));
  for (const item of largestFirst) {
    await breathe();
    const last = steps.at(-1)?.target;
    let result = last === undefined ? undefined : attempt(board, item, last);
    if (!result?.ok) {
      const target = trial(board, item, 1, roomy).hosts[0] ?? trial(board, item, 1).hosts[0];
      result = target === undefined ? undefined : attempt(board, item, target);
    }
    if (!result?.ok) break;
    board.ledger.hold(result.move);
    steps.push(result.step);
  }
  withdraw(board, steps);
  if (steps.length === items.length) return [];
  const plan = await planDrain(board, largestFirst, { lastResort: new Set(), breathe, patience });
  withdraw(board, plan.steps);
  return plan.blockers;
}
