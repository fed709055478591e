import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually } from "../support/berth.ts";
import { startDouble, startFollowing } from "../support/inventory.ts";
import { aNovaRequest } from "../support/nova.ts";

const size = { VCPU: 2, MEMORY_MB: 4096, DISK_GB: 20 };

let state;
let berth;
let a;
let b;
beforeAll(async () => {
  const double = await startDouble();
  state = double.state;
  [a, b] = ["a", "b"].map((name) => state.addHost(name));
  berth = await startFollowing(double, { args: ["--claim-seconds", "3"] });
});
afterAll(cleanUp);

const hasClaims = (count) => eventually(async () => (await berth.fleet()).claims === count);
const expired = async () => (await berth.fleet()).drift.expiredClaims;
const idsOn = async (name) => (await berth.hypervisor(name)).status.instances.map((it) => it.id);

async function claim({ id }, host, more = {}) {
  const request = aNovaRequest([host], { id, vcpus: 2, memoryMb: 4096, ...more });
  expect(await berth.nova(request)).toEqual([host]);
  expect((await berth.fleet()).claims).toBe(1);
}

test("a claim outlives its time while the build runs, and ends with Placement's charge", async () => {
  const server = state.addServer();
  await claim(server, "a");
  await sleep(3500);
  expect((await berth.fleet()).claims).toBe(1);
  state.allocate(a.provider, server.id, size);
  await hasClaims(0);
  expect(await idsOn("a")).toContain(server.id);

  // Deleted while it is scheduled, it shows in no list, and its release raises no generation.
  state.servers.delete(server.id);
  state.release(a.provider, server.id);
  await eventually(async () => !(await idsOn("a")).includes(server.id));
});

test.each([
  { name: "is in ERROR", end: (server) => state.change(server, { status: "ERROR" }) },
  { name: "is deleted", end: (server) => state.servers.delete(server.id) },
])("a claim ends when its server $name", async ({ end }) => {
  const server = state.addServer();
  await claim(server, "a");
  end(server);
  await hasClaims(0);
  expect(await expired()).toBe(0);
});

test("a moving server is on both hosts, and a cancelled migration ends its claim", async () => {
  const server = state.addServer(a);
  const migration = state.addMigration(server);
  state.release(a.provider, server.id);
  state.allocate(a.provider, migration.uuid, size);
  await eventually(async () => expect(await idsOn("a")).toEqual([server.id]));
  await claim(server, "b", { live: true });
  state.change(migration, { status: "cancelled" });
  await hasClaims(0);
  expect(await expired()).toBe(0);

  state.change(migration, { status: "running" });
  await claim(server, "b", { live: true });
  state.allocate(b.provider, server.id, size);
  await hasClaims(0);
  await eventually(async () =>
    expect([await idsOn("a"), await idsOn("b")]).toEqual([[server.id], [server.id]]),
  );
});

test("Nova is not asked about a claim that is not its own", async () => {
  await berth.place({ id: "mine", resources: { cpu: 1, memory: "1Gi" } });
  await hasClaims(0);
  expect(await expired()).toBe(1);
});
