import type { NodeInfo } from "../../adapters/libvirt/daemon.ts";
import {
  type Amounts,
  amountOf,
  dedicatedCpu,
  formatAmount,
  isPool,
  minus,
  nothing,
  ordinaryMemory,
  pageBytesOf,
  plus,
  poolName,
} from "../../core/ledger/amounts.ts";
import { KiB, MiB } from "../../core/quantity.ts";
import type { Capabilities, HostCell } from "./capabilities.ts";
import { firstIds, type IdSet, idsIn, union } from "./id-set.ts";
import { sum } from "./values.ts";

/** What libvirt cannot know: how the operator divides the host. */
export type HostSettings = Readonly<{
  /** Kept for the host itself. */
  reserved: Amounts;
  dedicatedCpus?: IdSet | undefined;
  /** By default, all that are not dedicated. */
  sharedCpus?: IdSet | undefined;
}>;

export type LaidOutCell = Readonly<{ id: number; cpuIds: IdSet; capacity: Amounts }>;

/** The host as guests may use it. */
export type Layout = Readonly<{
  /** Where libvirt does not describe every cell, one stands for the whole host. */
  cells: readonly LaidOutCell[];
  hasRealCells: boolean;
  /** Before anything is set aside. */
  cpus: number | undefined;
  memoryBytes: number | undefined;
  dedicatedCpus: IdSet | undefined;
  basePageBytes: number;
  defaultHugePageBytes: number;
}>;

export type Hardware = Readonly<{
  capabilities: Capabilities;
  nodeInfo?: NodeInfo | undefined;
  /** Known only on the host itself. */
  defaultHugePageBytes?: number | undefined;
}>;

export function hasCompleteCells({ cells }: Capabilities): boolean {
  return (
    cells.length > 0 && cells.every((it) => it.cpus !== undefined && it.memoryBytes !== undefined)
  );
}

export function layoutOf(hardware: Hardware, settings: HostSettings): Layout {
  const { capabilities, nodeInfo } = hardware;
  const { basePageBytes } = capabilities;
  const whole = asOneCell(capabilities.cells);
  const hasRealCells = hasCompleteCells(capabilities);
  const totals = hasRealCells ? whole : { ...whole, ...nodeInfo };
  const cpuIds = whole.cpuIds || firstIds(totals.cpus ?? 0);
  assertCpusExist(cpuIds, settings);
  const cells = (hasRealCells ? capabilities.cells : [{ ...totals, cpuIds }]).map((cell) => ({
    id: cell.id,
    cpuIds: cell.cpuIds,
    capacity: { ...cpusOf(cell, settings), ...memoryOf(cell, basePageBytes) },
  }));
  return {
    cells: Object.entries(settings.reserved).reduce(withReserve, cells),
    hasRealCells,
    cpus: totals.cpus,
    memoryBytes: totals.memoryBytes,
    dedicatedCpus: settings.dedicatedCpus,
    basePageBytes,
    defaultHugePageBytes: hardware.defaultHugePageBytes ?? likelyHugePage(whole, basePageBytes),
  };
}

function asOneCell(cells: readonly HostCell[]): HostCell {
  const total = (values: readonly (number | undefined)[]) =>
    values.length > 0 && values.every((it) => it !== undefined) ? sum(values) : undefined;
  const pageCounts = new Map<number, number>();
  for (const [bytes, count] of cells.flatMap((cell) => [...cell.pageCounts])) {
    pageCounts.set(bytes, count + (pageCounts.get(bytes) ?? 0));
  }
  return {
    id: 0,
    cpus: total(cells.map((cell) => cell.cpus)),
    cpuIds: union(cells.map((cell) => cell.cpuIds)),
    memoryBytes: total(cells.map((cell) => cell.memoryBytes)),
    pageCounts,
  };
}

/** A set may name CPUs that are offline, but one with none that are online is a mistake. */
function assertCpusExist(online: IdSet, { dedicatedCpus, sharedCpus }: HostSettings): void {
  for (const [kind, set] of Object.entries({ dedicated: dedicatedCpus, shared: sharedCpus })) {
    if (set === undefined || (set & online) !== 0n) continue;
    throw new Error(`--${kind}-cpus names none of this host's ${idsIn(online).length} CPUs`);
  }
}

function cpusOf({ cpus, cpuIds }: HostCell, { dedicatedCpus, sharedCpus }: HostSettings): Amounts {
  if (cpus === undefined) return nothing;
  const countIn = (set: IdSet) => idsIn(set & cpuIds).length;
  const dedicated = countIn(dedicatedCpus ?? 0n);
  const cpu = sharedCpus === undefined ? Math.max(cpus - dedicated, 0) : countIn(sharedCpus);
  return dedicatedCpus === undefined ? { cpu } : { cpu, [dedicatedCpu]: dedicated };
}

function memoryOf({ memoryBytes, pageCounts }: HostCell, basePageBytes: number): Amounts {
  const pools = [...pageCounts]
    .filter(([bytes]) => bytes > basePageBytes)
    .map(([bytes, count]) => [poolName(bytes), bytes * count]);
  return {
    ...(memoryBytes !== undefined && { memory: memoryBytes }),
    ...Object.fromEntries(pools),
  };
}

/** Capabilities do not name the default size. It is 2 MiB unless the host is set up for another. */
function likelyHugePage({ pageCounts }: HostCell, basePageBytes: number): number {
  const sizes = [...pageCounts.keys()].filter((it) => it > basePageBytes).sort((a, b) => a - b);
  const stocked = sizes.filter((bytes) => pageCounts.get(bytes));
  const likely = stocked.length > 0 ? stocked : sizes;
  return likely.find((bytes) => bytes === 2 * MiB) ?? likely[0] ?? 2 * MiB;
}

/** Takes a reserve evenly from the cells, and more from the others where one runs out. */
function withReserve(
  cells: readonly LaidOutCell[],
  [resource, amount]: readonly [string, number],
): readonly LaidOutCell[] {
  const unit = resource === "cpu" ? 1 : (pageBytesOf(resource) ?? KiB);
  const unitsIn = ({ capacity }: LaidOutCell) =>
    Math.max(resource === "memory" ? ordinaryMemory(capacity) : amountOf(capacity, resource), 0) /
    unit;
  let left = Math.ceil(amount / unit);
  const taken = new Map<LaidOutCell, number>();
  for (const cell of cells.toSorted((a, b) => unitsIn(a) - unitsIn(b))) {
    const units = Math.min(Math.ceil(left / (cells.length - taken.size)), unitsIn(cell));
    taken.set(cell, units * unit);
    left -= units;
  }
  if (left > 0) {
    const there = formatAmount(resource, sum([...taken.values()]));
    throw new Error(
      `--reserve asks for ${formatAmount(resource, amount)} of ${resource}, and the host has ${there}`,
    );
  }
  return cells.map((cell) => {
    const share = taken.get(cell);
    if (!share) return cell;
    // A pool is part of `memory`.
    const reserve = plus({ [resource]: share }, isPool(resource) ? { memory: share } : nothing);
    return { ...cell, capacity: minus(cell.capacity, reserve) };
  });
}
