import { expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../test/support/nova.ts";
import { aHypervisor, aPipeline, aReservation } from "../../../test/support/resources.ts";
import { outsider } from "./charge.ts";

function inZone(project, cpu, more = {}) {
  const spec = { targetHost: undefined, availabilityZone: "az-a", resources: { cpu }, ...more };
  return aReservation(project, { project, spec: { ...spec, berth: { scope: "zone" } } });
}

/** 32 CPUs, with VMs as `id: [project, cpu]`. */
function host(name, vms = {}, more = {}) {
  const rows = Object.entries(vms);
  const status = {
    allocation: { cpu: rows.reduce((sum, [, [, cpu]]) => sum + cpu, 0), memory: 0 },
    instances: rows.map(([id, [, cpu]]) => ({ id, resources: { cpu, memory: "1Gi" } })),
    berth: { servers: rows.map(([id, [project]]) => ({ id, project })) },
  };
  return aHypervisor(name, { status, ...more });
}

const ask = (cloud, project, cpu, more = {}) =>
  cloud.place({ project, resources: { cpu, memory: "1Gi" }, ...more });

/** The most CPUs that one VM of the project can get. */
function roomOf(cloud, project) {
  let cpu = 32;
  while (cpu > 0 && !ask(cloud, project, cpu, { dryRun: true }).first) cpu--;
  return cpu;
}

test.each([
  { name: "nothing runs", others: [], room: [14, 32] },
  { name: "its owner runs some", others: [host("a", { v: ["owner", 20] })], room: [14, 32] },
  {
    name: "its owner runs more",
    others: [host("a", { v: ["owner", 32] }), host("b", { w: ["owner", 24] })],
    room: [8, 8],
  },
  { name: "a stranger runs some", others: [host("a", { v: ["other", 10] })], room: [4, 32] },
  { name: "another project has a hold", others: [inZone("third", 10)], room: [4, 32] },
  {
    name: "a slot takes from the zone",
    others: [aReservation("s", { project: "third" })],
    room: [6, 32],
  },
  {
    name: "a closed host has no room",
    others: [host("a", {}, { spec: { maintenance: "manual" } })],
    room: [0, 32],
  },
  {
    name: "a stale host still has",
    others: [
      aHypervisor("a", {
        status: { conditions: [{ type: "LibVirtConnection", status: "False" }] },
      }),
    ],
    room: [14, 32],
  },
  { name: "another zone is free", others: [host("c", {}, { zone: "az-b" })], room: [32, 32] },
])("of 64 CPUs with 50 held, when $name", ({ others, room }) => {
  const cloud = aCloud([host("a"), host("b"), inZone("owner", 50), ...others]);
  expect([roomOf(cloud, "stranger"), roomOf(cloud, "owner")]).toEqual(room);
});

test("it binds a pipeline that lists no filter, and says why", () => {
  const cloud = aCloud([host("a"), inZone("owner", 30), aPipeline("lax")]);
  expect(ask(cloud, "stranger", 3, { pipeline: "lax" }).explanation.reasons).toMatchObject([
    {
      kind: "not-now",
      example: "is in az-a, whose cpu is reserved for other projects: needs 3, 2 left",
    },
  ]);
});

test("an owner's VM counts once from its claim to its end, though no host names its project", () => {
  const cloud = aCloud([host("a"), inZone("owner", 20)]);
  const standing = () => cloud.ledger.zoneStandings().get("owner").held.cpu;
  ask(cloud, "owner", 8, { id: "v" });
  expect([standing(), roomOf(cloud, "stranger")]).toEqual([12, 12]);
  cloud.apply(host("a", { v: [undefined, 8] }));
  cloud.wait(3_600_000);
  expect([standing(), roomOf(cloud, "stranger")]).toEqual([12, 12]);
  cloud.apply(host("a"));
  expect([standing(), roomOf(cloud, "stranger")]).toEqual([20, 12]);
});

test.each([
  { name: "is still claimed", vms: {} },
  { name: "has just been reported, without its project", vms: { v: [undefined, 8] } },
])("a VM counts against a hold that begins when it $name", ({ vms }) => {
  const cloud = aCloud([host("a")]);
  ask(cloud, "owner", 8, { id: "v" });
  cloud.apply(host("a", vms));
  cloud.apply(inZone("owner", 10));
  cloud.apply(inZone("third", 22));
  const expectCounted = () => {
    expect(cloud.ledger.zoneStandings().get("owner").used).toEqual({ cpu: 8 });
    expect(roomOf(cloud, "owner")).toBe(2);
  };
  expectCounted();
  cloud.apply(host("a", { v: [undefined, 8] }));
  cloud.wait(3_600_000);
  expectCounted();
});

test("the ledger keeps nothing for long of a VM whose project has no zone hold", () => {
  const cloud = aCloud([host("a"), inZone("owner", 10)]);
  for (const project of ["owner", "stranger"]) ask(cloud, project, 2, { id: project });
  cloud.apply(host("a", { owner: [undefined, 2], stranger: [undefined, 2] }));
  const keptAfterAnHour = () => cloud.wait(3_600_000) && cloud.ledger.holds;
  expect(keptAfterAnHour()).toMatchObject([{ kind: "tenancy", workloadId: "owner" }]);
  cloud.ledger.deleteZoneHold("owner");
  expect(keptAfterAnHour()).toEqual([]);
});

test("in a zone that is short, a slot is still its owner's, and a VM may still move", () => {
  const slot = aReservation("s", { project: "third" });
  const cloud = aCloud([host("a", { v: ["other", 4] }), host("b"), inZone("owner", 64), slot]);
  expect(cloud.ledger.zoneStandings().get("owner").unplaced).toEqual({ cpu: 12 });
  expect([roomOf(cloud, "third"), roomOf(cloud, "stranger")]).toEqual([8, 0]);
  const move = (vcpus) => cloud.nova(aNovaRequest(["b"], { id: "v", vcpus, resize: true })).hosts;
  expect([move(5), move(4)]).toEqual([[], ["b"]]);
});

test("a VM in its project's slot is no use of its zone hold", () => {
  const slot = aReservation("s", { spec: { berth: { countsRunning: true } } });
  const cloud = aCloud([
    host("a", { v: ["owner", 8], w: ["owner", 2] }),
    inZone("owner", 10),
    slot,
  ]);
  expect(cloud.ledger.zoneStandings().get("owner").used).toEqual({ cpu: 2 });
  expect(roomOf(cloud, "stranger")).toBe(14);
});

test("it holds only between its times", () => {
  const times = { startTime: "2030-01-01T00:01:00Z", endTime: "2030-01-01T00:02:00Z" };
  const cloud = aCloud([host("a"), inZone("owner", 30, times)]);
  const roomAfter = (ms) => cloud.wait(ms) && roomOf(cloud, "stranger");
  expect([59_999, 1, 59_999, 1].map(roomAfter)).toEqual([32, 2, 2, 32]);
});

test("a fork has it too, and totals of its own", () => {
  const cloud = aCloud([host("a"), host("b"), inZone("owner", 40)]);
  const fork = cloud.ledger.fork();
  const isRefused = (ledger) => Boolean(ledger.view(outsider).zoneTest({ cpu: 4 }));
  fork.hold({ kind: "closure", host: "b", owner: "test", why: "a drain" });
  expect([isRefused(fork), isRefused(cloud.ledger)]).toEqual([true, false]);
  cloud.ledger.deleteZoneHold("owner");
  expect(isRefused(fork)).toBe(true);
});
