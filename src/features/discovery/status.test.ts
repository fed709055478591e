import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runs } from "../../../test/property/runs.ts";
import {
  aBoundDomain,
  aCell,
  aDomain,
  capabilitiesWith,
  twoCells,
} from "../../../test/support/libvirt-xml.ts";
import { GiB, MiB, parseQuantity } from "../../core/quantity.ts";
import { readCapabilities } from "./capabilities.ts";
import { readGuest } from "./guest.ts";
import { parseIdSet } from "./id-set.ts";
import { statusOf } from "./status.ts";

function statusWith(domains, { host = twoCells, settings = {}, overcommit = {}, found = {} } = {}) {
  const survey = {
    capabilities: readCapabilities({ source: "host", text: host }),
    guests: domains.map((text) => readGuest({ source: "guest", text })),
    ...found,
  };
  return statusOf(survey, { reserved: {}, ...settings }, overcommit);
}

const pins = (...sets) =>
  sets.map((set, vcpu) => `<vcpupin vcpu='${vcpu}' cpuset='${set}'/>`).join("");
const guestCells = (...sizes) =>
  `<cpu><numa>${sizes.map((it) => `<cell memory='${it}' unit='MiB'/>`).join("")}</numa></cpu>`;
const hugepages = (pages = "") => `<memoryBacking><hugepages>${pages}</hugepages></memoryBacking>`;

test.each([
  {
    name: "is booked on the host's cell, not under its own cell number",
    guest: { more: `${guestCells(64)}<numatune><memnode cellid='0' nodeset='1'/></numatune>` },
    total: { cpu: "1", memory: "64Mi" },
    cells: { 1: { memory: "64Mi" } },
  },
  {
    name: "counts its vCPUs, not its pins",
    guest: { vcpu: "<vcpu>4</vcpu>", more: `<cputune>${pins("0-1", "4-5")}</cputune>` },
    total: { cpu: "4", memory: "32Mi" },
    cells: { 0: { cpu: "1" }, 1: { cpu: "1" } },
  },
  {
    name: "needs no tuning and no cells",
    guest: { more: "<cputune><shares>2</shares></cputune>" },
    total: { cpu: "1", memory: "32Mi" },
    cells: {},
  },
  {
    name: "keeps its cells' real sizes, and the remainder of its vCPUs",
    guest: {
      vcpu: "<vcpu cpuset='0-7'>5</vcpu>",
      more: `${guestCells(16, 48)}<numatune><memory nodeset='0'/><memnode cellid='1' nodeset='1'/></numatune>`,
    },
    total: { cpu: "5", memory: "64Mi" },
    cells: { 0: { cpu: "3", memory: "16Mi" }, 1: { cpu: "2", memory: "48Mi" } },
  },
  {
    name: "counts only the vCPUs that are enabled",
    guest: {
      vcpu: "<vcpu current='1'>2</vcpu><vcpus><vcpu id='0' enabled='no'/><vcpu id='1' enabled='yes'/></vcpus>",
      more: `<cputune>${pins("0-1", "4-5")}</cputune>`,
    },
    total: { cpu: "1", memory: "32Mi" },
    cells: { 1: { cpu: "1" } },
  },
  {
    name: "is unbound where it names what the host lacks",
    guest: {
      vcpu: "<vcpu cpuset='99'>1</vcpu>",
      more: "<numatune><memory nodeset='1,9'/></numatune>",
    },
    total: { cpu: "1", memory: "32Mi" },
    cells: { 1: { memory: "32Mi" } },
  },
  {
    name: "has a memory device inside its memory, with its own cell and pages",
    guest: {
      devices: `<memory><source><nodemask>1</nodemask><pagesize>2048</pagesize></source>
        <target><size unit='M'>8</size></target></memory>`,
    },
    total: { cpu: "1", memory: "32Mi", "hugepages-2Mi": "8Mi" },
    cells: { 1: { memory: "8Mi", "hugepages-2Mi": "8Mi" } },
  },
  {
    name: "has a page size for each of its cells, and the base page is no pool",
    guest: {
      more:
        guestCells(16, 1024, 8) +
        hugepages(
          "<page size='2048'/><page size='1' unit='G' nodeset='1'/><page size='4' nodeset='2'/>",
        ),
    },
    total: { cpu: "1", memory: "1048Mi", "hugepages-2Mi": "16Mi", "hugepages-1Gi": "1Gi" },
    cells: {},
  },
  {
    name: "counts a pinned vCPU as pcpu too, where no CPUs are dedicated",
    guest: { more: `<cputune>${pins(5)}</cputune>` },
    total: { cpu: "1", pcpu: "1", memory: "32Mi" },
    cells: { 1: { cpu: "1", pcpu: "1" } },
  },
  {
    name: "takes dedicated CPUs in place of shared ones, also for an isolated emulator",
    settings: { dedicatedCpus: parseIdSet("4-7") },
    guest: {
      vcpu: "<vcpu>3</vcpu>",
      more: `<cputune>${pins(4, 5, 0)}<emulatorpin cpuset='6'/></cputune>`,
    },
    total: { cpu: "1", pcpu: "3", memory: "32Mi" },
    cells: { 0: { cpu: "1" }, 1: { pcpu: "3" } },
  },
  {
    name: "is on the only cell of a small host",
    host: capabilitiesWith(aCell(2, { cpus: [0] })),
    guest: {},
    total: { cpu: "1", memory: "32Mi" },
    cells: { 2: { cpu: "1", memory: "32Mi" } },
  },
])("a guest $name", ({ guest, total, cells, host, settings }) => {
  const [{ resources, berth }] = statusWith([aDomain(1, guest)], { host, settings }).instances;
  expect(resources).toEqual(total);
  expect(Object.fromEntries(berth.cells.map((it) => [it.cellID, it.resources]))).toEqual(cells);
});

