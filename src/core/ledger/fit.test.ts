import { expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aNovaRequest, numaTopology } from "../../../test/support/nova.ts";
import { aHypervisor, aReservation } from "../../../test/support/resources.ts";

/** Cells have 8 CPUs and 16 GiB, unless they say otherwise. */
function withCells(cells, { name = "a", spec = {}, status = {} } = {}) {
  const reported = cells.map(({ used = {}, ...capacity }, cellID) => ({
    cellID,
    capacity: { cpu: 8, memory: "16Gi", ...capacity },
    allocation: used,
  }));
  const size = { cpu: 8 * cells.length, memory: `${16 * cells.length}Gi` };
  return aHypervisor(name, { ...size, spec, status: { cells: reported, ...status } });
}

const overcommit = { overcommit: { cpu: 4, memory: 2 } };
const half = { used: { memory: "8Gi" } };
const paged = { "hugepages-1Gi": "8Gi" };

test.each([
  { name: "takes the emptiest cell", cells: [half, {}], ask: { cells: 1 }, want: [1] },
  { name: "fills a cell exactly", cells: [half], gib: 8, ask: { cells: 1 }, want: [0] },
  {
    name: "does not pool the room of two cells",
    cells: [half, half],
    gib: 9,
    ask: { cells: 1 },
    want: "not-now no-room-on-cell",
  },
  { name: "needs a cell for each", cells: [{}], ask: { cells: 2 }, want: "never too-few-cells" },
  {
    name: "is not overcommitted against itself",
    cells: [{}],
    spec: overcommit,
    cpu: 9,
    ask: { cells: 1 },
    want: "never cell-too-small",
  },
  {
    name: "may use overcommitted memory",
    cells: [half],
    spec: overcommit,
    gib: 12,
    ask: { cells: 1 },
    want: [0],
  },
  {
    name: "needs real memory when pinned",
    cells: [half],
    spec: overcommit,
    gib: 12,
    ask: { dedicatedCpus: true },
    want: "not-now no-room-on-cell",
  },
  {
    name: "keeps out of the page pools",
    cells: [paged],
    gib: 9,
    ask: { cells: 1 },
    want: "never cell-too-small",
  },
  { name: "finds its pool", cells: [{}, paged], ask: { pageSize: "1Gi" }, want: [1] },
  {
    name: "needs its page size",
    cells: [paged],
    ask: { pageSize: "2Mi" },
    want: "never no-page-pool",
  },
  {
    name: "needs whole pages",
    cells: [paged],
    gib: 1.5,
    ask: { pageSize: "large" },
    want: "never not-whole-pages",
  },
  {
    name: "with any page size turns to a pool when ordinary memory is reserved",
    cells: [{}, paged],
    reserved: "24Gi",
    ask: { pageSize: "any" },
    want: [1],
  },
  {
    name: "with any page size may be only partly in a pool",
    cells: [{}, {}, paged],
    reserved: "38Gi",
    ask: { pageSize: "any", cells: 2 },
    want: [2, 0],
  },
])("a guest $name", ({ cells, spec, reserved = "0", cpu = 2, gib = 4, ask, want }) => {
  const cloud = aCloud([
    withCells(cells, { spec }),
    aReservation("s", { cpu: 0, memory: reserved }),
  ]);
  const { claim, refusals } = cloud.place({ resources: { cpu, memory: `${gib}Gi` }, ...ask });
  expect(claim?.cells ?? `${refusals[0].kind} ${refusals[0].code}`).toEqual(want);
});

test("like cells are not tried in every order", () => {
  // There are more than 10^30 orderings, and each fails only at the last guest cell.
  const cells = Array.from({ length: 32 }, (_, at) => (at === 0 ? { used: { cpu: 8 } } : {}));
  const cloud = aCloud([withCells(cells)]);
  const { refusals } = cloud.place({ resources: { cpu: 32, memory: "32Gi" }, cells: 32 });
  expect(refusals).toMatchObject([{ code: "no-room-on-cell", facts: { cell: 0 } }]);
});

test.each([
  { name: "takes another cell", taken: [4, 0], want: [1] },
  { name: "is refused if all pins are taken", taken: [4, 3], want: undefined },
])("a pinned VM that migrates from cell 0 $name", ({ taken, want }) => {
  const use = { pcpu: 2, memory: "4Gi" };
  const instances = [{ id: "vm", resources: use }];
  const source = withCells([{ pcpu: 4, used: use }], { status: { instances } });
  const target = withCells(
    taken.map((pcpu) => ({ pcpu: 4, used: { pcpu } })),
    { name: "b" },
  );
  const pins = { cpu_policy: "dedicated", cpu_pinning_raw: { 0: 0, 1: 1 } };
  const body = aNovaRequest(["b"], {
    id: "vm",
    vcpus: 2,
    memoryMb: 4096,
    hints: { _nova_check_type: ["live_migrate"], source_host: ["a"] },
    spec: { numa_topology: numaTopology(1, pins) },
  });
  expect(aCloud([source, target]).nova(body).claim?.cells).toEqual(want);
});

test("a guest that takes any pages gets ordinary ones where an overdrawn pool has left none", () => {
  const overdrawn = { ...paged, used: { memory: "16Gi", "hugepages-1Gi": "16Gi" } };
  const host = withCells([paged, overdrawn], { status: { allocation: overdrawn.used } });
  const { claim } = aCloud([host]).place({ resources: { cpu: 1, memory: "2Gi" }, pageSize: "any" });
  expect(claim?.cells).toEqual([1]);
});
