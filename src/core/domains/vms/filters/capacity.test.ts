import { describe, expect, test } from "vitest";
import { inGroup, intent, readOnly, using, verdictOf } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest, numaTopology } from "../../../../../test/support/nova.ts";
import { aHypervisor, aPipeline, aReservation } from "../../../../../test/support/resources.ts";

const name = "filter_has_enough_capacity";
const [noRoom, tooSmall] = ["not-now no-room", "never too-small"];
const sized = (vcpus, gib) => ({ vcpus, memoryMb: gib * 1024 });
const batch = (num_instances, group = { spec: {} }) => ({
  ...sized(16, 8),
  spec: { num_instances, ...group.spec },
});

test.each([
  { name: "accepts an exact fit", host: using(28, "120Gi"), want: "pass" },
  { name: "is one CPU short", host: using(29, "120Gi"), want: noRoom },
  {
    name: "reads flavor memory as MiB",
    host: using(0, "120Gi"),
    request: { memoryMb: 8193 },
    want: noRoom,
  },
  { name: "tells never from not now", request: sized(33, 1), want: tooSmall },
  { name: "drops an overfull host", host: using(40, "1Gi"), want: noRoom },
  {
    name: "drops a host that reports no cpu",
    host: { status: { capacity: { memory: "1Ti" } } },
    want: tooSmall,
  },
  {
    name: "drops a host that reports no memory",
    host: { status: { capacity: { cpu: 64 } } },
    want: tooSmall,
  },
  {
    name: "takes no allocation as none",
    host: { status: { allocation: undefined } },
    request: sized(32, 128),
    want: "pass",
  },
  {
    name: "counts effective capacity",
    host: { status: { effectiveCapacity: { cpu: 64 }, allocation: { cpu: 60 } } },
    want: "pass",
  },
  {
    name: "counts overcommit",
    host: { spec: { overcommit: { cpu: 2 } }, ...using(60, "0") },
    want: "pass",
  },
  { name: "refuses a flavor without CPUs", request: sized(0, 1), want: "never no-size" },
  { name: "refuses a flavor without memory", request: sized(1, 0), want: "never no-size" },
  { name: "takes zero instances as one", host: using(17, "0"), request: batch(0), want: noRoom },
  { name: "needs room for one VM of a batch", request: batch(3), want: "pass" },
  {
    name: "accepts an affinity batch that just fits",
    request: batch(2, inGroup("affinity")),
    want: "pass",
  },
  {
    name: "needs room for all of an affinity batch",
    request: batch(3, inGroup("affinity")),
    want: tooSmall,
  },
  {
    name: "moves one VM of an old batch",
    request: { ...batch(3, inGroup("affinity")), ...intent("evacuate") },
    want: "pass",
  },
  {
    name: "lets a rebuild stay on a full host",
    host: using(32, "128Gi"),
    request: intent("rebuild"),
    want: "pass",
  },
  {
    name: "charges a resize in place only for the growth",
    host: { status: { allocation: { cpu: 30 }, instances: [{ id: "vm", resources: { cpu: 2 } }] } },
    request: intent("resize"),
    want: "pass",
  },
])("filter_has_enough_capacity $name", (row) => {
  expect(verdictOf(name, row)).toBe(row.want);
});

describe("a guest with two cells", () => {
  const cell = (cellID, allocation = {}) => ({
    cellID,
    capacity: { cpu: 16, pcpu: 4, memory: "64Gi", "hugepages-2Mi": "8Gi" },
    allocation,
  });
  const cells = (allocation) => [cell(0), cell(1, allocation)];

  test.each([
    { name: "fits exactly", cells: cells({ memory: "52Gi" }), want: "pass" },
    {
      name: "is refused by one full cell",
      cells: cells({ memory: "53Gi" }),
      want: "not-now no-room-on-cell",
    },
    { name: "needs two host cells", cells: [cell(0)], want: "never too-few-cells" },
    { name: "is judged on totals without cells", cells: [], want: "unchecked no-cell-data" },
    {
      name: "takes the last huge pages",
      cells: cells({ "hugepages-2Mi": "4Gi" }),
      guest: { pagesize: 2048 },
      want: "pass",
    },
    {
      name: "needs free huge pages",
      cells: cells({ "hugepages-2Mi": "5Gi" }),
      guest: { pagesize: -2 },
      want: "not-now no-room-on-cell",
    },
    {
      name: "needs its own page size",
      cells: cells({}),
      guest: { pagesize: 1048576 },
      want: "never no-page-pool",
    },
    {
      name: "takes the last pinnable CPUs",
      cells: cells({ pcpu: 2 }),
      guest: { cpu_policy: "dedicated" },
      want: "pass",
    },
    {
      name: "needs free pinnable CPUs",
      cells: cells({ pcpu: 3 }),
      guest: { cpu_policy: "dedicated" },
      want: "not-now no-room-on-cell",
    },
  ])("$name", ({ cells, guest, want }) => {
    const request = { spec: { numa_topology: numaTopology(2, guest) } };
    expect(verdictOf(name, { host: { status: { cells } }, request })).toBe(want);
  });
});

describe("a full host", () => {
  const host = using(32, "128Gi");
  const filter = { name, params: { ignoreAllocations: true } };

  test("counts as empty by option or by param", () => {
    expect(verdictOf(name, { host, request: { options: { assume_empty_hosts: true } } })).toBe(
      "pass",
    );
    expect(verdictOf(filter, { host })).toBe("pass");
  });

  test("stays full for a call that claims", () => {
    const cloud = aCloud([aHypervisor("a", host), aPipeline("p", { filters: [filter] })]);
    expect(cloud.nova(aNovaRequest(["a"], { pipeline: "p" })).hosts).toEqual([]);
  });
});

test("an affinity batch fills a host exactly, one call at a time", () => {
  const cloud = aCloud([aHypervisor("small", { cpu: 31 }), aHypervisor("exact")]);
  const request = { ...batch(2, inGroup("affinity")), requestId: "req" };
  const ask = (id) => cloud.nova(aNovaRequest(["small", "exact"], { ...request, id })).hosts;
  expect([ask("one"), ask("two")]).toEqual([["exact"], ["exact"]]);
});

test("judging a host leaves its figures alone", () => {
  const cloud = aCloud([aHypervisor("a", using(4, "8Gi")), aReservation("slot")]);
  const before = structuredClone(cloud.ledger.hosts);
  for (const options of [readOnly, { assume_empty_hosts: true }]) {
    cloud.nova(aNovaRequest(["a"], { options, spec: { project_id: "owner" } }));
  }
  expect(cloud.ledger.hosts).toEqual(before);
});
