import type { Terms } from "../engine/step.ts";
import { type Amounts, amountOf, dedicatedCpu } from "../ledger/amounts.ts";
import { hostNamed } from "../ledger/fleet.ts";
import type { Board, Breathe, Movable, Step } from "./plan.ts";
import { attempt, trial } from "./trial.ts";

type Options = Readonly<{ lastResort: ReadonlySet<string>; breathe: Breathe; patience?: number }>;

/** An item, with the hosts that would take it if it came alone. */
type Piece<T extends Terms> = Readonly<{ item: Movable<T>; hosts: readonly string[] }>;

const everyHost = Number.POSITIVE_INFINITY;
const defaultPatience = 4000;
/** Judging this many more hosts costs as much as one more decision. */
const hostsPerDecision = 500;

/**
 * Backtracks over the hosts that the pipelines accept, the tightest first, until every item has
 * one or patience runs out. Leaves the holds of a solution on the board, and else nothing.
 */
export async function searchPacking<T extends Terms>(
  board: Board<T>,
  items: readonly Movable<T>[],
  { lastResort, breathe, patience = defaultPatience }: Options,
): Promise<Step<T>[] | undefined> {
  const pieces: Piece<T>[] = [];
  for (const item of items) {
    await breathe();
    const { hosts } = trial(board, item, everyHost);
    if (hosts.length === 0) return undefined;
    pieces.push({ item, hosts });
  }
  if (exceedsAllRoom(board, pieces)) return undefined;
  let order = pieces.toSorted(
    (a, b) => slotsFirst(a.item, b.item) || a.hosts.length - b.hosts.length,
  );
  let spent = 0;
  let [deepest, detoursCut] = [0, false];

  function choicesFor({ item, hosts: among }: Piece<T>): string[] {
    spent += 1 + among.length / hostsPerDecision;
    const { hosts, hearing } = trial(board, item, everyHost, among);
    const slack = (name: string) => {
      const host = hostNamed(hearing.fleet, name);
      const { resources } = item.workload;
      const left = (free = 0, resource: string) => free / (amountOf(resources, resource) || 1);
      return Math.min(left(host?.freeBytes, "memory"), left(host?.freeCpuCount, "cpu"));
    };
    return hosts
      .map((name) => ({ name, isLast: Number(lastResort.has(name)), slack: slack(name) }))
      .sort((a, b) => a.isLast - b.isLast || a.slack - b.slack)
      .map(({ name }) => name);
  }

  /** A detour is any choice but the first. */
  async function descend(depth: number, detours: number): Promise<Step<T>[] | undefined> {
    const piece = order[depth];
    if (!piece) return [];
    await breathe();
    deepest = Math.max(deepest, depth);
    for (const [rank, target] of choicesFor(piece).entries()) {
      if (rank > 0 && (detours === 0 || spent > patience)) {
        detoursCut = true;
        break;
      }
      spent++;
      const result = attempt(board, piece.item, target);
      if (!result.ok) continue;
      board.ledger.hold(result.move);
      const rest = await descend(depth + 1, rank > 0 ? detours - 1 : detours);
      if (rest) return [result.step, ...rest];
      board.ledger.endMove(piece.item.workload.id);
    }
    return undefined;
  }

  // Plain backtracking would spend all its patience below one bad early choice.
  for (let round = 0; spent <= patience; round++) {
    [deepest, detoursCut] = [0, false];
    const steps = await descend(0, Math.max(round - pieces.length, 0));
    if (steps || !detoursCut) return steps;
    // The item that could not be placed goes first next time.
    order = [...order.slice(deepest, deepest + 1), ...order.toSpliced(deepest, 1)];
  }
  return undefined;
}

/** A workload can be planned into a slot only once that has its place. */
export function slotsFirst<T extends Terms>(a: Movable<T>, b: Movable<T>): number {
  return Number(b.subject === "slot") - Number(a.subject === "slot");
}

/** Spares the search where even the sum of all gaps, reserved ones too, is too little. */
function exceedsAllRoom<T extends Terms>({ ledger }: Board<T>, pieces: readonly Piece<T>[]) {
  const targets = new Set(pieces.flatMap((piece) => piece.hosts));
  const gaps = ledger.hosts
    .filter((host) => targets.has(host.name))
    .flatMap(({ name, free }) => [free, ...ledger.promisesOn(name).slots.map((it) => it.size)]);
  // A slot may need no room beyond that of the workloads in it.
  const needs = pieces.flatMap(({ item }) =>
    item.subject === "slot" ? [] : [item.workload.resources],
  );
  const sum = (all: readonly Amounts[], resources: readonly string[]) =>
    all
      .flatMap((it) => resources.map((name) => amountOf(it, name)))
      .reduce((a, b) => a + Math.max(b, 0), 0);
  return [["memory"], ["cpu", dedicatedCpu]].some((names) => sum(needs, names) > sum(gaps, names));
}
