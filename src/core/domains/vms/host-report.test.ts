import { expect, test } from "vitest";
import { stale, withCondition } from "../../../../test/steps/trial.ts";
import { aHypervisor } from "../../../../test/support/resources.ts";
import { parse } from "../../problems.ts";
import { GiB } from "../../quantity.ts";
import { hypervisorKind } from "../../resources/hypervisor.ts";
import { hostReportOf } from "./host-report.ts";

const reportOf = (host) => hostReportOf(parse(hypervisorKind.schema, aHypervisor("a", host)));
const overcommit = { cpu: 4, memory: 1.5, pcpu: 2 };
const cell = {
  capacity: { cpu: 16, pcpu: 8, memory: "64Gi", "hugepages-2048Ki": "16Gi" },
  allocation: { "hugepages-2Mi": "1Gi" },
};
const cells = [
  { cellID: 0, ...cell },
  { cellID: 1, ...cell },
];

test.each([
  { name: "is physical without a ratio", host: {}, want: { cpu: 32, memory: 128 * GiB } },
  {
    name: "is rounded down",
    host: { cpu: 3, spec: { overcommit: { cpu: 1.5 } } },
    want: { cpu: 4, memory: 128 * GiB },
  },
  {
    name: "is the reported one where there is one",
    host: { spec: { overcommit }, status: { effectiveCapacity: { cpu: 40 } } },
    want: { cpu: 40, memory: 192 * GiB },
  },
  {
    name: "shares neither huge pages nor pinned CPUs",
    host: {
      spec: { overcommit },
      status: { capacity: { cpu: 32, pcpu: 16, memory: "128Gi", "hugepages-2Mi": "32Gi" } },
    },
    want: { cpu: 128, pcpu: 16, memory: 176 * GiB, "hugepages-2Mi": 32 * GiB },
  },
  {
    name: "is the same when only the cells list those",
    host: { spec: { overcommit }, status: { cells } },
    want: { cpu: 128, pcpu: 16, memory: 176 * GiB, "hugepages-2Mi": 32 * GiB },
  },
])("a host's capacity $name", ({ host, want }) => {
  expect(reportOf(host).capacity).toEqual(want);
});

test("the use of a pool comes from the cells when the host lists only its size", () => {
  const capacity = { cpu: 32, memory: "128Gi", "hugepages-2Mi": "32Gi" };
  expect(reportOf({ status: { capacity, cells } }).used["hugepages-2Mi"]).toBe(2 * GiB);
});

test("cells are overcommitted like their host", () => {
  const {
    cells: [first],
  } = reportOf({ status: { effectiveCapacity: { cpu: 64 }, cells } });
  expect(first).toMatchObject({ physical: { cpu: 16 }, capacity: { cpu: 32, memory: 64 * GiB } });
});

test.each([
  ["live", {}],
  ["live", withCondition("LibVirtConnection", "True")],
  ["live", { status: { capacity: undefined, effectiveCapacity: { cpu: 1 } } }],
  ["stale", stale],
  ["unknown", { status: { capacity: undefined } }],
])("a host is %s with %j", (state, host) => {
  expect(reportOf(host).state).toBe(state);
});
