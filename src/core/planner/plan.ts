import { z } from "zod";
import type { World } from "../engine/hearing.ts";
import type { Pipeline } from "../engine/pipeline.ts";
import type { HostOf, Terms } from "../engine/step.ts";
import type { Move } from "../ledger/holds.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { someOf } from "../text.ts";

/** A world whose ledger may be changed: a fork while planning, and the live one to commit. */
export type Board<T extends Terms> = World<T> & Readonly<{ ledger: Ledger<T["facts"]> }>;

/** Planning awaits this between decisions, so that its caller can let other work in, or end it. */
export type Breathe = () => Promise<void> | undefined;

/** The ledger is the one that is being planned on, with the plan's holds so far. */
export type Objection<T extends Terms> = (
  host: HostOf<T>,
  ledger: Ledger<T["facts"]>,
) => string | undefined;

/** A workload or a reserved slot, with all the rules that a new place for it must meet. */
export type Movable<T extends Terms> = Readonly<{
  workload: T["workload"];
  source: string;
  pipeline: Pipeline<T>;
  subject: Move["subject"];
  heir?: string | undefined;
  /** What is known against a host beyond the pipeline, as a sentence about it: "lacks …". */
  objection?: Objection<T> | undefined;
  /** What could not be checked on any host. */
  unchecked: readonly string[];
}>;

export type Step<T extends Terms> = Readonly<{
  item: Movable<T>;
  target: string;
  unchecked: readonly string[];
}>;

export const blocker = z.object({
  workload: z.string(),
  host: z.string().describe("Where it is now."),
  code: z.string(),
  message: z.string(),
});
export type Blocker = z.output<typeof blocker>;

export const plannedMove = z.object({
  workload: z.string(),
  subject: z.enum(["workload", "slot"]),
  from: z.string(),
  to: z.string(),
  unchecked: z.array(z.string()).describe("What the plan could not check for this move."),
});
export type PlannedMove = z.output<typeof plannedMove>;

export function describeStep<T extends Terms>({ item, target, unchecked }: Step<T>): PlannedMove {
  const { workload, subject, source } = item;
  return { workload: workload.id, subject, from: source, to: target, unchecked: [...unchecked] };
}

/** A hold does not keep what its plan could not check. */
export function describeMove({ workloadId, subject, source, host }: Move): PlannedMove {
  return { workload: workloadId, subject, from: source, to: host, unchecked: [] };
}

export function describeBlockers(blockers: readonly Blocker[]): string {
  return someOf(
    blockers.map(({ workload, message }) => `${workload}: ${message}`),
    "; ",
  );
}
