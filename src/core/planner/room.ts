import { decide } from "../engine/decide.ts";
import type { Pipeline } from "../engine/pipeline.ts";
import { requestFor } from "../engine/request.ts";
import type { Terms } from "../engine/step.ts";
import type { Claim, Seating } from "../ledger/holds.ts";
import { seatingOn } from "../ledger/seating.ts";
import { holdPlan } from "./commit.ts";
import type { Board, Step } from "./plan.ts";
import { complete, without } from "./projection.ts";
import { attempt, type Purpose, whyNowhere } from "./trial.ts";

/** A workload that wants room, and the pipeline that must accept it there. */
export type Seeker<T extends Terms> = Readonly<{ workload: T["workload"]; pipeline: Pipeline<T> }>;

/** Moves, each of which fits once those before it are done, and the host that then has room. */
export type Room<T extends Terms> = Readonly<{ host: string; steps: readonly Step<T>[] }>;

/** How the seeker would be judged on a host that these workloads had left. Nothing changes. */
export function judgeWithout<T extends Terms>(
  board: Board<T>,
  { workload, pipeline }: Seeker<T>,
  host: string,
  leaving: readonly string[],
): Seating | string {
  const { ledger } = board;
  const report = leaving.length > 0 ? ledger.reportOf(host) : undefined;
  if (report) ledger.putHost(leaving.reduce((rest, id) => without(rest, id), report));
  const answer = decide(pipeline, requestFor<T>(workload, [host]), board);
  const { first, hearing, explanation } = answer;
  const seating = first?.state === "live" ? seatingOn(first, workload, hearing) : undefined;
  if (report) ledger.putHost(report);
  const [finding] = explanation.misses[0]?.findings ?? [];
  if (first) return seating ?? `${host} has no current figures`;
  return finding ? `${host} ${finding.text}` : whyNowhere(explanation);
}

/** The claim that keeps a seat for a workload while others make way. */
export function claimOn<T extends Terms>(
  { ledger, now }: Board<T>,
  seating: Seating,
  expiresAt = Number.MAX_SAFE_INTEGER,
): Claim {
  const sources = ledger.view().hostsRunning(seating.workloadId);
  return { kind: "claim", ...seating, sources, madeAt: now, expiresAt };
}

/** Carries the moves out on a fork of the board. Gives the seeker's seat, or why it has none. */
export function proveRoom<T extends Terms>(
  board: Board<T>,
  seeker: Seeker<T>,
  { host, steps }: Room<T>,
): Seating | string {
  const fork = { ...board, ledger: board.ledger.fork() };
  for (const { item, target } of steps) {
    const { id } = item.workload;
    if (!fork.ledger.reportOf(item.source)?.workloads.has(id)) {
      return `${id} has left ${item.source}`;
    }
    const result = attempt(fork, item, target);
    if (!result.ok) return `${id}: ${result.why}`;
    complete(fork.ledger, result.move);
  }
  return judgeWithout(fork, seeker, host, []);
}

/**
 * Proves a plan on the live ledger, and holds its moves and the room that they free: all or
 * nothing. The seeker's claim overfills its host until they are done, so that nobody else is given
 * what each of them leaves. Returns why the plan no longer stands.
 */
export function holdRoom<T extends Terms>(
  board: Board<T>,
  seeker: Seeker<T>,
  room: Room<T>,
  { purpose, ...terms }: Pick<Claim, "expiresAt" | "heir"> & Readonly<{ purpose: Purpose }>,
): string | undefined {
  const seating = proveRoom(board, seeker, room);
  if (typeof seating === "string") return seating;
  const fault = holdPlan(board, { ...purpose, steps: room.steps, mayWait: true });
  if (fault !== undefined) return fault;
  board.ledger.claim({ ...claimOn(board, seating), ...terms, plan: purpose.requestId });
  return undefined;
}
