import type { Terms } from "../engine/step.ts";
import { hostNamed } from "../ledger/fleet.ts";
import type { Move } from "../ledger/holds.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { seatingOn } from "../ledger/seating.ts";
import type { Board, Breathe, Step } from "./plan.ts";
import { attempt, type Purpose, trial } from "./trial.ts";

export type Proposal<T extends Terms> = Purpose &
  Readonly<{
    steps: readonly Pick<Step<T>, "item" | "target">[];
    /** Lets a step wait, holding nothing, for room that an earlier move will free. */
    mayWait?: boolean;
  }>;

/**
 * Checks a plan against a ledger that has moved on since its fork, and holds all of it or nothing.
 * Returns why it no longer stands. It is synchronous, so no decision sees half a plan. The
 * `rehearsed` holds are taken as they are: give only those whose target has not changed since.
 */
export function holdPlan<T extends Terms>(
  board: Board<T>,
  proposal: Proposal<T>,
  rehearsed: readonly Move[] = [],
): string | undefined {
  const { ledger } = board;
  const proven = new Map(rehearsed.map((move) => [move.workloadId, move]));
  const replaced = new Map<string, Move | undefined>();
  for (const step of proposal.steps) {
    const { id } = step.item.workload;
    const earlier = ledger.moves.get(id);
    const isTaken =
      earlier && (earlier.owner !== proposal.owner || earlier.startedAt !== undefined);
    const move = isTaken
      ? `${earlier.owner} is moving it already`
      : (proven.get(id) ?? holdFor(board, step, proposal));
    if (typeof move === "string") {
      for (const [other, before] of replaced) {
        if (before) ledger.hold(before);
        else ledger.endMove(other);
      }
      return `${id}: ${move}`;
    }
    replaced.set(id, earlier);
    ledger.hold(move);
  }
  return undefined;
}

/** Works a long plan's holds out on a fork, so that `holdPlan` has little left to do. */
export async function rehearseHolds<T extends Terms>(
  fork: Board<T>,
  proposal: Proposal<T>,
  breathe: Breathe,
): Promise<Move[]> {
  const moves: Move[] = [];
  for (const step of proposal.steps) {
    await breathe();
    const move = holdFor(fork, step, proposal);
    if (typeof move === "string") break;
    fork.ledger.hold(move);
    moves.push(move);
  }
  return moves;
}

function holdFor<T extends Terms>(
  board: Board<T>,
  { item, target }: Proposal<T>["steps"][number],
  { steps: _, mayWait, ...purpose }: Proposal<T>,
): Move | string {
  const result = attempt(board, item, target, purpose);
  if (result.ok) return result.move;
  const leaving = [...board.ledger.moves.values()].filter((it) => it.source === target);
  if (!mayWait || leaving.length === 0) return result.why;
  const { hearing } = trial(board, item, 1, []);
  const host = hostNamed(hearing.fleet, target);
  if (!host || host.closed) return result.why;
  const { subject, source, heir } = item;
  return {
    kind: "move",
    ...seatingOn(host, item.workload, hearing),
    ...{ ...purpose, subject, source, heir, madeAt: board.now },
    after: leaving.map((it) => it.workloadId),
  };
}

/**
 * Ends an owner's moves that have not started. Those that have run out, and are not retried. With
 * `slotsFollow`, a slot's move counts as started once a workload has gone ahead into it.
 */
export function cancelMoves(ledger: Ledger<unknown>, owner: string, slotsFollow = false): void {
  for (const move of [...ledger.moves.values()]) {
    if (move.owner !== owner || move.isCancelled) continue;
    const isStarted = move.startedAt !== undefined || (slotsFollow && isAwaited(ledger, move));
    if (!isStarted) ledger.endMove(move.workloadId);
    else ledger.hold({ ...move, isCancelled: true });
  }
}

function isAwaited(ledger: Ledger<unknown>, { subject, workloadId: id, host }: Move): boolean {
  if (subject !== "slot") return false;
  const { holds, slots } = ledger.promisesOn(host);
  return (
    slots.some((slot) => slot.id === id && !slot.standby) &&
    holds.some((it) => it.slots.includes(id) && (it.kind !== "move" || it.startedAt !== undefined))
  );
}