test("the default huge page is the host's own, or else the one that it has pages of", () => {
  const poolOf = (options) =>
    Object.keys(statusWith([aDomain(1, { more: hugepages() })], options).instances[0].resources);
  expect(poolOf({})).toContain("hugepages-2Mi");
  expect(poolOf({ found: { defaultHugePageBytes: GiB } })).toContain("hugepages-1Gi");
  expect(poolOf({ host: twoCells.replaceAll("'2048'", "'16384'") })).toContain("hugepages-16Mi");
});

test("bound guests add up to the same on the cells as on the host, in any order", () => {
  const guest = fc.record({
    cell: fc.constantFrom("0", "1", "0-1", "0-5"),
    cpuset: fc.constantFrom("0", "2-5", "4-7", "0-99"),
    cpus: fc.integer({ min: 1, max: 9 }),
    memoryMiB: fc.integer({ min: 1, max: 9999 }),
  });
  const property = fc.property(fc.array(guest), (guests) => {
    const domains = guests.map((it, serial) => aBoundDomain(serial, it));
    const status = statusWith(domains);
    const sum = (parts, name) => parts.reduce((all, it) => all + parseQuantity(it[name] ?? 0), 0);
    for (const [name, asked] of [
      ["cpu", sum(guests, "cpus")],
      ["memory", sum(guests, "memoryMiB") * MiB],
    ]) {
      expect(sum([status.allocation], name)).toBe(asked);
      expect(
        sum(
          status.cells.map((it) => it.allocation),
          name,
        ),
      ).toBe(asked);
    }
    expect(JSON.stringify(statusWith(domains.toReversed()))).toBe(JSON.stringify(status));
  });
  fc.assert(property, runs(200));
});

describe("a host", () => {
  const capacities = (status) => [status, ...status.cells].map((it) => it.capacity);

  test("lists its cells by id, one without CPUs too", () => {
    const host = capabilitiesWith(aCell(16), aCell(2, { cpus: [0] }));
    const { cells } = statusWith([], { host });
    expect(cells.map((it) => [it.cellID, it.capacity.cpu])).toEqual([
      [2, "1"],
      [16, "0"],
    ]);
  });

  test("overcommits neither huge pages nor dedicated CPUs", () => {
    const settings = { dedicatedCpus: parseIdSet("2-3") };
    const status = statusWith([], { settings, overcommit: { cpu: 4, pcpu: 4, memory: 1.5 } });
    expect([status.effectiveCapacity, status.cells[0].effectiveCapacity]).toEqual([
      { cpu: "24", pcpu: "2", memory: "22Gi", "hugepages-2Mi": "4Gi" },
      { cpu: "8", pcpu: "2", memory: "11Gi", "hugepages-2Mi": "2Gi" },
    ]);
  });

  test("overcommits in decimals", () => {
    const host = capabilitiesWith(aCell(0, { cpus: [...Array(100).keys()] }));
    expect(statusWith([], { host, overcommit: { cpu: 1.15 } }).effectiveCapacity.cpu).toBe("115");
  });

  test.each([
    ["no topology", capabilitiesWith()],
    ["a cell without memory", twoCells.replace(/<memory.*/, "")],
  ])("with %s has the daemon's totals, and no cells", (_, host) => {
    const found = { nodeInfo: { cpus: 6, memoryBytes: 12 * GiB } };
    const status = statusWith([aBoundDomain(1, {})], { host, found });
    expect(status).toMatchObject({
      capacity: { cpu: "6", memory: "12Gi" },
      allocation: { cpu: "2", memory: "1Gi" },
      cells: undefined,
      instances: [{ berth: { cells: [] } }],
    });
  });

  test("keeps its reserve evenly on its cells, and still states its totals", () => {
    const reserved = { cpu: 3, memory: 2 * GiB, "hugepages-2Mi": 2 * GiB };
    const status = statusWith([], { settings: { reserved } });
    expect(capacities(status)).toEqual([
      { cpu: "5", memory: "12Gi", "hugepages-2Mi": "2Gi" },
      { cpu: "2", memory: "6Gi", "hugepages-2Mi": "1Gi" },
      { cpu: "3", memory: "6Gi", "hugepages-2Mi": "1Gi" },
    ]);
    expect(status.capabilities).toMatchObject({ cpus: "8", memory: "16Gi" });
  });

  test("takes its reserve from the cells that have shared CPUs", () => {
    const sets = { dedicatedCpus: parseIdSet("1-3"), sharedCpus: parseIdSet("4-6") };
    const status = statusWith([], { settings: { ...sets, reserved: { cpu: 2 } } });
    expect(capacities(status).map((it) => `${it.cpu}+${it.pcpu}`)).toEqual(["1+3", "0+3", "1+0"]);
  });

  test.each([
    [{ reserved: { memory: 13 * GiB } }, "asks for 13Gi of memory, and the host has 12Gi"],
    [{ dedicatedCpus: parseIdSet("8-9") }, "--dedicated-cpus names none of this host's 8 CPUs"],
  ])("refuses settings that are for another (%#)", (settings, message) => {
    expect(() => statusWith([], { settings })).toThrow(message);
  });
});
