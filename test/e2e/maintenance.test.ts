import { afterAll, expect, test } from "vitest";
import { lockDataFolder } from "../../src/adapters/sqlite/data-folder.ts";
import { SqliteStore } from "../../src/adapters/store/sqlite-store.ts";
import { nodeMaintenanceKind } from "../../src/core/resources/node-maintenance.ts";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import {
  aHostWith,
  aMaintenance,
  aMaintenanceConfig,
  maintenances,
  readyOf,
  withMaintenance,
} from "../support/maintenance.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aPipeline } from "../support/resources.ts";

// No cloud here: a test moves a VM by applying the hosts again. Each has a zone of its own.

afterAll(cleanUp);

const unlimited = aMaintenanceConfig({ maxParallelOperations: 0, berth: { maxWaitSeconds: 0 } });

async function start(options) {
  const berth = withMaintenance(await startBerth(options));
  const hostsFor = async (zone, cpu, more) =>
    (await berth.place({ resources: { cpu, memory: `${cpu}Gi` }, zone, dryRun: true, ...more }))
      .hosts;
  const fill = (zone, hosts) =>
    berth.apply(...Object.entries(hosts).map(([name, vms]) => aHostWith(name, vms, { zone })));
  return { ...berth, hostsFor, fill };
}

const shared = start().then(async (berth) => {
  await berth.apply(unlimited, aPipeline("bare"));
  return berth;
});

test.concurrent("a grant closes the host and holds the room, until the request goes", async () => {
  const berth = await shared;
  await berth.fill("a", { a1: { "a-vm": 6 }, a2: {} });
  await berth.apply(aMaintenance("a1", { berth: { reason: "firmware" } }));
  const draining = await berth.reaches("a1", "Draining", /1 VM \(a-vm\) to leave.*--allow-moves/);
  expect(draining.metadata.finalizers).toEqual(["maintenance.nvidia.com/finalizer"]);
  expect(draining.status.berth).toMatchObject({
    moves: [{ workload: "a-vm", to: "a2", state: "held" }],
    unchecked: expect.arrayContaining([expect.stringContaining("whose request is not on record")]),
  });
  expect(await berth.hostsFor("a", 4)).toEqual(["a2"]);
  expect(await berth.hostsFor("a", 5)).toEqual([]);
  expect(await berth.hostsFor("a", 1, { pipeline: "bare", limit: 100 })).not.toContain("a1");

  await berth.fill("a", { a2: { "a-vm": 6 }, a1: {} });
  const ready = await berth.reaches("a1", "Ready", /^$/);
  expect(readyOf(ready).status).toBe("True");
  expect(ready.status.berth.moves).toMatchObject([{ state: "done" }]);
  expect(await berth.hostsFor("a", 5)).toEqual([]);
  await berth.end("a1");
  expect(await berth.hostsFor("a", 5)).toEqual(["a1"]);
  expect(await berth.get("/metrics")).toMatch(/maintenance_transitions_total\{phase="Cordon"\} \d/);
});

test.concurrent("two that fit alone but not together are granted one after the other", async () => {
  const berth = await shared;
  await berth.fill("b", { b1: { "b-one": 6 }, b2: { "b-two": 6 }, b3: { "b-three": 2 } });
  await berth.apply(aMaintenance("b1"), aMaintenance("b2"));
  await berth.reaches("b1", "Draining");
  const second = await berth.reaches("b2", "Pending", /b-two: 6 cpu, 6Gi memory fit nowhere else/);
  expect(second.status.berth.blockers).toMatchObject([{ workload: "b-two", code: "no-target" }]);
  expect(await berth.hostsFor("b", 4)).toEqual(["b2"]);

  await berth.fill("b", { b3: { "b-three": 2, "b-one": 6 }, b1: {} });
  await berth.reaches("b1", "Ready");
  await berth.reaches("b2", "Pending");
  await berth.end("b1");
  const { status } = await berth.reaches("b2", "Draining");
  expect(status.berth).toMatchObject({ moves: [{ workload: "b-two", to: "b1" }], blockers: [] });
});

test.concurrent("no intent but a rebuild gets a closed host, whatever its pipeline", async () => {
  const berth = await shared;
  await berth.apply(aHostWith("i1", {}, { zone: "i" }), aMaintenance("i1"));
  await berth.reaches("i1", "Ready");
  const offered = (intent) => {
    const spec = { scheduler_hints: { _nova_check_type: [intent] } };
    const request = aNovaRequest(["i1"], { id: intent, vcpus: 1, memoryMb: 1024, spec });
    return berth.nova({ ...request, pipeline: "bare" });
  };
  const internal = ["reserve_for_failover", "reserve_for_committed_resource", "capacity_probe"];
  for (const intent of ["evacuate", "live_migrate", "resize", ...internal]) {
    expect(await offered(intent), intent).toEqual([]);
  }
  expect(await offered("rebuild")).toEqual(["i1"]);
});

