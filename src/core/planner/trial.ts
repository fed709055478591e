import { type Answer, decide } from "../engine/decide.ts";
import type { Explanation } from "../engine/explanation.ts";
import type { Pipeline, Stage } from "../engine/pipeline.ts";
import { type BoundFilter, type Terms, trueAccounting } from "../engine/step.ts";
import type { Move } from "../ledger/holds.ts";
import { seatingOn } from "../ledger/seating.ts";
import { never, notNow, pass } from "../ledger/verdict.ts";
import { countOf } from "../text.ts";
import type { Board, Movable, Step } from "./plan.ts";

const isSource = never("is-source");
const unproven = notNow("no-figures");
const cellsUnknown = never("cells-unknown");

/** A placement may give a host the benefit of the doubt. A plan is a promise, and may not. */
function planRule<T extends Terms>(
  { ledger }: Board<T>,
  { source, workload, objection }: Movable<T>,
) {
  const reasons: Record<string, string> = {
    "is-source": "is the host that it leaves",
    "no-figures": "has no current figures",
    "cells-unknown": "reports no NUMA cells, so nothing proves that the workload fits them",
  };
  /** Hosts are counted by code, so objections share one only if they differ in no more than figures. */
  function objected(why: string) {
    const code = why.replace(/[\d.]+/g, "#");
    reasons[code] = "{why}";
    return never(code, { why });
  }
  const step: BoundFilter<T> = {
    withoutData: "judge",
    reasons,
    prepare: () => (host) => {
      if (host.name === source) return isSource;
      if (host.state !== "live") return unproven;
      if (workload.cells.length > 0 && host.cells.length === 0) return cellsUnknown;
      const why = objection?.(host, ledger);
      return why === undefined ? pass : objected(why);
    },
  };
  const name = "plan";
  return { name, label: name, scope: {}, multiplier: 1, step } satisfies Stage<BoundFilter<T>>;
}

/** The item's pipeline, with all else that a new place for it must meet. */
export function withPlanRule<T extends Terms>(board: Board<T>, item: Movable<T>): Pipeline<T> {
  return { ...item.pipeline, filters: [planRule(board, item), ...item.pipeline.filters] };
}

/** For a question that any acceptable host answers, and so needs no weigher. */
export function unranked<T extends Terms>(item: Movable<T>): Movable<T> {
  return { ...item, pipeline: { ...item.pipeline, weighers: [] } };
}

/** Asks the item's own pipeline for its best hosts: among these, or in the whole fleet. */
export function trial<T extends Terms>(
  board: Board<T>,
  item: Movable<T>,
  limit: number,
  among?: readonly string[],
): Answer<T> {
  const request = {
    workload: item.workload,
    offer: among && { names: among, weights: new Array<number>(among.length).fill(0) },
    mode: "preview",
    accounting: { ...trueAccounting, lockSlots: item.subject === "slot" },
    limit,
    sandboxed: false,
  } as const;
  return decide(withPlanRule(board, item), request, board);
}

/** Who a plan's holds are for. */
export type Purpose = Pick<
  Move,
  "requestId" | "owner" | "reason" | "isPaused" | "isPinned" | "allowCold"
>;

/** For the holds on a fork. */
const onlyTrying: Purpose = { requestId: "", owner: "", reason: "" };

export type Attempt<T extends Terms> =
  Readonly<{ ok: true; step: Step<T>; move: Move }> | Readonly<{ ok: false; why: string }>;

/** The hold that would take the item to this target, if the target passes. Nothing changes. */
export function attempt<T extends Terms>(
  board: Board<T>,
  item: Movable<T>,
  target: string,
  purpose = onlyTrying,
): Attempt<T> {
  const { first, explanation, hearing } = trial(board, item, 1, [target]);
  if (!first) {
    const [finding] = explanation.misses[0]?.findings ?? [];
    return { ok: false, why: finding ? `${target} ${finding.text}` : whyNowhere(explanation) };
  }
  const { workload, subject, source, heir } = item;
  const doubts = [...item.unchecked, ...(explanation.best[0]?.unchecked ?? [])];
  return {
    ok: true,
    step: { item, target, unchecked: [...new Set([...doubts, ...explanation.notes])] },
    move: {
      kind: "move",
      ...seatingOn(first, workload, hearing),
      ...{ ...purpose, subject, source, heir, after: [], madeAt: board.now },
      storage: workload.storage,
    },
  };
}

const reasonsShown = 4;

/** Sums up a refusal: "2 hosts: memory is short by 8Gi…; 1 host: is closed…". */
export function whyNowhere({ steps, reasons }: Explanation): string {
  const broken = steps.find(({ role, state }) => role === "filter" && state === "failed");
  if (broken) return `${broken.step} failed: ${broken.failure}`;
  const against = reasons.filter(
    ({ kind, code }) => kind !== "unchecked" && code !== isSource.code,
  );
  if (against.length === 0) return "there is no other host";
  return against
    .toSorted((a, b) => b.hosts - a.hosts)
    .slice(0, reasonsShown)
    .map(({ hosts, example }) => `${countOf(hosts, "host")}: ${example}`)
    .join("; ");
}
