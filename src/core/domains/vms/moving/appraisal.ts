import type { Blocker, Movable } from "../../../planner/plan.ts";
import type { VmTerms } from "../vm.ts";

/** A cold move stops the VM, if it runs, and has to be confirmed. */
export type Manner = "live" | "cold";

export type Appraisal =
  | Readonly<{ kind: "movable"; item: Movable<VmTerms>; manner: Manner }>
  /** What is `passing` ends by itself, like a build, so it is worth waiting for. */
  | Readonly<{ kind: "blocked"; blocker: Blocker; isPassing: boolean }>
  /** It is not on that host any more, or was deleted. */
  | Readonly<{ kind: "gone" }>;

export type Whereabout = Pick<Blocker, "workload" | "host">;

export function blocked(where: Whereabout, code: string, message: string): Appraisal {
  return { kind: "blocked", blocker: { ...where, code, message }, isPassing: false };
}

export function waiting(where: Whereabout, code: string, message: string): Appraisal {
  return { kind: "blocked", blocker: { ...where, code, message }, isPassing: true };
}
