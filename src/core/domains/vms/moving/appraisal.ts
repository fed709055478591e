import type { Blocker, Movable } from "../../../planner/plan.ts";
import type { VmTerms } from "../vm.ts";

/** A cold move stops the VM, if it runs, and has to be confirmed. */
export type Manner = "live" | "cold";

export type Appraisal =
  | Readonly<{ kind: "movable"; item: Movable<VmTerms>; manner: Manner }>
  /** What is passing ends by itself, like a build, so it is worth waiting for. */
  | Readonly<{ kind: "blocked"; blocker: Blocker; isPassing: boolean }>
  /** It is not on that host any more, or was deleted. */
  | Readonly<{ kind: "gone" }>;

/** A rule for targets beyond the pipeline, and the part of it that could not be applied. */
export type Check = Pick<Movable<VmTerms>, "objection" | "unchecked">;

export function allOf(checks: readonly Check[]): Check {
  const objections = checks.flatMap(({ objection }) => objection ?? []);
  return {
    unchecked: checks.flatMap(({ unchecked }) => unchecked),
    objection(host, ledger) {
      for (const objection of objections) {
        const why = objection(host, ledger);
        if (why !== undefined) return why;
      }
      return undefined;
    },
  };
}
