import { type Amounts, amountOf } from "../../ledger/amounts.ts";
import type { GuestCell, PageSize } from "../../ledger/workload.ts";
import { limits } from "../../limits.ts";
import { quote } from "../../problems.ts";
import { KiB } from "../../quantity.ts";
import { splitCommas } from "../../text.ts";

export type Flavor = Readonly<{
  vcpus: number;
  ram: number;
  extra_specs: Readonly<Record<string, string>>;
}>;

/** A guest cell as Nova's request has it: MiB of memory, and pages in KiB or as a symbol. */
export type NumaCell = Readonly<{
  cpuset: number[];
  pcpuset: number[];
  memory: number;
  pagesize: number | undefined;
}>;

const maxCpus = 16_384;

const range = (from: number, count: number) => Array.from({ length: count }, (_, at) => from + at);

/** Nova writes these as -1, -2 and -3. */
const symbolicPageSizes: readonly PageSize[] = ["small", "large", "any"];

/** What the `pagesize` of a {@link NumaCell} stands for. */
export function pageSizeOf(pagesize: number | undefined): PageSize | undefined {
  if (!pagesize) return undefined;
  return pagesize < 0 ? symbolicPageSizes[-1 - pagesize] : pagesize * KiB;
}

/** What extra specs ask for, whatever the size. Pinning, a page size and PMEM imply one cell. */
function topologyIn(specs: Flavor["extra_specs"]) {
  const policy =
    specs["hw:cpu_policy"] ?? (Number(specs["resources:PCPU"]) ? "dedicated" : "shared");
  const pagesize = parsePageSize(specs["hw:mem_page_size"]);
  const nodes = specs["hw:numa_nodes"];
  if (!nodes && !pagesize && policy === "shared" && !specs["hw:pmem"]) return undefined;
  const count = Number(nodes ?? 1);
  if (!Number.isInteger(count) || count < 1 || count > limits.guestCells) {
    throw new Error(`hw:numa_nodes is ${quote(nodes)}`);
  }
  return { count, policy, pagesize };
}

/**
 * For a reservation, whose size need not be its flavor's: the cells that the extra specs ask for,
 * as equal as that size allows. Specs that Nova would refuse ask for none.
 */
export function evenCellsOf(size: Amounts, specs: Flavor["extra_specs"]): GuestCell[] {
  let topology: ReturnType<typeof topologyIn>;
  try {
    topology = topologyIn(specs);
  } catch {
    return [];
  }
  if (!topology) return [];
  const { count, policy, pagesize } = topology;
  const part = (resource: string, cell: number) =>
    Math.floor((amountOf(size, resource) + cell) / count);
  return range(0, count).map((cell) => ({
    sharedCpus: policy === "dedicated" ? 0 : part("cpu", cell),
    dedicatedCpus: policy === "dedicated" ? part("cpu", cell) : 0,
    memoryBytes: part("memory", cell),
    pageSize: pageSizeOf(pagesize),
  }));
}

/** The cells that Nova derives from a flavor. Throws if the flavor alone does not settle them. */
export function cellsOf(flavor: Flavor): NumaCell[] {
  const specs = flavor.extra_specs;
  const topology = topologyIn(specs);
  if (!topology) return [];
  const { count, policy, pagesize } = topology;
  if (flavor.vcpus > maxCpus) throw new Error(`it has more than ${maxCpus} vCPUs`);
  const dedicated = new Set(dedicatedCpus(flavor, policy));
  const isListed = "hw:numa_cpus.0" in specs || "hw:numa_mem.0" in specs;
  return (isListed ? listedShares : evenShares)(flavor, count).map(({ cpus, memory }) => ({
    cpuset: cpus.filter((id) => !dedicated.has(id)),
    pcpuset: cpus.filter((id) => dedicated.has(id)),
    memory,
    pagesize,
  }));
}

function evenShares({ vcpus, ram }: Flavor, count: number) {
  if (vcpus % count || ram % count) throw new Error(`${count} cells do not divide it evenly`);
  const size = vcpus / count;
  return range(0, count).map((cell) => ({ cpus: range(cell * size, size), memory: ram / count }));
}

function listedShares({ vcpus, ram, extra_specs: specs }: Flavor, count: number) {
  const shares = range(0, count).map((cell) => {
    const [cpus, memory] = [specs[`hw:numa_cpus.${cell}`], Number(specs[`hw:numa_mem.${cell}`])];
    if (cpus && Number.isInteger(memory) && memory > 0) return { cpus: idsIn(cpus, vcpus), memory };
    throw new Error(`cell ${cell} needs both hw:numa_cpus.${cell} and hw:numa_mem.${cell}`);
  });
  const ids = shares.flatMap((share) => share.cpus);
  if (ids.length !== vcpus || new Set(ids).size !== vcpus) {
    throw new Error("hw:numa_cpus does not name each vCPU once");
  }
  if (shares.reduce((sum, share) => sum + share.memory, 0) === ram) return shares;
  throw new Error("hw:numa_mem does not add up to its memory");
}

function dedicatedCpus({ vcpus, extra_specs: specs }: Flavor, policy: string): number[] {
  if (policy === "shared") return [];
  if (policy === "dedicated") return range(0, vcpus);
  if (policy !== "mixed") throw new Error(`hw:cpu_policy is ${quote(policy)}`);
  const mask = (specs["hw:cpu_dedicated_mask"] ?? specs["hw:cpu_realtime_mask"])?.trim();
  if (!mask) throw new Error("its CPUs are mixed, and it has no mask");
  // A mask that begins by excluding starts from all of them.
  return idsIn(mask.startsWith("^") ? `0-${vcpus - 1},${mask}` : mask, vcpus);
}

/** Unlike in libvirt, `^` excludes wherever it stands. */
function idsIn(text: string, vcpus: number): number[] {
  const parts = splitCommas(text).map((part) => {
    const [, without, from, to = from] = /^(\^)?\s*(\d+)(?:\s*-\s*(\d+))?$/.exec(part) ?? [];
    const [first, last] = [Number(from), Number(to)];
    if (first <= last && (without || last < vcpus)) return { without, first, last };
    throw new Error(`${quote(text)} is no set of its vCPUs`);
  });
  return range(0, vcpus).filter((id) => {
    const naming = parts.filter(({ first, last }) => first <= id && id <= last);
    return naming.length > 0 && !naming.some((part) => part.without);
  });
}

/** A bare number is in KiB, and Nova reads `MB` as `MiB`. */
function parsePageSize(text: string | undefined): number | undefined {
  if (!text) return undefined;
  const symbol = symbolicPageSizes.map(String).indexOf(text);
  if (symbol >= 0) return -1 - symbol;
  const [, count, unit = "K"] = /^(\d{1,9})(?:([KMG])i?B)?$/.exec(text) ?? [];
  const size = Number(count) * 1024 ** "KMG".indexOf(unit);
  if (size > 0 && size <= 2 ** 32) return size;
  throw new Error(`hw:mem_page_size is ${quote(text)}`);
}
