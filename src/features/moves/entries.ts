import type { Move, Progress } from "../../core/ledger/holds.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { arrivalClaim } from "../../core/planner/projection.ts";
import type { Setback } from "./next-step.ts";

// What the steps of a move enter in the ledger.

export function noted(move: Move, notes: Progress): Move {
  return { ...move, progress: { ...move.progress, ...notes } };
}

/** Puts the move back in the queue. Its room stays held until a fresh plan takes its place. */
export function enterSetback(
  ledger: Ledger<unknown>,
  move: Move,
  { cause, isFree }: Setback,
  now: number,
): void {
  const { workloadId, host, startedAt, progress: { failedOn = [], stuckSince = now } = {} } = move;
  // Nova's scheduler asked Berth about this attempt, and left a claim. An evacuation's is not that.
  const claim = ledger.claims.get(workloadId);
  if (startedAt !== undefined && claim?.host === host && claim.intent !== "evacuate") {
    ledger.release(workloadId);
  }
  const tally = isFree ? { stuckSince } : { failedOn: [...failedOn, host], stuckSince: undefined };
  const notes = { ...tally, lastError: cause, call: undefined };
  ledger.hold(noted({ ...move, startedAt: undefined }, notes));
}

/** Ends the hold. A VM that has arrived keeps its room, its group and its slots through a claim. */
export function enterEnd(
  ledger: Ledger<unknown>,
  move: Move,
  newHost: string | undefined,
  claimUntil: number,
): void {
  const { workloadId, host } = move;
  ledger.endMove(workloadId);
  if (newHost !== host) return;
  const fleet = ledger.view();
  const kinds = fleet.holdsOf(workloadId).flatMap((it) => (it.host === host ? it.kind : []));
  const isShown = fleet.hostsRunning(workloadId).includes(host);
  if (kinds.includes("claim") || (isShown && kinds.includes("tenancy"))) return;
  ledger.claim(arrivalClaim(move, claimUntil));
}
