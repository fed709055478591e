import { expect, test } from "vitest";
import { intent, internalIntents, toDestination } from "../../../../test/steps/trial.ts";
import { aNovaRequest, novaObject, numaTopology } from "../../../../test/support/nova.ts";
import { parse } from "../../problems.ts";
import { GiB, MiB } from "../../quantity.ts";
import { novaBody } from "./nova-body.ts";
import { vmOf } from "./nova-vm.ts";

const read = (request) => vmOf(parse(novaBody, aNovaRequest([], request)), "vm", true);

test.each([
  [{}, "create"],
  [intent("live_migrate"), "live_migration"],
  ...["rebuild", "resize", "evacuate", ...internalIntents].map((name) => [intent(name), name]),
  [intent("something_new"), "create"],
  [intent("move"), "create"],
  [{ hints: { _nova_check_type: "resize" } }, "resize"],
  [{ hints: { _nova_check_type: ["resize", "rebuild"] } }, "resize"],
  [{ hints: { _nova_check_type: [7, "resize"] } }, "create"],
  [{ hints: { _nova_check_type: [] } }, "create"],
  [{ rebuild: true }, "rebuild"],
  [{ resize: true }, "resize"],
  [{ live: true }, "live_migration"],
  [{ reservation: true }, "reserve_for_committed_resource"],
  [{ ...intent("evacuate"), live: true }, "evacuate"],
  [toDestination({ cell: {} }), "move"],
  [toDestination({ cell: null, aggregates: ["zone"] }), "create"],
])("%j has the intent %s", (request, want) => {
  expect(read(request).intent).toBe(want);
});

test("the owner is the project of the spec, not of the caller", () => {
  expect(read({ context: { project_id: "admin" } }).project).toBe("project");
});

test("nothing of the destination's cell is kept", () => {
  const cell = novaObject("CellMapping", { database_connection: "mysql://nova:hunter2@db" });
  expect(JSON.stringify(read(toDestination({ cell })))).not.toContain("hunter2");
});

test.each([
  {
    name: "shared CPUs",
    cell: {},
    want: { sharedCpus: 2, dedicatedCpus: 0, memoryBytes: 4 * GiB },
  },
  {
    name: "pinned CPUs",
    cell: { cpuset: [], pcpuset: [0, 1], cpu_policy: "dedicated" },
    want: { sharedCpus: 0, dedicatedCpus: 2 },
  },
  {
    name: "pinned CPUs in the older form",
    cell: { cpu_policy: "dedicated" },
    want: { sharedCpus: 0, dedicatedCpus: 2 },
  },
  {
    name: "both kinds",
    cell: { pcpuset: [2], cpu_policy: "mixed" },
    want: { sharedCpus: 2, dedicatedCpus: 1 },
  },
  { name: "a page size in KiB", cell: { pagesize: 2048 }, want: { pageSize: 2 * MiB } },
  { name: "no page size", cell: { pagesize: null }, want: { pageSize: undefined } },
  { name: "small pages", cell: { pagesize: -1 }, want: { pageSize: "small" } },
  { name: "large pages", cell: { pagesize: -2 }, want: { pageSize: "large" } },
  { name: "any pages", cell: { pagesize: -3 }, want: { pageSize: "any" } },
])("reads a guest cell with $name", ({ cell, want }) => {
  expect(read({ spec: { numa_topology: numaTopology(1, cell) } }).cells).toMatchObject([want]);
});

test("an isolated emulator thread takes one more CPU on the first cell", () => {
  const { cells } = numaTopology(2, { cpu_policy: "dedicated" })["nova_object.data"];
  const numa_topology = novaObject("InstanceNUMATopology", {
    cells,
    emulator_threads_policy: "isolate",
  });
  expect(read({ spec: { numa_topology } }).cells.map((cell) => cell.dedicatedCpus)).toEqual([3, 2]);
});
