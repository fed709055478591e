import type { Terms } from "../engine/step.ts";
import type { Move } from "../ledger/holds.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { seatingOn } from "../ledger/seating.ts";
import type { Board, Step } from "./plan.ts";
import { attempt, type Purpose, trial } from "./trial.ts";

export type Proposal<T extends Terms> = Purpose &
  Readonly<{
    steps: readonly Pick<Step<T>, "item" | "target">[];
    /** Lets a step wait, holding nothing, for room that an earlier move will free. */
    mayWait?: boolean;
  }>;

/**
 * Checks a plan against a ledger that has moved on since its fork, and holds all of it or nothing.
 * Returns why it no longer stands. It is synchronous, so no decision sees half a plan.
 */
export function holdPlan<T extends Terms>(
  board: Board<T>,
  { steps, mayWait, ...purpose }: Proposal<T>,
): string | undefined {
  const { ledger } = board;
  const replaced = steps.map(
    ({
      item: {
        workload: { id },
      },
    }) => [id, ledger.moves.get(id)] as const,
  );
  for (const step of steps) {
    const move = holdFor(board, step, purpose, mayWait);
    if (typeof move !== "string") {
      ledger.hold(move);
      continue;
    }
    for (const [id, earlier] of replaced) {
      if (earlier) ledger.hold(earlier);
      else ledger.endMove(id);
    }
    return `${step.item.workload.id}: ${move}`;
  }
  return undefined;
}

function holdFor<T extends Terms>(
  board: Board<T>,
  { item, target }: Proposal<T>["steps"][number],
  purpose: Purpose,
  mayWait = false,
): Move | string {
  const { moves } = board.ledger;
  const earlier = moves.get(item.workload.id);
  if (earlier && (earlier.owner !== purpose.owner || earlier.startedAt !== undefined)) {
    return `${earlier.owner} is moving it already`;
  }
  const result = attempt(board, item, target, purpose);
  if (result.ok) return result.move;
  const leaving = mayWait ? [...moves.values()].filter((it) => it.source === target) : [];
  const { hearing } = trial(board, item, 1, []);
  const host = hearing.fleet.hosts[hearing.fleet.indexOf(target) ?? -1];
  if (leaving.length === 0 || !host || host.closed) return result.why;
  const { subject, source, heir } = item;
  return {
    kind: "move",
    ...seatingOn(host, item.workload, hearing),
    ...{ ...purpose, subject, source, heir, madeAt: board.now },
    after: leaving.map((it) => it.workloadId),
  };
}

/** Ends an owner's moves that have not started. Those that have run out, and are not retried. */
export function cancelMoves(ledger: Ledger<unknown>, owner: string): void {
  for (const move of [...ledger.moves.values()]) {
    if (move.owner !== owner || move.isCancelled) continue;
    if (move.startedAt === undefined) ledger.endMove(move.workloadId);
    else ledger.hold({ ...move, isCancelled: true });
  }
}