test.concurrent("room that comes free is kept for an overdue request, if that helps it", async () => {
  const berth = await shared;
  await berth.fill("j", { j1: {}, j2: { "j-vm": 6 }, j3: { "j-other": 6 } });
  await berth.apply(aHostWith("j4", {}, { zone: "j", cpu: 1 }), aMaintenance("j1"));
  await berth.reaches("j1", "Ready");
  await berth.apply(aMaintenance("j2"), aMaintenance("j4"));
  await berth.reaches("j4", "Pending", /kept for j2, which is overdue/);
  await berth.apply(aHostWith("j1", {}, { zone: "j", cpu: 5 }));
  await berth.reaches("j4", "Ready");
});

test.concurrent("a host that waits for maintenance is a target last", async () => {
  const berth = await shared;
  await berth.fill("c", { c1: { "c-vm": 2 }, c2: {}, c3: { "c-other": 7 } });
  await berth.apply(aMaintenance("c1"), aMaintenance("c2"));
  expect((await berth.reaches("c1", "Draining")).status.berth.moves).toMatchObject([{ to: "c3" }]);
  await berth.reaches("c2", "Ready");
});

test.concurrent("the check can be overridden, and a drain that cannot finish fails", async () => {
  const berth = await shared;
  await berth.fill("d", { d1: { "d-big": 7, "d-small": 1 }, d2: { "d-other": 6 } });
  await berth.apply(aMaintenance("d1"));
  await berth.reaches("d1", "Pending", /d-big/);
  await berth.amend("d1", { spec: { berth: { skipFitCheck: true } } });
  await berth.reaches("d1", "Draining", /d-big: .* fit nowhere/);
  expect(await berth.hostsFor("d", 4)).toEqual([]);

  await berth.amend("d1", { spec: { berth: { drainDeadlineSeconds: 1 } } });
  const failed = await berth.reaches("d1", "DrainFailed", /not empty after 1 s: .*d-big/);
  expect(failed.status.conditions).toMatchObject([{}, { type: "Failed", status: "True" }]);
  await eventually(async () => expect(await berth.hostsFor("d", 1)).toEqual(["d2"]));
  await eventually(async () => expect(await berth.hostsFor("d", 4)).toEqual(["d2"]));

  await berth.amend("d1", { spec: { berth: { drainDeadlineSeconds: 0 } } });
  await berth.reaches("d1", "Draining");
  await berth.fill("d", { d3: {} });
  await eventually(async () => {
    const { status } = await berth.reaches("d1", "Draining");
    expect(status.berth).toMatchObject({ moves: [{ to: "d3" }, {}], blockers: [] });
    return expect(status.conditions).toHaveLength(1);
  });
});

test.concurrent("a claim on the host is waited for, and no other follows it", async () => {
  const berth = await shared;
  await berth.fill("e", { e1: {} });
  await berth.place({ id: "e-vm", resources: { cpu: 2, memory: "2Gi" }, zone: "e" });
  await berth.fill("e", { e2: {} });
  await berth.apply(aMaintenance("e1"));
  await berth.reaches("e1", "Pending", /e-vm: is still on its way/);
  expect(await berth.hostsFor("e", 1)).toEqual(["e2"]);
  await berth.fill("e", { e1: { "e-vm": 2 } });
  expect((await berth.reaches("e1", "Draining")).status.berth.moves).toMatchObject([{ to: "e2" }]);
});

test.concurrent("a host is Ready only while it is seen empty", async () => {
  const berth = await shared;
  const lost = { conditions: [{ type: "LibVirtConnection", status: "False" }] };
  await berth.apply(aHostWith("f1", {}, { zone: "f", status: lost }), aMaintenance("f1"));
  await berth.reaches("f1", "Draining", /no current figures/);
  await berth.fill("f", { f1: {} });
  await berth.reaches("f1", "Ready");
  await berth.fill("f", { f1: { "f-forced": 1 } });
  await berth.reaches("f1", "Draining", /f-forced/);
});

