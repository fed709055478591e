import { expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aHypervisor, aReservation } from "../../../test/support/resources.ts";

const sizeOf = (cpu) => ({ cpu, memory: `${cpu}Gi` });
const slot = (name, cpu, more = {}) => aReservation(name, { ...sizeOf(cpu), ...more });
const vm = (id, cpu, project = "owner") => ({ id, project, resources: sizeOf(cpu) });
const freeCpus = ({ ledger }) => ledger.hosts[0].freeCpuCount;

const booked = (cpu, status = {}) => ({
  spec: {
    committedResourceReservation: {
      projectID: "owner",
      allocations: { booked: { resources: sizeOf(cpu) } },
    },
  },
  status,
});
const confirmed = { committedResourceReservation: { allocations: { booked: "a" } } };

test.each([
  { name: "a slot is held whole", slots: [slot("s", 8)], vms: [], free: 24 },
  { name: "its owner's VM comes out of it", slots: [slot("s", 8)], vms: [vm("x", 6)], free: 24 },
  { name: "a larger VM adds the excess", slots: [slot("s", 8)], vms: [vm("x", 10)], free: 22 },
  { name: "a stranger's VM comes on top", slots: [slot("s", 8)], vms: [vm("x", 6, "p")], free: 18 },
  {
    name: "an unready slot is closed to its owner",
    slots: [slot("s", 8, { status: { conditions: [] } })],
    vms: [vm("x", 6)],
    free: 18,
  },
  {
    name: "a confirmed VM is not held",
    slots: [slot("s", 8, booked(6, confirmed))],
    vms: [],
    free: 30,
  },
  {
    name: "a pending VM keeps its part",
    slots: [slot("s", 8, booked(6))],
    vms: [vm("x", 4)],
    free: 22,
  },
  {
    name: "a VM spans two slots, around a pending one",
    slots: [slot("s", 12, booked(6)), slot("t", 4)],
    vms: [vm("x", 10)],
    free: 16,
  },
  {
    name: "a VM that spans two slots leaves an earlier one its place",
    slots: [slot("s", 8), slot("t", 4)],
    vms: [vm("z", 4), vm("y", 3), vm("x", 5)],
    free: 20,
  },
  {
    name: "a later VM does not push an earlier one out of its slot",
    slots: [slot("s", 12), slot("t", 4)],
    vms: [vm("z", 6), vm("x", 10)],
    free: 16,
  },
])("$name", ({ slots, vms, free }) => {
  const cloud = aCloud([aHypervisor("a"), ...slots]);
  for (const body of vms) expect(cloud.place(body).hosts).toEqual(["a"]);
  expect(freeCpus(cloud)).toBe(free);
});

test.each([
  { name: "a VM", dedicatedCpus: false, use: { cpu: 4, memory: "4Gi" } },
  { name: "a pinned VM", dedicatedCpus: true, use: { pcpu: 4, memory: "4Gi" } },
])("$name stays in its slot when it lands", ({ dedicatedCpus, use }) => {
  const capacity = { cpu: 32, pcpu: 8, memory: "128Gi" };
  const cloud = aCloud([aHypervisor("a", { status: { capacity } }), slot("s", 8)]);
  cloud.place({ ...vm("x", 4), dedicatedCpus });
  const [{ free }] = cloud.ledger.hosts;
  const instances = [{ id: "x", resources: use }];
  cloud.apply(aHypervisor("a", { status: { capacity, allocation: use, instances } }));
  expect([cloud.ledger.claims.size, cloud.ledger.hosts[0].free]).toEqual([0, free]);
});

test("a slot holds from its start until its end", () => {
  const spec = { startTime: "2030-01-01T00:00:01Z", endTime: "2030-01-01T00:00:02Z" };
  const cloud = aCloud([aHypervisor("a"), slot("s", 8, { spec })]);
  const free = [999, 1, 999, 1].map((ms) => {
    cloud.wait(ms);
    return freeCpus(cloud);
  });
  expect(free).toEqual([32, 24, 24, 32]);
});
