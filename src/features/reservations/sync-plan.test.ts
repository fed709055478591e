import { expect, test } from "vitest";
import { ownerOf } from "../../core/domains/vms/slots.ts";
import { parse } from "../../core/problems.ts";
import { GiB } from "../../core/quantity.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import { readCommitment } from "./commitments.ts";
import { flavorsOf } from "./flavors.ts";
import { planSync } from "./sync-plan.ts";

const project = { id: "p", domain: "d" };
const extra_specs = { "quota:hw_version": "v2" };
const flavors = flavorsOf(
  [16, 64, 32].map((gib) => ({ name: `f${gib}`, vcpus: gib / 4, ram: gib * 1024, extra_specs })),
);
const now = 2e12;

function read(resource_name, amount, more = {}) {
  const row = { id: 7, uuid: "abcde-1", service_type: "compute", availability_zone: "az" };
  return readCommitment(
    { ...row, status: "confirmed", resource_name, amount, ...more },
    project,
    flavors,
  );
}

test.each([
  ["cores", {}, { kind: "bare", size: { cpu: 3 } }],
  ["ram", { unit: "PiB" }, { size: { memory: 3 * 2 ** 50 } }],
  ["ram", { unit: "4 GiB" }, { size: { memory: 12 * GiB } }],
  ["ram", { unit: "EiB" }, { reason: "unit_mismatch" }],
  ["ram", { unit: "GB" }, { reason: "unit_mismatch" }],
  ["hw_version_v2_ram", {}, { bytes: 3 * GiB }],
  ["hw_version_v1_ram", {}, { reason: "unknown_flavor_group" }],
  ["hw_version_v2_cores", {}, { reason: "invalid_resource_name" }],
  ["instances_f16", { amount: 1e6 }, { reason: "too_many_slots" }],
  [
    "cores",
    { status: "guaranteed", confirm_by: 5, expires_at: 9 },
    { startsAt: 5000, endsAt: 9000 },
  ],
  ["cores", { status: undefined, uuid: undefined, confirmed_at: 1 }, { kind: "bare", uuid: "id7" }],
  ["cores", { status: "paused" }, { reason: "unknown_status" }],
  ["cores", { uuid: "../x" }, { reason: "invalid_uuid" }],
  ["cores", { expires_at: 1e15 }, { reason: "invalid_time" }],
  ["cores", { availability_zone: "any" }, { reason: "no_zone" }],
])("%s with %j is read as %j", (name, more, want) => {
  expect(read(name, 3, more)).toMatchObject(want);
});

function aSlot(name, gib, terms = {}, { vacantGib = gib, madeAt = 0 } = {}) {
  const committedResourceReservation = { projectID: "p", creator: "berth-commitments", ...terms };
  const resources = { cpu: gib / 4, memory: gib * GiB };
  const reservation = parse(reservationKind.schema, {
    ...{ apiVersion: "", kind: "" },
    metadata: { name, creationTimestamp: new Date(madeAt).toISOString() },
    spec: { type: "CommittedResourceReservation", resources, committedResourceReservation },
  });
  return { ...reservation, vacant: { cpu: vacantGib / 4, memory: vacantGib * GiB } };
}

const aStray = (host, gib, zone = "az") => ({
  ...ownerOf({ project: "p", flavor: `f${gib}`, flavorGroup: "v2" }),
  ...{ id: `on-${host}`, host, zone, rest: { cpu: gib / 4, memory: gib * GiB }, isWhole: true },
});

function plan(listed, reservations = [], strays = []) {
  return planSync({
    ...{ project: "p", listed, listedAt: now, reservations, strays, now },
    vacantIn: (it) => it.vacant,
    isNameTaken: (name) => reservations.some((it) => it.metadata.name === name),
  }).map(({ kind, reservation, patch, object }) => {
    const { resources, targetHost } = (patch ?? object)?.spec ?? {};
    const name = (reservation ?? object).metadata.name.replace("commitment-", "");
    return [kind, name, resources?.cpu, resources?.memory, targetHost].filter(Boolean).join(" ");
  });
}

const own = { commitmentUUID: "abcde-1" };

test("a group is cut by its largest flavors, and the rest has its own size", () => {
  expect(plan([read("hw_version_v2_ram", 120)])).toEqual([
    "create abcde-1-0 16 64Gi",
    "create abcde-1-1 8 32Gi",
    "create abcde-1-2 4 16Gi",
    "create abcde-1-3 4 8Gi",
  ]);
});

test("a VM outside a group's slots takes its size from their vacant part, and no more", () => {
  const slots = [aSlot("a", 64, own, { vacantGib: 48 })];
  const strays = [aStray("x", 32), aStray("y", 32), aStray("z", 16), aStray("far", 16, "other")];
  expect(plan([read("hw_version_v2_ram", 64)], slots, strays)).toEqual([
    "update a 4 16Gi",
    "create abcde-1-0 8 32Gi x",
    "create abcde-1-1 4 16Gi y",
  ]);
});

test("shrinking gives up an empty slot, not the last one", () => {
  const slots = [aSlot("a", 16, own), aSlot("b", 16, own, { vacantGib: 0 })];
  expect(plan([read("instances_f16", 1)], slots)).toEqual(["delete a", "update b 4 16Gi"]);
});

test("Cortex's early objects are taken over under their names, and two like prefixes stay apart", () => {
  const early = { creator: "commitments-syncer", resourceName: "f16" };
  const listed = [read("instances_f16", 1), read("instances_f16", 1, { uuid: "abcde-2" })];
  expect(plan(listed, [aSlot("commitment-abcde-0", 16, early)])).toEqual([
    "update abcde-0 4 16Gi",
    "create abcde-2-0 4 16Gi",
  ]);
});

test("nothing is deleted that is newer than the list, or that a skipped commitment may own", () => {
  const cortex = { creator: "committed-resource-controller", commitmentUUID: "other" };
  const slots = [
    aSlot("gone", 16, cortex),
    aSlot("pushed", 16, cortex, { madeAt: now }),
    aSlot("doubtful", 16, own),
    aSlot("commitment-abcde-0", 16, { creator: "commitments-syncer" }),
  ];
  expect(plan([read("instances_missing", 1)], slots)).toEqual(["delete gone"]);
});

test("a commitment past its end is released, though Limes still lists it", () => {
  const listed = [read("instances_f16", 1, { expires_at: now / 1000 })];
  expect(plan(listed, [aSlot("a", 16, own)])).toEqual(["delete a"]);
});
