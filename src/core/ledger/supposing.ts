import { type Amounts, amountOf, minus, nothing, ordinaryMemory, plus } from "./amounts.ts";
import { type Host, hostRecord } from "./host.ts";

/** An amount on a host in all, and its shares by cell id. */
export type Load = Readonly<{ total: Amounts; onCell(id: number): Amounts | undefined }>;

/**
 * A host's record as if so much more were held there, by so many claims; or less, if the load is
 * negative. It costs far less than a change to a fork, and no ledger knows of it.
 */
export function supposing<Facts>(host: Host<Facts>, load: Load, claims = 0): Host<Facts> {
  const free = minus(host.free, load.total);
  return hostRecord(host, {
    cpuCount: host.cpuCount,
    freeCpuCount: amountOf(free, "cpu"),
    memoryBytes: host.memoryBytes,
    freeBytes: amountOf(free, "memory"),
    freeOrdinaryBytes: ordinaryMemory(free),
    openClaims: host.openClaims + claims,
    promised: host.promised,
    used: host.used,
    held: plus(host.held, load.total),
    free,
    cells: host.cells.map((cell) => {
      const share = load.onCell(cell.id) ?? nothing;
      if (share === nothing) return cell;
      return { ...cell, held: plus(cell.held, share), free: minus(cell.free, share) };
    }),
  });
}
