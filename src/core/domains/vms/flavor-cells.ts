import { type Amounts, amountOf } from "../../ledger/amounts.ts";
import type { GuestCell, PageSize } from "../../ledger/workload.ts";
import { limits } from "../../limits.ts";
import { KiB } from "../../quantity.ts";
import type { Vm } from "./vm.ts";

/**
 * The guest cells that Nova would give a VM of this flavor, taken as equal. Pinning and a page
 * size imply one cell.
 */
export function cellsOfFlavor(size: Amounts, extraSpecs: Vm["extraSpecs"]): GuestCell[] {
  const pageSize = pageSizeIn(extraSpecs["hw:mem_page_size"] ?? "");
  const isPinned =
    extraSpecs["hw:cpu_policy"] === "dedicated" || Number(extraSpecs["resources:PCPU"]) > 0;
  const stated = Math.min(Math.floor(Number(extraSpecs["hw:numa_nodes"])), limits.guestCells);
  const count = stated > 0 ? stated : Number(isPinned || pageSize !== undefined);
  const part = (resource: string, at: number) =>
    Math.floor((amountOf(size, resource) + at) / count);
  return Array.from({ length: count }, (_, at) => ({
    sharedCpus: isPinned ? 0 : part("cpu", at),
    dedicatedCpus: isPinned ? part("cpu", at) : 0,
    memoryBytes: part("memory", at),
    pageSize,
  }));
}

/** A bare number is in KiB, and Nova reads `MB` as `MiB`. */
function pageSizeIn(text: string): PageSize | undefined {
  if (text === "small" || text === "large" || text === "any") return text;
  const [, count, unit = "K"] = /^([1-9]\d{0,8})(?:([KMG])i?B)?$/.exec(text) ?? [];
  return count ? Number(count) * KiB ** ("KMG".indexOf(unit) + 1) : undefined;
}
