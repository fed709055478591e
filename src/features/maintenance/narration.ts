import { findCondition } from "../../core/resources/fields.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { countOf } from "../../core/text.ts";
import { tellUnchecked } from "../../runtime/cli/plans.ts";
import { type Line, styled, table } from "../../runtime/cli/terminal.ts";
import type { DrainAnswer } from "./drain-format.ts";
import { phaseOf } from "./request.ts";

const rowsShown = 60;

const inFlags = (message: string) =>
  message
    .replace("drainSpec.force", "--force")
    .replace("drainSpec.deleteEmptyDir", "--delete-emptydir-data");

export function describePreview(answer: DrainAnswer): Line[] {
  const { feasible, hosts, inTurn, moves, blockers, passing, warnings } = answer;
  const subject = hosts.length === 1 ? hosts.join() : countOf(hosts.length, "host");
  const listed = (header: string[], rows: string[][]): Line[] => {
    const rest = rows.length - rowsShown;
    const more = rest > 0 ? [`… and ${rest} more, which -o json lists.`] : [];
    return rows.length > 0 ? [...table(header, rows.slice(0, rowsShown)), ...more, ""] : [];
  };
  const manner = inTurn ? ", each being open again before the next" : "";
  return [
    ...listed(
      ["WORKLOAD", "FROM", "TO"],
      moves.map((it) => [
        it.workload + (it.subject === "slot" ? " (reservation)" : ""),
        it.from,
        it.to,
      ]),
    ),
    ...listed(
      ["IN THE WAY", "ON", "WHY"],
      blockers.map((it) => [it.workload, it.host, inFlags(it.message)]),
    ),
    ...listed(
      ["WAITED FOR", "ON", "WHY"],
      passing.map((it) => [it.workload, it.host, it.message]),
    ),
    ...tellUnchecked(moves),
    ...warnings.map((warning) => styled("yellow", `Warning: ${warning}.`)),
    feasible
      ? styled("green", `${subject} can be emptied with ${countOf(moves.length, "move")}${manner}.`)
      : styled(
          "red",
          `${subject} cannot be emptied: ${countOf(blockers.length, "workload")} in the way.`,
        ),
  ];
}

/** One sentence for each thing that is so by now. A follower tells those that are new. */
export function newsOf(request: NodeMaintenance): string[] {
  const { moves = [], blockers = [] } = request.status?.berth ?? {};
  const phase = phaseOf(request);
  const { message } = findCondition(request.status, "Ready") ?? {};
  const isCountingVms = phase === "Draining" && moves.some(({ state }) => state === "moving");
  const verbs = { moving: "is moving to", done: "is now on", failed: "did not get to" };
  const standing =
    phase === "Ready" ? "is empty and closed" : `${phase}${message && `: ${message}`}`;
  const isWorthTelling = phase === "Ready" || (message && (!isCountingVms || blockers.length > 0));
  return [
    ...moves.flatMap(({ workload, state, to }) =>
      state === "held" ? [] : `${workload} ${verbs[state]} ${to}`,
    ),
    ...(isWorthTelling ? [standing] : []),
  ];
}
