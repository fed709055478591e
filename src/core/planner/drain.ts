import type { Terms } from "../engine/step.ts";
import { amountOf, formatAmounts } from "../ledger/amounts.ts";
import { compareText } from "../text.ts";
import { searchPacking, slotsFirst } from "./packing-search.ts";
import type { Blocker, Board, Breathe, Movable, Step } from "./plan.ts";
import { attempt, trial, whyNowhere } from "./trial.ts";

export type DrainOptions = Readonly<{
  /** Targets only for what fits nowhere else, such as hosts that wait for maintenance. */
  lastResort: ReadonlySet<string>;
  breathe: Breathe;
  /** How many decisions the search may spend once the pipelines' own choices have failed. */
  patience?: number;
}>;

/** With blockers, the steps are those of the items that did find a place. */
export type DrainPlan<T extends Terms> = Readonly<{ steps: Step<T>[]; blockers: Blocker[] }>;

/**
 * Finds a place for every item, and leaves their holds on the board. No step needs room that
 * another frees, so they can be carried out in any order, or all at once.
 */
export async function planDrain<T extends Terms>(
  board: Board<T>,
  items: readonly Movable<T>[],
  options: DrainOptions,
): Promise<DrainPlan<T>> {
  const ordered = items.toSorted((a, b) => slotsFirst(a, b) || largestFirst(a, b));
  const greedy = await takeFirstChoices(board, ordered, options);
  if (greedy.blockers.length === 0 || options.patience === 0) return greedy;

  withdraw(board, greedy.steps);
  const steps = await searchPacking(board, ordered, options);
  return steps ? { steps, blockers: [] } : takeFirstChoices(board, ordered, options);
}

/** Takes the steps' holds off the board again. */
export function withdraw<T extends Terms>({ ledger }: Board<T>, steps: readonly Step<T>[]): void {
  for (const { item } of steps) ledger.endMove(item.workload.id);
}

async function takeFirstChoices<T extends Terms>(
  board: Board<T>,
  items: readonly Movable<T>[],
  { lastResort, breathe }: DrainOptions,
): Promise<DrainPlan<T>> {
  const plan: DrainPlan<T> = { steps: [], blockers: [] };
  for (const item of items) {
    await breathe();
    const { hosts, explanation } = trial(board, item, lastResort.size + 1);
    const target = hosts.find((name) => !lastResort.has(name)) ?? hosts[0];
    const result = target === undefined ? undefined : attempt(board, item, target);
    if (result?.ok) {
      board.ledger.hold(result.move);
      plan.steps.push(result.step);
      continue;
    }
    const { id, resources } = item.workload;
    const message = `${formatAmounts(resources)} fit nowhere else (${result?.why ?? whyNowhere(explanation)})`;
    plan.blockers.push({ workload: id, host: item.source, code: "no-target", message });
  }
  return plan;
}

function largestFirst<T extends Terms>({ workload: a }: Movable<T>, { workload: b }: Movable<T>) {
  const by = (resource: string) =>
    amountOf(b.resources, resource) - amountOf(a.resources, resource);
  return by("memory") || by("cpu") || compareText(a.id, b.id);
}
