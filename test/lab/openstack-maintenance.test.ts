import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFailed, test, vi } from "vitest";
import { cleanUp } from "../support/berth.ts";
import { readyOf } from "../support/maintenance.ts";
import { aReservation } from "../support/resources.ts";
import { patiently, startMaintainedCloud } from "./support/maintained-cloud.ts";
import { faults } from "./support/openstack.ts";

vi.setConfig({ testTimeout: 900_000, hookTimeout: 600_000 });

let lab;
let cloud;
let small;
beforeAll(async () => {
  lab = await startMaintainedCloud();
  ({ cloud } = lab);
  small = await cloud.flavor();
});
beforeEach(async () => {
  for (const { id } of (await cloud.nova("GET", "/servers")).servers) await cloud.remove(id);
});
afterEach(async ({ task }) => {
  if (task.result.state === "fail") throw new Error(lab.log().slice(-60).join("\n"));
  await lab.expectAtRest();
});
afterAll(cleanUp);

const GiB = 1024;
const reservations = "/apis/cortex.cloud/v1alpha1/reservations";
const bootOn = (host, flavor = small, more = {}) => cloud.boot(flavor, { host, ...more });
const mark = ({ id }, metadata) => cloud.nova("PUT", `/servers/${id}/metadata`, { metadata });
const stop = ({ id }) => cloud.act(id, { "os-stop": null });
const otherThan = (...hosts) => cloud.hosts.find((it) => !hosts.includes(it));
const moveOf = async ({ id }) => (await lab.moves()).find(({ spec }) => spec.ref === id);

/** Gives what takes it apart again. */
async function aggregate(hosts, metadata) {
  const body = { aggregate: { name: crypto.randomUUID() } };
  const path = `/os-aggregates/${(await cloud.nova("POST", "/os-aggregates", body)).aggregate.id}`;
  const act = (action) => cloud.nova("POST", `${path}/action`, action);
  await act({ set_metadata: { metadata } });
  for (const host of hosts) await act({ add_host: { host } });
  return async () => {
    for (const host of hosts) await act({ remove_host: { host } });
  };
}

test("the proof reads Nova's states, metadata and aggregates, and Placement's candidates", async () => {
  const extraSpecs = { "aggregate_instance_extra_specs:ssd": "true" };
  const server = await bootOn("node001", await cloud.flavor({ extraSpecs }));
  const dissolve = await aggregate(["node001", "node003"], { ssd: "true" });
  expect(await lab.preview("node001")).toMatchObject({
    feasible: true,
    moves: [{ to: "node003" }],
  });

  // The ledger knows no limit on one allocation.
  const [{ uuid }] = (await cloud.placement("GET", "/resource_providers?name=node003"))
    .resource_providers;
  const path = `/resource_providers/${uuid}/inventories/DISK_GB`;
  const limit = async (max_unit) =>
    cloud.placement("PUT", path, { ...(await cloud.placement("GET", path)), max_unit });
  // Nova's periodic task puts the limit back.
  await patiently(async () => {
    await limit(10);
    return /not among Placement's candidates/.test(
      (await lab.preview("node001")).blockers[0]?.message,
    );
  });
  await limit(2000);
  await dissolve();

  await cloud.act(server.id, { suspend: null });
  expect((await lab.preview("node001")).blockers).toMatchObject([{ code: "suspended" }]);
  await mark(server, { "berth:do-not-move": "true" });
  expect((await lab.preview("node001")).blockers).toMatchObject([{ code: "do-not-move" }]);
});

test("a migration that fails, and a target that only Nova refuses, are planned anew", async () => {
  const picky = await bootOn("node001", await cloud.flavor());
  const unlucky = await bootOn("node001");
  const { moves } = await lab.preview("node001");
  const [refusing, failing] = [picky, unlucky].map(
    ({ id }) => moves.find((it) => it.workload === id).to,
  );
  expect(refusing).not.toBe(failing);
  const dissolve = await aggregate([refusing], { instance_type: small });
  await mark(unlucky, faults.migrationRollsBack(failing));

  await lab.request("node001");
  await lab.reach("node001", "Ready");
  await lab.expectEmptyAndDisabled("node001");
  expect(await lab.journeyOf(picky.id)).toEqual(["node001> error", `node001>${failing} completed`]);
  expect(await lab.journeyOf(unlucky.id)).toEqual([
    `node001>${failing} failed`,
    `node001>${refusing} completed`,
  ]);
  expect((await moveOf(picky)).status.berth).toMatchObject({
    attempts: 2,
    lastError: expect.stringContaining("No valid host"),
  });
  await lab.end("node001");
  await dissolve();
});

test("the targets' room is held against newcomers, and a cancel starts nothing more and frees it", async () => {
  const [large, larger] = [
    await cloud.flavor({ ram: 100 * GiB }),
    await cloud.flavor({ ram: 200 * GiB }),
  ];
  const metadata = faults.migrationWaits();
  const servers = [
    await bootOn("node001", large, { metadata }),
    await bootOn("node001", large, { metadata }),
  ];
  await lab.request("node001");
  const first = await lab.underWay();
  const waiting = servers.find(({ id }) => id !== first.instance_uuid);
  // Placement would offer the second target, on which nothing is allocated yet.
  expect((await cloud.boot(larger)).status).toBe("ERROR");

  await lab.end("node001");
  cloud.releaseMigration(first.instance_uuid);
  await lab.expectAtRest();
  expect(await lab.journeyOf(first.instance_uuid)).toEqual([
    `node001>${first.dest_compute} completed`,
  ]);
  expect(await lab.journeyOf(waiting.id)).toEqual([]);
  expect((await cloud.boot(larger)).host).toBe(otherThan("node001", first.dest_compute));
});