test.concurrent("a shared request outlasts its deletion, and a requestor's failure shows", async () => {
  const berth = await shared;
  await berth.fill("g", { g1: { "g-vm": 1 }, g2: {} });
  await berth.apply(aMaintenance("g1", { additionalRequestors: ["other.example.com"] }));
  await berth.reaches("g1", "Draining");
  await berth.call("DELETE", `${maintenances}/g1`);
  await berth.fill("g", { g2: { "g-vm": 1 }, g1: {} });
  const ready = await berth.reaches("g1", "Ready");
  const failure = { type: "RequestorFailed", status: "True", message: "no boot disk" };
  await berth.amend("g1/status", { status: { conditions: [readyOf(ready), failure] } });
  await berth.reaches("g1", "RequestorFailed", /no boot disk/);
  expect(await berth.hostsFor("g", 1)).toEqual(["g2"]);
  await berth.amend("g1", { spec: { additionalRequestors: [] } });
  await eventually(async () => expect(await berth.hostsFor("g", 1)).toContain("g1"));
});

test.concurrent.for([
  [aMaintenance("nowhere"), 'spec.nodeName: there is no Hypervisor "nowhere"'],
  [aMaintenance("h2", {}, { name: "h1" }), 'spec.nodeName: cannot change from "h1"'],
  [aMaintenance("h1", { requestorID: "new.example" }), "spec.requestorID: cannot change"],
  [aMaintenance("h2", { requestorID: "x" }), "spec.requestorID: must be a name of 2 to 63"],
  [aMaintenance("h2", { drainSpec: { podSelector: "a b" } }), "podSelector: cannot read"],
  [aMaintenance("h2", { drainSpec: { podEvictionFilters: [{}] } }), "Regex: is required"],
  [
    aMaintenance("h2", { drainSpec: { podEvictionFilters: [{ byResourceNameRegex: "gpu(" }] } }),
    "missing closing )",
  ],
  [aMaintenanceConfig({ maxUnavailable: -1 }), "spec.maxUnavailable: must be a whole number"],
  [aMaintenanceConfig({ maxParallelOperations: "3" }), 'such as "10%", not "3"'],
  [aMaintenanceConfig({ berth: { budgets: [{ name: "b", oneAtATime: true }] } }), "needs perLabel"],
  [
    aMaintenanceConfig({
      berth: { windows: [{ start: "22:00", end: "06:00", timeZone: "Mars" }] },
    }),
    "must be a time zone",
  ],
])("admission refuses case %#", async ([object, want]) => {
  const berth = await shared;
  await berth.apply(aHostWith("h1", {}, { zone: "h" }), aHostWith("h2"), aMaintenance("h1"));
  const { status, body } = await berth.call("POST", "/v1/apply", { items: [object] });
  expect([status, body.message]).toEqual([422, expect.stringContaining(want)]);
});

test.concurrent("one at a time by default, and a hypervisor's expires only if told to", async () => {
  const berth = await start();
  await berth.fill("z", { n1: {}, n2: {} });
  const brief = { maxNodeMaintenanceTimeSeconds: 0 };
  await berth.apply(aMaintenanceConfig(brief), aMaintenance("n1"), aMaintenance("n2"));
  await berth.reaches("n2", "Pending", /maxParallelOperations is 1/);
  await berth.reaches("n1", "Ready", /^$/);
  await berth.apply(aMaintenanceConfig({ berth: { maxHypervisorMaintenanceTimeSeconds: 0 } }));
  await eventually(async () => (await berth.get(maintenances)).items.length === 0);
  expect(await berth.hostsFor("z", 1)).toHaveLength(2);
});

test.concurrent("after a crash the journal's grant stands, unless its request is gone", async () => {
  const first = await start();
  await first.fill("y", { y1: { "y-vm": 6 }, y2: {} });
  await first.fill("z", { z1: { "z-vm": 6 }, z2: {} });
  await first.apply(unlimited, aMaintenance("y1"), aMaintenance("z1"));
  for (const name of ["y1", "z1"]) await first.reaches(name, "Draining");
  // No grant can be made afresh.
  await first.apply(aMaintenanceConfig({ maxUnavailable: 0 }));
  await first.stop("SIGKILL");

  const folder = lockDataFolder(first.data);
  const store = new SqliteStore(folder.storePath);
  const ref = (name) => ({ kind: nodeMaintenanceKind, name, namespace: "default" });
  for (const name of ["y1", "z1"]) await store.patch(ref(name), { metadata: { finalizers: null } });
  const conditions = [{ type: "Ready", status: "False", reason: "Pending" }];
  await store.patch(ref("y1"), { status: { conditions, berth: null } }, "status");
  await store.delete(ref("z1"));
  await store.close();
  folder.close();

  const berth = await start({ data: first.data });
  const { status } = await berth.reaches("y1", "Draining", /y-vm/);
  expect(status.berth.moves).toMatchObject([{ workload: "y-vm", to: "y2" }]);
  expect(await berth.hostsFor("y", 5)).toEqual([]);
  await eventually(async () => expect(await berth.hostsFor("z", 4)).toHaveLength(2));
  expect(await berth.hostsFor("z", 10)).toEqual(["z2"]);
});
