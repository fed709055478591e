import { expect, test } from "vitest";
import { aCloud, claimMs } from "../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../test/support/nova.ts";
import { aHypervisor, aReservation } from "../../../test/support/resources.ts";

/** A host of 32 CPUs that runs these VMs, each given by its CPUs and with 1 GiB for each. */
function running(name, vms = {}, { showsSizes = true } = {}) {
  const sizeOf = (cpu) => ({ cpu, memory: `${cpu}Gi` });
  const instances = Object.entries(vms).map(([id, cpu]) => ({
    id,
    resources: showsSizes ? sizeOf(cpu) : undefined,
  }));
  const allocation = sizeOf(Object.values(vms).reduce((sum, cpu) => sum + cpu, 0));
  return aHypervisor(name, { status: { allocation, instances } });
}

const ask = (host, vcpus, more = {}) =>
  aNovaRequest([host], { id: "vm", vcpus, memoryMb: 1024 * vcpus, ...more });
const as = (intent) => ({ hints: { _nova_check_type: [intent] } });
const freeCpus = ({ ledger }) => ledger.hosts.map((host) => host.freeCpuCount);

test.each([
  { name: "outlasts a report without the VM", report: running("a"), open: 1, free: [24, 32] },
  { name: "ends as the VM is charged", report: running("a", { vm: 8 }), open: 0, free: [24, 32] },
  {
    name: "ends when a host lists the VM without a size",
    report: running("a", { vm: 8 }, { showsSizes: false }),
    open: 0,
    free: [24, 32],
  },
  {
    name: "ends if the VM lands elsewhere",
    report: running("b", { vm: 8 }),
    open: 0,
    free: [32, 24],
  },
  { name: "tops up a smaller charge", report: running("a", { vm: 3 }), open: 1, free: [24, 32] },
  { name: "is not ended by another VM", report: running("a", { x: 8 }), open: 1, free: [16, 32] },
])("a claim $name", ({ report, open, free }) => {
  const cloud = aCloud([running("a"), running("b")]);
  cloud.nova(ask("a", 8));
  cloud.apply(report);
  expect([cloud.ledger.claims.size, freeCpus(cloud)]).toEqual([open, free]);
});

test.each([
  { name: "holds to the last millisecond", end: (it) => it.wait(claimMs - 1), free: 24 },
  { name: "ends when its time is up", end: (it) => it.wait(claimMs), free: 32 },
  {
    name: "has its whole time again after a repeat",
    end(it) {
      it.wait(claimMs - 1);
      it.nova(ask("a", 8, { requestId: it.ledger.claims.get("vm").requestId }));
      it.wait(claimMs - 1);
    },
    free: 24,
  },
  { name: "ends on release", end: (it) => it.ledger.release("vm"), free: 32 },
  { name: "outlasts the release of another", end: (it) => it.ledger.release("x"), free: 24 },
  {
    name: "outlasts its host being deleted and listed again",
    end(it) {
      it.ledger.deleteHost("a");
      it.apply(running("a"));
    },
    free: 24,
  },
])("a claim $name", ({ end, free }) => {
  const cloud = aCloud([running("a")]);
  cloud.nova(ask("a", 8));
  end(cloud);
  expect(freeCpus(cloud)).toEqual([free]);
});

test("a move holds its target until the VM is reported there", () => {
  const cloud = aCloud([running("a", { vm: 8 }), running("b")]);
  cloud.nova(ask("b", 8, as("live_migrate")));
  cloud.apply(running("a", { vm: 8 }));
  expect([cloud.ledger.claims.size, freeCpus(cloud)]).toEqual([1, [24, 24]]);
  cloud.apply(running("b", { vm: 8 }), running("a"));
  expect([cloud.ledger.claims.size, freeCpus(cloud)]).toEqual([0, [32, 24]]);
});

test("a resize in place holds the difference until the new size is reported", () => {
  const cloud = aCloud([running("a", { vm: 8 })]);
  cloud.nova(ask("a", 12, as("resize")));
  cloud.apply(running("a", { vm: 8 }));
  expect([cloud.ledger.claims.size, freeCpus(cloud)]).toEqual([1, [20]]);
  cloud.apply(running("a", { vm: 12 }));
  expect([cloud.ledger.claims.size, freeCpus(cloud)]).toEqual([0, [20]]);
});

