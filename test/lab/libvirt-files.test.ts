import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { amountOf, nothing, plus, poolName } from "../../src/core/ledger/amounts.ts";
import { hypervisorKind } from "../../src/core/resources/hypervisor.ts";
import { readCapabilities } from "../../src/features/discovery/capabilities.ts";
import { readDomainCapabilities } from "../../src/features/discovery/domain-capabilities.ts";
import { readGuest } from "../../src/features/discovery/guest.ts";
import { idsIn } from "../../src/features/discovery/id-set.ts";
import { BadXml } from "../../src/features/discovery/xml.ts";
import { berth } from "../support/berth.ts";
import { publicData } from "../support/public-data.ts";

const pathOf = (file) => publicData(`libvirt/${file}`);
const xmlOf = (file) => ({ source: file, text: readFileSync(pathOf(file), "utf8") });
const expected = JSON.parse(xmlOf("expected.json").text);
const referenceHost = ["--capabilities", pathOf(expected.referenceHost)];

/** The status that the command prints, with its quantities as numbers. */
async function discover(...args) {
  const { code, stdout, stderr } = await berth(["discover", "--name", "a", "-o", "json", ...args]);
  expect(code, stderr).toBe(0);
  return hypervisorKind.schema.parse(JSON.parse(stdout)).status;
}

test.each(Object.entries(expected.capabilities))("capabilities %s", async (name, want) => {
  const { cells } = readCapabilities(xmlOf(`capabilities/${name}`));
  expect(
    cells.map(({ id, cpus, cpuIds, memoryBytes = null, pageCounts }) => ({
      ...{ cellID: id, cpus, cpuIds: idsIn(cpuIds), memoryBytes },
      pageCountBySizeKiB: Object.fromEntries([...pageCounts].map(([size, n]) => [size / 1024, n])),
    })),
  ).toEqual(want.cells);

  const status = await discover("--capabilities", pathOf(`capabilities/${name}`));
  const memory = want.memoryBytes ?? undefined;
  expect(status.capabilities).toEqual({ cpuArch: want.arch, cpus: want.cpus, memory });
  expect([status.capacity.cpu, status.capacity.memory]).toEqual([want.cpus, memory]);
  const wantedCells = want.cells.map(({ cellID, cpus, memoryBytes, pageCountBySizeKiB }) => {
    const [_base, ...huge] = Object.entries(pageCountBySizeKiB);
    const pools = huge.map(([kib, count]) => [poolName(kib * 1024), kib * 1024 * count]);
    return [cellID, { cpu: cpus, memory: memoryBytes, ...Object.fromEntries(pools) }];
  });
  expect(status.cells?.map((it) => [it.cellID, it.capacity])).toEqual(memory && wantedCells);
});

test.each(Object.entries(expected.domcapabilities))(
  "domain capabilities %s",
  async (name, want) => {
    const file = pathOf(`domcapabilities/${name}`);
    const status = await discover(...referenceHost, "--domcapabilities", file);
    expect(status.domainCapabilities).toEqual(want);
  },
);

test.each(Object.entries(expected.domains))("domain %s", async (name, want) => {
  const status = await discover(...referenceHost, "--domain", pathOf(`domains/${name}`));
  const [instance] = status.instances;
  const pools = Object.entries(want.hugepageBytesBySizeKiB).map(([kib, bytes]) => [
    poolName((kib === "default" ? 2048 : kib) * 1024),
    bytes,
  ]);
  const size = { cpu: want.cpus, memory: want.memoryBytes, ...Object.fromEntries(pools) };
  const { pcpu: _, ...resources } = instance.resources;
  expect([instance.id, instance.name, resources]).toEqual([want.uuid, want.name, size]);
  expect(status.allocation).toMatchObject(size);

  const pair = (it) => ({ cpus: amountOf(it, "cpu"), memoryBytes: amountOf(it, "memory") });
  const { cells, unbound } = want.onReferenceHost;
  const shares = instance.berth.cells.map((it) => [it.cellID, pair(it.resources)]);
  expect(Object.fromEntries(shares)).toEqual(cells);
  for (const { cellID, allocation } of status.cells) {
    expect(pair(allocation)).toEqual(cells[cellID] ?? pair(nothing));
  }
  const rest = { cpu: unbound.cpus, memory: unbound.memoryBytes };
  const all = status.cells.reduce((sum, cell) => plus(sum, cell.allocation), rest);
  expect(pair(all)).toEqual(pair(status.allocation));
});

test.each([
  ["capabilities", readCapabilities],
  ["domcapabilities", readDomainCapabilities],
  ["domains", readGuest],
])("every file in %s has expected values, and is refused when cut short", (folder, read) => {
  const names = readdirSync(pathOf(folder)).sort();
  expect(names).toEqual(Object.keys(expected[folder]).sort());
  for (const name of names) {
    const { source, text } = xmlOf(`${folder}/${name}`);
    for (let end = text.trimEnd().length - 1; end >= 0; end -= 211) {
      expect(() => read({ source, text: text.slice(0, end) })).toThrow(BadXml);
    }
  }
});
