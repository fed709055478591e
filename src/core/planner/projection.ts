import { type Amounts, beyond, nothing, plus } from "../ledger/amounts.ts";
import type { Claim, Move } from "../ledger/holds.ts";
import type { HostReport } from "../ledger/host.ts";
import type { Ledger } from "../ledger/ledger.ts";

/** The claim through which a workload that has moved keeps its group and its slots on the target. */
export function arrivalClaim(move: Move, expiresAt: number): Claim {
  const { workloadId, requestId, host, size, charge, cells, groupId, slots, account } = move;
  const seating = { workloadId, requestId, host, size, charge, cells, groupId, slots, account };
  return { kind: "claim", ...seating, sources: [move.source], expiresAt };
}

/** Makes a fork look as it will once the move is done. */
export function complete<Facts>(fork: Ledger<Facts>, move: Move): void {
  const { workloadId, host, size, source } = move;
  fork.endMove(workloadId);
  const [from, to] = [fork.reportOf(source), fork.reportOf(host)];
  if (!from?.workloads.has(workloadId) || !to) return;
  fork.claim(arrivalClaim(move, Number.MAX_SAFE_INTEGER));
  fork.putHost(withArrival(without(to, workloadId, size), move));
  fork.putHost(without(from, workloadId, size));
  fork.release(workloadId);
}

/** As the fork will be once every workload that is planned to move has done so. */
export function completeAll<Facts>(fork: Ledger<Facts>): void {
  for (const move of [...fork.moves.values()])
    if (move.subject === "workload") complete(fork, move);
}

/** `size` stands in where the host lists the workload without its use. */
export function without<Facts>(
  report: HostReport<Facts>,
  workloadId: string,
  size = nothing,
): HostReport<Facts> {
  if (!report.workloads.has(workloadId)) return report;
  const seat = report.seats?.get(workloadId);
  const [workloads, seats] = [new Map(report.workloads), new Map(report.seats)];
  workloads.delete(workloadId);
  seats.delete(workloadId);
  const used = beyond(report.used, report.workloads.get(workloadId) ?? size);
  return { ...report, workloads, seats, used, cells: changed(report, seat, beyond) };
}

function withArrival<Facts>(report: HostReport<Facts>, move: Move): HostReport<Facts> {
  const { workloadId, charge, cells } = move;
  const seat = new Map(cells.map((cell) => [cell.id, cell.charge]));
  return {
    ...report,
    workloads: new Map(report.workloads).set(workloadId, charge),
    seats: new Map(report.seats).set(workloadId, seat),
    used: plus(report.used, charge),
    cells: changed(report, seat, plus),
  };
}

function changed(
  { cells }: HostReport<unknown>,
  seat: ReadonlyMap<number, Amounts> | undefined,
  change: (used: Amounts, share: Amounts) => Amounts,
) {
  return cells.map((cell) => ({ ...cell, used: change(cell.used, seat?.get(cell.id) ?? nothing) }));
}
