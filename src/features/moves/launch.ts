import type { Appraisal } from "../../core/domains/vms/moving/appraisal.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Move } from "../../core/ledger/holds.ts";
import type { Board, Movable } from "../../core/planner/plan.ts";
import { attempt } from "../../core/planner/trial.ts";
import { type Situation, type Step, stuck } from "./next-step.ts";
import { failed } from "./report.ts";
import { freshTarget } from "./target.ts";

export type Launch =
  /** The hold for a new attempt, to be journalled before the cloud is called. */
  | Readonly<{ kind: "call"; move: Move }>
  /** The hold on another target, where the move queues again. */
  | Readonly<{ kind: "retarget"; move: Move }>
  | Step;

/** Proves a move once more, just before it starts: its plan may be hours old. Nothing changes. */
export function launch(
  board: Board<VmTerms>,
  situation: Situation,
  appraisal: Appraisal,
  lastResort: ReadonlySet<string>,
): Launch {
  const { move, sighting, now } = situation;
  if (appraisal.kind === "gone") return stuck(situation, `${move.source} to report the VM`);
  if (appraisal.kind === "blocked") {
    const { message } = appraisal.blocker;
    if (appraisal.isPassing) return stuck(situation, `the VM, which ${message}`);
    return { kind: "end", outcome: failed("VMCannotMove", `the VM ${message}`) };
  }
  const isStopped = sighting?.guest?.state === "stopped";
  // The appraisal took it for stopped, and it has been started since.
  if (appraisal.manner === "cold" && !isStopped && !move.allowCold) {
    return stuck(situation, `${move.source} to report that the VM runs`);
  }
  const result = targetFor(board, move, appraisal.item, lastResort);
  if (!result.ok) {
    const isClearing = [...board.ledger.moves.values()].some((it) => it.source === move.host);
    if (!move.isPinned || isClearing) return stuck(situation, `room: ${result.why}`);
    return { kind: "setback", cause: result.why };
  }
  const { host, size, charge, cells, slots, groupId } = result.move;
  const seated = { ...move, host, size, charge, cells, slots, groupId, after: [] };
  if (host !== move.host) return { kind: "retarget", move: seated };
  const method = isStopped ? "cold" : appraisal.manner;
  const call = { method, earlier: sighting?.migrations.map(({ id }) => id) ?? [] };
  return {
    kind: "call",
    move: { ...seated, startedAt: now, progress: { ...move.progress, call } },
  };
}

function targetFor(
  board: Board<VmTerms>,
  { host, isPinned, progress }: Move,
  item: Movable<VmTerms>,
  lastResort: ReadonlySet<string>,
) {
  const failedOn = progress?.failedOn ?? [];
  const held = attempt(board, item, host);
  if (isPinned || (held.ok && !failedOn.includes(host))) return held;
  return freshTarget(board, item, { lastResort, failedOn });
}
