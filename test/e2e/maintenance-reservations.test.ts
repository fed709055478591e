import { afterAll, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import {
  aHostWith,
  aMaintenance,
  maintenances,
  readyOf,
  withMaintenance,
} from "../support/maintenance.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aReservation } from "../support/resources.ts";

afterAll(cleanUp);

const size = (cpu) => ({ cpu, memory: `${cpu}Gi` });

const migrationTo = (host) =>
  aNovaRequest([host], {
    ...{ id: "vm", vcpus: 6, memoryMb: 6144, spec: { project_id: "owner" } },
    hints: { _nova_check_type: ["live_migrate"] },
  });

test("slots go to their held targets, a used one after its VM, and a failover one is only covered", async () => {
  const berth = withMaintenance(await startBerth());
  const slot = (name) => berth.get(`/apis/cortex.cloud/v1alpha1/reservations/${name}`);
  const standsOn = (name, host) =>
    eventually(async () => {
      const it = await slot(name);
      return it.status.host === host && readyOf(it).status === "True" && it.status.berth;
    });
  await berth.apply(
    aHostWith("a"),
    aReservation("used", size(6)),
    aReservation("empty", { ...size(2), project: "other" }),
    aReservation("standby", { ...size(2), spec: { type: "FailoverReservation" } }),
  );
  await standsOn("used", "a");
  await berth.place({ id: "vm", resources: size(6), project: "owner" });
  await berth.apply(aHostWith("a", { vm: 6 }), aHostWith("b"), aMaintenance("a"));

  await berth.reaches("a", "Draining", /1 VM.*1 reservation/);
  await standsOn("empty", "b");
  await standsOn("used", "a");
  const stranger = { resources: size(1), dryRun: true };
  expect((await berth.place(stranger)).hosts).toEqual([]);

  await berth.place({ id: "vm", resources: size(6), project: "owner" });
  await berth.apply(aHostWith("b", { vm: 6 }), aHostWith("a"));
  await berth.reaches("a", "Ready");
  expect((await standsOn("used", "b")).used.memory).toBe("6Gi");
  expect((await berth.place(stranger)).hosts).toEqual([]);

  await berth.end("a");
  expect((await slot("standby")).status.host).toBe("a");
  expect((await berth.place(stranger)).hosts.sort()).toEqual(["a", "b"]);
});

test.each([
  { ending: "arrives", runsOn: "b", other: "a" },
  { ending: "is rolled back", runsOn: "a", other: "b" },
  { ending: "was there first, and is rolled back", runsOn: "a", other: "b", wasFirst: true },
])("a slot stays with its VM, which $ending after their drain is cancelled", async (row) => {
  const berth = withMaintenance(await startBerth());
  const slot = () => berth.get("/apis/cortex.cloud/v1alpha1/reservations/used");
  const vm = { id: "vm", resources: size(6), project: "owner" };
  const spec = { berth: { countsRunning: row.wasFirst } };
  await berth.apply(aHostWith("a"), aReservation("used", { ...size(6), spec }));
  if (!row.wasFirst) await berth.place(vm);
  const status = { berth: { servers: [{ id: "vm", project: "owner" }] } };
  await berth.apply(aHostWith("a", { vm: 6 }, { status }), aHostWith("b"), aMaintenance("a"));
  await berth.reaches("a", "Draining", /1 VM.*1 reservation/);
  await berth.call("POST", "/scheduler/nova/external", migrationTo("b"));
  await berth.apply(aHostWith("b", { vm: 6 }));
  await berth.end("a");

  await berth.apply(aHostWith(row.other));
  const whole = { resources: size(10), dryRun: true };
  await eventually(async () => (await berth.place(whole)).hosts?.[0] === row.other);
  await eventually(async () => {
    const { host, berth: parts } = (await slot()).status;
    expect([host, parts.used.memory]).toEqual([row.runsOn, "6Gi"]);
    return true;
  });
});

test("a slot that is deleted in a drain has no move held for it any more", async () => {
  const berth = withMaintenance(await startBerth());
  const path = "/apis/cortex.cloud/v1alpha1/reservations/used";
  await berth.apply(aHostWith("a"), aReservation("used", size(6)));
  await berth.place({ id: "vm", resources: size(6), project: "owner" });
  await berth.apply(aHostWith("a", { vm: 6 }), aHostWith("b"), aMaintenance("a"));
  await berth.reaches("a", "Draining", /1 VM.*1 reservation/);
  await berth.call("DELETE", path);
  await eventually(async () => {
    const { moves } = (await berth.get(`${maintenances}/a`)).status.berth;
    return moves.every((it) => it.workload !== "used" || it.state === "done");
  });
});

test("a slot that counts what runs does not stay behind for a VM that is leaving too", async () => {
  const berth = withMaintenance(await startBerth());
  const statusOfSlot = async () =>
    (await berth.get("/apis/cortex.cloud/v1alpha1/reservations/used")).status;
  const running = (name, vms) => {
    const servers = Object.keys(vms).map((id) => ({ id, project: "owner" }));
    return aHostWith(name, vms, { status: { berth: { servers } } });
  };
  const slot = aReservation("used", { ...size(6), spec: { berth: { countsRunning: true } } });
  await berth.apply(running("a", { vm: 6, late: 2 }), aHostWith("b"), slot);
  await berth.apply(aMaintenance("a"));
  await berth.reaches("a", "Draining", /2 VMs.*1 reservation/);
  await berth.call("POST", "/scheduler/nova/external", migrationTo("b"));
  await berth.apply(running("b", { vm: 6, late: 2 }));
  await berth.end("a");
  await berth.apply(running("a", { late: 2 }));
  await eventually(async () => (await statusOfSlot()).berth.used.memory === "2Gi");

  await berth.apply(aHostWith("a"));
  await eventually(async () => (await statusOfSlot()).host === "b", 20_000);
});
