import { KiB } from "../../core/quantity.ts";
import { type IdSet, only, union } from "./id-set.ts";
import { parseCpuCount, parseId, sizeIn, wholeNumberUpTo } from "./values.ts";
import { type Element, readXml, type XmlText } from "./xml.ts";

/** What is undefined, the XML does not say. */
export type HostCell = Readonly<{
  id: number;
  cpus: number | undefined;
  cpuIds: IdSet;
  /** With the huge page pools. */
  memoryBytes: number | undefined;
  /** By page size in bytes, the base page included. */
  pageCounts: ReadonlyMap<number, number>;
}>;

export type Capabilities = Readonly<{
  arch: string;
  /** In the order of their ids. */
  cells: readonly HostCell[];
  basePageBytes: number;
}>;

const largestBasePageBytes = 64 * KiB;

/** Reads what `virsh capabilities` prints. */
export function readCapabilities(xml: XmlText): Capabilities {
  return readXml(xml, "capabilities", (root) => {
    const arch = root.required("host/cpu/arch").read("text", String);
    const cells = root.all("host/topology/cells/cell").map(cellOf);
    if (new Set(cells.map((cell) => cell.id)).size < cells.length) {
      throw root.fault("two cells have the same id");
    }
    const smallest = [
      ...root.all("host/cpu/pages").map((pages) => sizeIn(pages, "@size")),
      ...cells.flatMap((cell) => [...cell.pageCounts.keys()]),
    ].reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
    return {
      arch,
      cells: cells.sort((a, b) => a.id - b.id),
      basePageBytes: smallest <= largestBasePageBytes ? smallest : 4 * KiB,
    };
  });
}

function cellOf(cell: Element): HostCell {
  const memory = cell.first("memory");
  const pools = cell.all("pages").map((pages): [number, number] => {
    const pageBytes = sizeIn(pages, "@size");
    if (pageBytes === 0) throw pages.fault("must be above 0", "/@size");
    return [pageBytes, pages.read("text", wholeNumberUpTo(Math.floor(2 ** 50 / pageBytes)))];
  });
  return {
    id: cell.read("@id", parseId),
    cpus: cell.first("cpus")?.readIfThere("@num", parseCpuCount),
    cpuIds: union(cell.all("cpus/cpu").map((cpu) => only(cpu.read("@id", parseId)))),
    memoryBytes: memory && sizeIn(memory),
    pageCounts: new Map(pools),
  };
}
