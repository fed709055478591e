import { quote } from "../../core/problems.ts";
import { has, type IdSet, parseIdSet } from "./id-set.ts";
import { parseCpuCount, parseId, sizeIn, sum } from "./values.ts";
import { type Element, readXml, type XmlText } from "./xml.ts";

/** Memory with one binding and one page size: a guest cell, or a memory device. */
export type MemoryPiece = Readonly<{
  bytes: number;
  hostCells: IdSet | undefined;
  /** `default` is the host's default huge page. Undefined is ordinary memory. */
  pageBytes: number | "default" | undefined;
}>;

/** What a domain asks of whichever host it is on. */
export type Guest = Readonly<{
  id: string;
  name: string;
  active: boolean;
  /** For each enabled vCPU, the host CPUs that it may run on. Undefined is any. */
  vcpus: readonly (IdSet | undefined)[];
  emulatorCpus: IdSet | undefined;
  memory: readonly MemoryPiece[];
}>;

/** Reads what `virsh dumpxml` prints. */
export function readGuest(xml: XmlText): Guest {
  return readXml(xml, "domain", (domain) => {
    const name = domain.required("name").read("text", String);
    return {
      // A file that was never defined may have no UUID yet.
      id: domain.first("uuid")?.read("text", parseUuid) ?? name,
      name,
      active: /^\d+$/.test(domain.attribute("id") ?? ""),
      vcpus: vcpusOf(domain),
      emulatorCpus: domain.first("cputune/emulatorpin")?.readIfThere("@cpuset", parseIdSet),
      memory: memoryOf(domain),
    };
  });
}

function parseUuid(text: string): string {
  const digits = text.replaceAll("-", "").toLowerCase();
  if (!/^[\da-f]{32}$/.test(digits)) throw new Error(`must be a UUID, not ${quote(text)}`);
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** Host sets by the id of the guest's vCPU or cell that they bind. */
function bindings(elements: readonly Element[], id: `@${string}`, set: `@${string}`) {
  return new Map(elements.map((it) => [it.read(id, parseId), it.readIfThere(set, parseIdSet)]));
}

function vcpusOf(domain: Element): Guest["vcpus"] {
  const vcpu = domain.first("vcpu");
  const count =
    vcpu?.readIfThere("@current", parseCpuCount) ?? vcpu?.read("text", parseCpuCount) ?? 1;
  const enabled = domain
    .all("vcpus/vcpu")
    .filter((it) => it.attribute("enabled") === "yes")
    .map((it) => it.read("@id", parseId));
  const ids = enabled.length === count ? enabled : [...Array(count).keys()];
  const pins = bindings(domain.all("cputune/vcpupin"), "@vcpu", "@cpuset");
  const unpinned = vcpu?.readIfThere("@cpuset", parseIdSet);
  return ids.map((id) => pins.get(id) ?? unpinned);
}

function memoryOf(domain: Element): MemoryPiece[] {
  const pieceIn = piecesOf(domain);
  const devices = domain.all("devices/memory").map((device): MemoryPiece => {
    const guestCell = device.first("target/node")?.read("text", parseId) ?? 0;
    const piece = pieceIn(guestCell, sizeIn(device.required("target/size")));
    const pageSize = device.first("source/pagesize");
    return {
      bytes: piece.bytes,
      hostCells: device.first("source/nodemask")?.read("text", parseIdSet) ?? piece.hostCells,
      pageBytes: pageSize ? sizeIn(pageSize) : piece.pageBytes,
    };
  });
  const cells = domain
    .all("cpu/numa/cell")
    .map((cell, at) => pieceIn(cell.readIfThere("@id", parseId) ?? at, sizeIn(cell, "@memory")));
  if (cells.length > 0) return [...cells, ...devices];

  // Without guest cells, `memory` includes the devices.
  const memory = domain.required("memory");
  const bytes = sizeIn(memory) - sum(devices.map((it) => it.bytes));
  if (bytes < 0) throw memory.fault("is less than the domain's memory devices");
  return [pieceIn(0, bytes), ...devices];
}

/** Says where the memory of a guest cell lies, and in which pages. */
function piecesOf(domain: Element): (guestCell: number, bytes: number) => MemoryPiece {
  const bound = bindings(domain.all("numatune/memnode"), "@cellid", "@nodeset");
  const otherwise = domain.first("numatune/memory")?.readIfThere("@nodeset", parseIdSet);
  const hugepages = domain.first("memoryBacking/hugepages");
  const pages = (hugepages?.all("page") ?? []).map((page) => ({
    bytes: sizeIn(page, "@size"),
    guestCells: page.readIfThere("@nodeset", parseIdSet),
  }));
  const usualPage =
    hugepages && pages.length === 0
      ? "default"
      : pages.find((page) => page.guestCells === undefined)?.bytes;
  return (guestCell, bytes) => ({
    bytes,
    hostCells: bound.get(guestCell) ?? otherwise,
    pageBytes: pages.find((page) => has(page.guestCells ?? 0n, guestCell))?.bytes ?? usualPage,
  });
}
