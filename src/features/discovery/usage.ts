import { type Amounts, dedicatedCpu, nothing, plus, poolName } from "../../core/ledger/amounts.ts";
import { KiB } from "../../core/quantity.ts";
import type { Guest, MemoryPiece } from "./guest.ts";
import { has, type IdSet, isSingle, union } from "./id-set.ts";
import type { Layout } from "./layout.ts";

/** What a guest takes. Whatever is bound to no cell counts in the total alone. */
export type Usage = Readonly<{ total: Amounts; byCell: ReadonlyMap<number, Amounts> }>;

/** Units that are split evenly over some cells. Each unit counts under all of the resources. */
type Charge = Readonly<{
  resources: readonly string[];
  units: number;
  unitSize: number;
  cells: readonly number[];
}>;

export function usageOf(guest: Guest, layout: Layout): Usage {
  const charges = [
    ...cpuCharges(guest, layout),
    ...guest.memory.map((it) => memoryCharge(it, layout)),
  ];
  // On a host of one cell there is nowhere else to be.
  const onlyCell = layout.cells.length === 1 ? layout.cells.map((cell) => cell.id) : undefined;
  let total: Amounts = { cpu: 0, memory: 0 };
  const byCell = new Map<number, Amounts>();
  for (const { resources, units, unitSize, cells: bound } of charges) {
    const amountsOf = (count: number) =>
      Object.fromEntries(resources.map((resource) => [resource, count * unitSize]));
    total = plus(total, amountsOf(units));
    const cells = onlyCell ?? bound;
    for (const [at, id] of cells.entries()) {
      const share = Math.floor(units / cells.length) + (at < units % cells.length ? 1 : 0);
      if (share > 0) byCell.set(id, plus(byCell.get(id) ?? nothing, amountsOf(share)));
    }
  }
  return { total, byCell };
}

function cpuCharges({ vcpus, emulatorCpus = 0n }: Guest, layout: Layout): Charge[] {
  const online = union(layout.cells.map((cell) => cell.cpuIds));
  const threads = vcpus.map((cpus) => (cpus ?? 0n) & online);
  // An emulator thread costs nothing, unless it has a dedicated CPU all to itself.
  const own = emulatorCpus & online & (layout.dedicatedCpus ?? 0n) & ~union(threads);
  if (isSingle(emulatorCpus) && own !== 0n) threads.push(own);

  const groups = new Map<string, Charge>();
  for (const cpus of threads) {
    const resources = cpuResources(cpus, layout.dedicatedCpus);
    const cells = layout.cells.filter((it) => (it.cpuIds & cpus) !== 0n).map((it) => it.id);
    const key = `${resources} ${cells}`;
    groups.set(key, { resources, cells, unitSize: 1, units: (groups.get(key)?.units ?? 0) + 1 });
  }
  return [...groups.values()];
}

/** As the ledger charges a claim: with no CPUs set aside for it, a pinned one counts as both. */
function cpuResources(cpus: IdSet, dedicated: IdSet | undefined): string[] {
  if (dedicated === undefined) return isSingle(cpus) ? ["cpu", dedicatedCpu] : ["cpu"];
  return cpus !== 0n && (cpus & ~dedicated) === 0n ? [dedicatedCpu] : ["cpu"];
}

function memoryCharge({ bytes, hostCells = 0n, pageBytes }: MemoryPiece, layout: Layout): Charge {
  const page = pageBytes === "default" ? layout.defaultHugePageBytes : (pageBytes ?? 0);
  return {
    resources: page > layout.basePageBytes ? ["memory", poolName(page)] : ["memory"],
    units: bytes / KiB,
    unitSize: KiB,
    cells: layout.cells.map((cell) => cell.id).filter((id) => has(hostCells, id)),
  };
}