test("kill -9 in each state, and on either side of each write to Nova, moves nothing twice", async () => {
  const running = await bootOn("node001", small, { metadata: faults.migrationWaits() });
  const stopped = await stop(await bootOn("node001"));
  const wire = (when) => (body) => lab.wires.push({ when, body, trip: lab.crash });
  const writes = [/"disabled"/, /os-migrateLive/, /confirmResize/, /"enabled"/];
  writes.forEach(wire("before"));
  [...writes, /"migrate"/].forEach(wire("after"));

  await mark(stopped, { "berth:do-not-move": "true" });
  await lab.request("node001");
  await patiently(
    async () => (await lab.requestFor("node001")).status.berth.blockers[0].code === "do-not-move",
  );
  await mark(stopped, {});
  await lab.crash();

  await lab.underWay();
  await lab.crash();
  cloud.releaseMigration(running.id);
  await lab.reach("node001", "Ready");
  await lab.crash();
  await lab.reach("node001", "Ready");
  await lab.expectEmptyAndDisabled("node001");
  await lab.end("node001");

  expect(lab.wires).toEqual([]);
  for (const [{ id }, status, ending] of [
    [running, "ACTIVE", "completed"],
    [stopped, "SHUTOFF", "confirmed"],
  ]) {
    const server = await cloud.server(id);
    expect([server.status, await lab.journeyOf(id)]).toEqual([
      status,
      [`node001>${server.host} ${ending}`],
    ]);
    expect((await moveOf(server)).status).toMatchObject({
      newHost: server.host,
      berth: { phase: "Succeeded" },
    });
  }
});

test("every host is maintained in turn, with groups and reservations, while servers keep arriving", async () => {
  // Two hosts take four of these, and no fifth: the used slot and its server must count as one.
  const large = await cloud.flavor({ ram: 100 * GiB });
  const server_group = { name: "apart", policy: "anti-affinity" };
  const group = (await cloud.nova("POST", "/os-server-groups", { server_group })).server_group.id;
  const reserved = await cloud.flavor({ ram: 100 * GiB });
  const pair = [
    await cloud.boot(large, { hints: { group } }),
    await cloud.boot(large, { hints: { group } }),
  ];
  const stopped = await stop(await cloud.boot(small));
  const terms = { projectID: stopped.tenant_id, resourceName: reserved };
  const slots = async () => (await lab.berth.get(reservations)).items.map(({ status }) => status);
  await lab.berth.apply(
    ...["one", "two"].map((name) => ({
      ...aReservation(name),
      spec: { type: "CommittedResourceReservation", committedResourceReservation: terms },
      status: undefined,
    })),
  );
  await patiently(async () => (await slots()).every((it) => it?.host));
  const owner = await cloud.boot(reserved);
  const since = (await lab.migrations()).at(-1)?.id ?? 0;
  const migrations = async () => (await lab.migrations()).filter(({ id }) => id > since);

  let isOver = false;
  onTestFailed(() => {
    isOver = true;
  });
  const arrivals = [];
  const arriving = (async () => {
    while (!isOver) {
      arrivals.push(await cloud.boot(small));
      const due = 3 * arrivals.length;
      while (!isOver && (await migrations()).length < due) await sleep(500);
    }
  })();
  await lab.request(...cloud.hosts);
  for (const _ of cloud.hosts) {
    const host = await lab.nextReady();
    await lab.expectEmptyAndDisabled(host);
    await patiently(async () => {
      const held = (await slots()).map((it) => [readyOf({ status: it }).status, it.host === host]);
      expect(held).toEqual([
        ["True", false],
        ["True", false],
      ]);
      return true;
    });
    await lab.end(host);
  }
  isOver = true;
  await arriving;

  const all = await migrations();
  expect(new Set(all.map(({ status }) => status))).toEqual(new Set(["completed", "confirmed"]));
  const departures = all.map((it) => `${it.instance_uuid} ${it.source_compute}`);
  expect(departures).toEqual([...new Set(departures)]);
  const whereabouts = new Map(pair.map(({ id, host }) => [id, host]));
  for (const { instance_uuid, dest_compute } of all.filter((it) =>
    whereabouts.has(it.instance_uuid),
  )) {
    expect([...whereabouts.values()]).not.toContain(dest_compute);
    whereabouts.set(instance_uuid, dest_compute);
  }
  expect(arrivals.length).toBeGreaterThan(1);
  expect(new Set(arrivals.map(({ status }) => status))).toEqual(new Set(["ACTIVE"]));
  expect((await cloud.server(stopped.id)).status).toBe("SHUTOFF");

  const used = (await slots()).filter((it) => it.berth.used?.memory === "100Gi");
  expect(used).toMatchObject([{ host: (await cloud.server(owner.id)).host }]);
  const spare = (await slots()).find((it) => it.berth.held?.memory === "100Gi");
  expect((await cloud.boot(reserved)).host).toBe(spare.host);
});