test.each([
  { name: "while it runs", gone: false, waitMs: 10 * claimMs, hosts: ["b"] },
  { name: "between two hosts' reports", gone: true, waitMs: 1000, hosts: ["b"] },
  { name: "only until it is long gone", gone: true, waitMs: claimMs, hosts: ["a", "b"] },
])("a VM keeps its group $name", ({ gone, waitMs, hosts }) => {
  const group = { id: "g", policy: "anti-affinity" };
  const body = { resources: { cpu: 8, memory: "8Gi" }, group, pipeline: "keep-order" };
  const cloud = aCloud([running("a"), running("b")]);
  cloud.place({ ...body, id: "vm" });
  cloud.apply(running("a", { vm: 8 }));
  cloud.wait(claimMs);
  if (gone) cloud.apply(running("a"));
  cloud.wait(waitMs);
  if (gone) cloud.apply(running("a", { vm: 8 }));
  expect(cloud.place(body).hosts).toEqual(hosts);
});

test("listing a host again frees what a missed delete left on it", () => {
  const cloud = aCloud([running("a", { old: 32 })]);
  expect(cloud.nova(ask("a", 8)).hosts).toEqual([]);
  cloud.apply(running("a"));
  expect(cloud.nova(ask("a", 8)).hosts).toEqual(["a"]);
  expect(cloud.ledger.view().hostsRunning("old")).toEqual([]);
});

test("an update leaves no gap for another VM, and no trace in the record that it replaces", () => {
  const cloud = aCloud([running("a")]);
  cloud.nova(ask("a", 32));
  const [before] = cloud.ledger.hosts;
  cloud.apply(running("a", { vm: 32 }));
  expect(cloud.nova(ask("a", 1, { id: "other" })).hosts).toEqual([]);
  expect(before).toMatchObject({ used: { cpu: 0 }, held: { cpu: 32 } });
  expect(cloud.ledger.hosts[0]).toMatchObject({ used: { cpu: 32 }, freeCpuCount: 0 });
});

test("an overfull host is kept, and takes nothing", () => {
  const cloud = aCloud([running("a", { old: 40 })]);
  expect(freeCpus(cloud)).toEqual([-8]);
  expect(cloud.nova(ask("a", 1)).hosts).toEqual([]);
});

test.each(["as it runs", "after a restart"])(
  "a VM whose migration is rolled back is in its slot again, %s",
  (when) => {
    const cloud = aCloud([
      running("a"),
      running("b"),
      aReservation("slot", { project: "project" }),
    ]);
    cloud.nova(ask("a", 8));
    cloud.apply(running("a", { vm: 8 }));
    cloud.nova(ask("b", 8, as("live_migrate")));
    cloud.apply(running("b", { vm: 8 }));
    cloud.wait(claimMs);
    const journalled = cloud.ledger.holds;
    cloud.apply(running("b"));
    if (when === "after a restart") cloud.ledger.restore(journalled);
    expect(freeCpus(cloud)).toEqual([24, 32]);
  },
);

test("a VM that is moved before its first host has reported it keeps its room on both", () => {
  const cloud = aCloud([running("a"), running("b")]);
  cloud.nova(ask("a", 8));
  cloud.nova(ask("b", 8, as("evacuate")));
  expect(freeCpus(cloud)).toEqual([24, 24]);
  cloud.ledger.restore(cloud.ledger.holds);
  cloud.apply(running("a", { vm: 8 }));
  expect(freeCpus(cloud)).toEqual([24, 24]);
  cloud.apply(running("b", { vm: 8 }), running("a"));
  expect(freeCpus(cloud)).toEqual([32, 24]);
});

test("a write to a reservation changes its host only if it changes the slot", () => {
  const cloud = aCloud([running("a"), aReservation("s")]);
  const changed = cloud.ledger.watch();
  changed.clear();
  cloud.apply(aReservation("s", { status: { berth: { used: { cpu: 2 } } } }));
  expect([...changed]).toEqual([]);
  cloud.apply(aReservation("s", { cpu: 9 }));
  expect([[...changed], freeCpus(cloud)]).toEqual([["a"], [23]]);
});
