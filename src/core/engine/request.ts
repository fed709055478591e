import type { Fleet } from "../ledger/fleet.ts";
import { type Accounting, type Terms, trueAccounting } from "./step.ts";

/** The hosts that a caller offers: each once, in its order, with its weight for each. */
export type Offer = Readonly<{
  names: readonly string[];
  weights: ArrayLike<number>;
  /** A quicker way than by name to each host's index in the fleet, or -1. */
  indexesIn?(fleet: Pick<Fleet, "indexOf" | "edition">): ArrayLike<number>;
}>;

/**
 * - `claim`: holds room on the first host.
 * - `preview`: gives the same answer, and holds nothing.
 * - `probe`: holds nothing, so it may count room more loosely than it is.
 */
export type Mode = "claim" | "preview" | "probe";

/** Whose choice stands in place of Berth's: the caller's, or another scheduler's, which may be none. */
export type Shadow = Readonly<{ source: "caller" | "peer"; choice: string | undefined }>;

export type Request<T extends Terms> = Readonly<{
  workload: T["workload"];
  /** Without one, the whole fleet. */
  offer: Offer | undefined;
  mode: Mode;
  accounting: Accounting;
  /** The most hosts to answer with. */
  limit: number;
  /** Applies the sandboxed steps too. */
  sandboxed: boolean;
  /** May take the room of planned moves that have not started. */
  overridesPlans?: boolean | undefined;
  /** Nobody will read why it succeeded, so only its steps are listed. A refusal is told in full. */
  isBrief?: boolean | undefined;
  shadow?: Shadow | undefined;
  /** Shuffles this many of the leading hosts, with numbers from 0 to below 1. */
  shuffle?: Readonly<{ count: number; random(): number }> | undefined;
}>;

/** For a claim on the best host of all, or of those that are named. */
export function requestFor<T extends Terms>(
  workload: T["workload"],
  names?: readonly string[],
): Request<T> {
  return {
    workload,
    offer: names && { names, weights: names.map(() => 0) },
    mode: "claim",
    accounting: trueAccounting,
    limit: 1,
    sandboxed: false,
  };
}
