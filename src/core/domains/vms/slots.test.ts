import { expect, test } from "vitest";
import { aFailoverSlot, intent, using, verdictOf } from "../../../../test/steps/trial.ts";
import { aCloud } from "../../../../test/support/cloud.ts";
import { aNovaRequest, serverGroup } from "../../../../test/support/nova.ts";
import { aHypervisor, aReservation } from "../../../../test/support/resources.ts";
import { GiB } from "../../quantity.ts";

const capacity = "filter_has_enough_capacity";
const committed = "CommittedResourceReservation";
const owner = { spec: { project_id: "owner" }, extraSpecs: { "quota:hw_version": "v2" } };
const unready = { conditions: [{ type: "Ready", status: "False" }] };
const slot = (terms = {}, { spec = {}, ...rest } = {}) =>
  aReservation("slot", {
    ...rest,
    spec: {
      committedResourceReservation: { projectID: "owner", resourceGroup: "v2", ...terms },
      ...spec,
    },
  });
const failover = (status) => aFailoverSlot("slot", "a", { vms: ["vm"], status });
const inFlight = (vmID) =>
  slot({}, { spec: { type: "InFlightReservation", inFlightReservation: { vmID } } });

// The VM needs all of the host, so any block refuses it.
test.each([
  { name: "another project's slot", slot: slot(), request: {}, blocks: true },
  { name: "the owner's slot", slot: slot(), blocks: false },
  { name: "a slot of another flavor group", slot: slot({ resourceGroup: "v1" }), blocks: true },
  {
    name: "a group named by the unprefixed key",
    slot: slot(),
    request: { ...owner, extraSpecs: { hw_version: "v2" } },
    blocks: true,
  },
  {
    name: "an older slot for this flavor",
    slot: slot({ resourceGroup: "", resourceName: "m1" }),
    blocks: false,
  },
  {
    name: "an older slot for another flavor",
    slot: slot({ resourceGroup: "", resourceName: "m2" }),
    blocks: true,
  },
  { name: "a slot for any VM of the project", slot: slot({ resourceGroup: "" }), blocks: false },
  { name: "a slot without an owner", slot: slot({ projectID: "" }), blocks: true },
  { name: "the owner's unready slot", slot: slot({}, { status: unready }), blocks: true },
  {
    name: "a slot with only a target",
    slot: slot({}, { status: { host: "" } }),
    request: {},
    blocks: true,
  },
  {
    name: "a slot moving away",
    slot: slot({}, { spec: { targetHost: "b" } }),
    request: {},
    blocks: true,
  },
  {
    name: "a slot moving in",
    slot: slot({}, { status: { host: "b" } }),
    request: {},
    blocks: true,
  },
  { name: "a slot on another host", slot: slot({}, { host: "b" }), request: {}, blocks: false },
  {
    name: "a slot that has just ended",
    slot: slot({}, { spec: { endTime: "2030-01-01T00:00:00Z" } }),
    request: {},
    blocks: false,
  },
  {
    name: "a slot that has just begun",
    slot: slot({}, { spec: { startTime: "2030-01-01T00:00:00Z" } }),
    request: {},
    blocks: true,
  },
  {
    name: "a sibling of a new slot",
    slot: slot(),
    request: { ...owner, ...intent("reserve_for_committed_resource") },
    blocks: true,
  },
  {
    name: "a slot locked by option",
    slot: slot(),
    request: { ...owner, options: { lock_reservations: true } },
    blocks: true,
  },
  { name: "a slot locked by param", slot: slot(), params: { lockReserved: true }, blocks: true },
  {
    name: "a type ignored by option",
    slot: slot({}, { status: unready }),
    request: { options: { ignored_reservation_types: [committed] } },
    blocks: false,
  },
  {
    name: "a type ignored by param beside one by option",
    slot: slot(),
    params: { ignoredReservationTypes: [committed] },
    request: { options: { ignored_reservation_types: ["FailoverReservation"] } },
    blocks: false,
  },
  {
    name: "a slot on a host taken as empty",
    slot: slot(),
    request: { options: { assume_empty_hosts: true } },
    blocks: true,
  },
  { name: "a failover slot, for a new VM", slot: failover(), blocks: true },
  {
    name: "a failover slot, for its evacuee",
    slot: failover(),
    params: { lockReserved: true },
    request: intent("evacuate"),
    blocks: false,
  },
  {
    name: "a failover slot, for another evacuee",
    slot: failover(),
    request: { ...intent("evacuate"), id: "other" },
    blocks: true,
  },
  {
    name: "an unready failover slot",
    slot: failover(unready),
    request: intent("evacuate"),
    blocks: true,
  },
  {
    name: "a failover slot to be reused",
    slot: failover(),
    request: intent("reuse_failover_reservation"),
    blocks: false,
  },
  { name: "another VM's in-flight slot", slot: inFlight("other"), blocks: true },
  { name: "the VM's own in-flight slot", slot: inFlight("vm"), blocks: false },
])("$name blocks: $blocks", ({ slot, params, request = owner, blocks }) => {
  const row = { others: [slot], request: { vcpus: 32, ...request } };
  expect(verdictOf({ name: capacity, params }, row)).toBe(blocks ? "not-now no-room" : "pass");
});

