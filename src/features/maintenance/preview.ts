import { describeMove, type PlannedMove } from "../../core/planner/plan.ts";
import type { DrainAnswer, DrainWish } from "./drain-format.ts";
import type { Machine } from "./machines.ts";
import type { Proof, Prover } from "./prover.ts";

type Setting = Readonly<{
  provers: readonly Prover[];
  /** The machines whose requests are pending already. */
  waiting: readonly Machine[];
  signal: AbortSignal;
}>;

type Preview = Pick<DrainAnswer, "feasible" | "inTurn" | "moves" | "blockers" | "passing">;

/** What emptying the machines would take: all at once if they fit so, and else one by one. */
export async function preview(machines: readonly Machine[], wish: DrainWish, setting: Setting) {
  const isAlone = machines.length === 1;
  const together =
    wish.inTurn && !isAlone ? undefined : await rehearse(machines, wish, false, setting);
  if (together && (together.feasible || isAlone)) return together;
  return rehearse(machines, wish, true, setting);
}

async function rehearse(
  machines: readonly Machine[],
  { drainSpec, allowCold }: DrainWish,
  inTurn: boolean,
  { provers, waiting, signal }: Setting,
): Promise<Preview> {
  const rehearsals = provers.map((prover) => prover.rehearse());
  const proofs: Proof[] = [];
  if (!inTurn) for (const { close } of rehearsals) machines.forEach(close);
  for (const [at, machine] of machines.entries()) {
    const lastResort = [...waiting, ...machines.slice(at + 1)];
    const brief = { machine, spec: { drainSpec, berth: { allowCold } }, lastResort, signal };
    for (const { empty, reopen } of rehearsals) {
      const proof = await empty(brief);
      if (proof) proofs.push(proof);
      if (inTurn) reopen(machine);
    }
    if (!inTurn && proofs.some(({ blockers }) => blockers.length > 0)) break;
  }
  const blockers = proofs.flatMap(({ blockers, later = [] }) => [...blockers, ...later]);
  return {
    feasible: blockers.length === 0,
    inTurn,
    moves: [
      ...provers.flatMap((it) => heldMoves(it, machines)),
      ...proofs.flatMap((it) => it.moves),
    ],
    blockers,
    passing: proofs.flatMap((it) => it.passing),
  };
}

/** Those that an earlier plan has made, and that need no other place. */
function heldMoves({ ledger, hostOf }: Prover, machines: readonly Machine[]): PlannedMove[] {
  const hosts = new Set(machines.map(hostOf));
  return [...ledger.moves.values()].filter(({ source }) => hosts.has(source)).map(describeMove);
}
