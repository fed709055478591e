import type { Blocker } from "../../core/planner/plan.ts";
import type {
  MaintenanceStatus,
  MoveProgress,
  NodeMaintenance,
} from "../../core/resources/node-maintenance.ts";
import { compareText } from "../../core/text.ts";
import { planIdOf } from "./request.ts";

/** How far the work of a phase has got. The status keeps whatever this leaves out. */
export type Progress = Readonly<{
  /** Nothing once the work is done. */
  waitsFor: readonly string[];
  pods?: Pick<MaintenanceStatus, "waitForCompletion" | "drain"> | undefined;
  moves?: readonly MoveProgress[] | undefined;
  blockers?: readonly Blocker[] | undefined;
  unchecked?: readonly string[] | undefined;
}>;

export const done: Progress = { waitsFor: [] };

export function joined(a: Progress, b: Progress): Progress {
  const blockers = a.blockers && b.blockers && [...a.blockers, ...b.blockers];
  return { ...a, ...b, waitsFor: [...a.waitsFor, ...b.waitsFor], ...(blockers && { blockers }) };
}

export function statusOf(request: NodeMaintenance, progress: Progress) {
  const before = request.status?.berth;
  const moves = progress.moves ?? before?.moves ?? [];
  const berth = {
    plan: planIdOf(request),
    moves: moves.toSorted((a, b) => compareText(a.workload, b.workload)),
    blockers: [...(progress.blockers ?? before?.blockers ?? [])],
    unchecked: [...new Set([...(before?.unchecked ?? []), ...(progress.unchecked ?? [])])],
  };
  return { ...progress.pods, berth };
}
