import type { PlannedMove } from "../../core/planner/plan.ts";
import { deschedulingLabels } from "../../core/resources/descheduling.ts";
import { type Line, styled, table } from "./terminal.ts";

// What the commands that plan moves all say alike.

export function tellMoves(moves: readonly PlannedMove[], indent = ""): Line[] {
  const rows = moves.map(({ workload, from, to }) => [workload, from, to]);
  return table(["VM", "FROM", "TO"], rows, indent);
}

/** Each gap once, however many of these have it. */
export function tellUnchecked(all: readonly Pick<PlannedMove, "unchecked">[]): Line[] {
  const gaps = new Set(all.flatMap(({ unchecked }) => unchecked));
  return [...gaps].map((gap) => styled("yellow", `Not checked: ${gap}.`));
}

export function tellStaying(countsByCause: Readonly<Record<string, number>>): Line[] {
  const causes = Object.entries(countsByCause).map(([cause, vms]) => `${vms} ${cause}`);
  return causes.length > 0 ? [`VMs that must stay: ${causes.join(", ")}.`] : [];
}

export function tellBegun(plan: string): Line {
  const command = `berth get deschedulings -l ${deschedulingLabels.plan}=${plan}`;
  return `The moves have begun. Follow them with: ${command}`;
}