/** A slot with a confirmed VM and a pending one, each given as its resources. */
function occupied(size, confirmed, pending) {
  const allocations = { confirmed: { resources: confirmed }, pending: { resources: pending } };
  const status = { committedResourceReservation: { allocations: { confirmed: "a" } } };
  return slot({ allocations }, { ...size, status });
}

test.each([
  [0, 0, 64],
  [0, 16, 64],
  [16, 0, 48],
  [48, 32, 32],
  [80, 0, 0],
])("a slot of 64Gi with %iGi confirmed and %iGi pending holds %iGi", (confirmed, pending, held) => {
  const reservation = occupied(
    { memory: "64Gi" },
    { memory: confirmed * GiB },
    { memory: pending * GiB },
  );
  const [host] = aCloud([aHypervisor("a"), reservation]).ledger.hosts;
  expect(host.freeBytes).toBe((128 - held) * GiB);
});

test.each([
  { name: "a stranger gets what the slot leaves", request: {}, cpu: 24, gib: 96 },
  { name: "the owner also gets the slot, less its pending VM", request: owner, cpu: 44, gib: 176 },
])("$name", ({ request, cpu, gib }) => {
  const host = { cpu: 64, memory: "256Gi", ...using(16, "64Gi") };
  const others = [
    occupied({ cpu: 32, memory: "128Gi" }, { cpu: 8, memory: "32Gi" }, { cpu: 4, memory: "16Gi" }),
  ];
  const fits = (vcpus, memoryMb) =>
    verdictOf(capacity, { host, others, request: { ...request, vcpus, memoryMb } }) === "pass";
  expect([fits(cpu, gib * 1024), fits(cpu + 1, 1024), fits(1, gib * 1024 + 1)]).toEqual([
    true,
    false,
    false,
  ]);
});

test("VMs that share a slot are charged once, and no more get in than it holds", () => {
  const cloud = aCloud([aHypervisor("a", { cpu: 8 }), slot()]);
  const ask = () => cloud.nova(aNovaRequest(["a"], owner)).claim?.slots;
  expect([ask(), ask(), ask()]).toEqual([["slot"], ["slot"], undefined]);
  expect(cloud.ledger.hosts[0].freeCpuCount).toBe(0);
});

test.each([
  { name: "a committed slot", others: [slot()], request: owner, first: "a" },
  { name: "another project's slot", others: [slot()], request: {}, first: "b" },
  { name: "a failover slot", others: [failover()], request: intent("evacuate"), first: "a" },
  {
    name: "a slot, for a VM in a soft group",
    others: [slot()],
    request: {
      ...owner,
      spec: { ...owner.spec, instance_group: serverGroup("g", "soft-affinity") },
    },
    first: "b",
  },
])("where Nova ranks b first, $name on a gives $first", ({ others, request, first }) => {
  const cloud = aCloud([aHypervisor("a"), aHypervisor("b"), ...others]);
  expect(cloud.nova(aNovaRequest({ a: 1, b: 9 }, { id: "vm", ...request })).hosts[0]).toBe(first);
});

test("a slot that counts what runs is held again in the update in which its VM goes", () => {
  const resources = { cpu: 8, memory: "32Gi" };
  const running = (project) => ({
    allocation: resources,
    instances: [{ id: "vm", resources }],
    berth: { servers: [{ id: "vm", project, flavorGroup: "v2" }] },
  });
  const cloud = aCloud([slot({}, { spec: { berth: { countsRunning: true } } })]);
  const freeWith = (status) => {
    cloud.apply(aHypervisor("a", { status }));
    return cloud.ledger.hosts[0].freeCpuCount;
  };
  expect([running("owner"), {}, running("other")].map(freeWith)).toEqual([24, 24, 16]);
});
