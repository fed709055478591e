import type { Move } from "../../core/ledger/holds.ts";
import type { MovePolicy } from "./policy.ts";

export type Circumstances = Readonly<{
  isEvicting(host: string): boolean;
  /** Why a move has given up its turn for a moment. */
  restOf(move: Move): string | undefined;
}>;

/**
 * What each move that has not started waits for, by VM. One that is not listed may start.
 * Turns go to the oldest. The texts name no counts, since each change of one is a write.
 */
export function queueOf(
  moves: ReadonlyMap<string, Move>,
  { ban, maxMoves, maxMovesPerHost }: MovePolicy,
  { isEvicting, restOf }: Circumstances,
): Map<string, string> {
  const turnsOn = new Map<string, number>();
  let turns = 0;
  function takeTurn({ source, host }: Move): void {
    turns++;
    for (const name of [source, host]) turnsOn.set(name, (turnsOn.get(name) ?? 0) + 1);
  }
  function awaited(move: Move): string | undefined {
    const { source, host, owner } = move;
    if (move.isPaused) return `${owner} to let it start`;
    if (isEvicting(source))
      return `the hypervisor operator to empty ${source}, whose spec.maintenance or Evicting is set`;
    if (ban) return ban;
    const ahead = move.after.find((id) => moves.get(id)?.source === host);
    if (ahead !== undefined) return `${ahead} to leave ${host}`;
    const rest = restOf(move);
    if (rest !== undefined) return rest;
    const isFull = [source, host].some((name) => (turnsOn.get(name) ?? 0) >= maxMovesPerHost);
    return isFull || turns >= maxMoves ? "its turn" : undefined;
  }

  const open = [...moves.values()].filter(
    ({ subject, progress }) => subject === "workload" && progress?.landedAt === undefined,
  );
  for (const move of open) if (move.startedAt !== undefined) takeTurn(move);
  const queue = new Map<string, string>();
  const unstarted = open.filter((move) => move.startedAt === undefined);
  for (const move of unstarted.sort((a, b) => a.madeAt - b.madeAt)) {
    const what = awaited(move);
    if (what === undefined) takeTurn(move);
    else queue.set(move.workloadId, what);
  }
  return queue;
}
