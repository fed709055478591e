import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import { eventually } from "../support/berth.ts";
import { startDouble } from "../support/inventory.ts";
import { LimesDouble, readyOf, reservationsOf, totalsOf } from "../support/limes.ts";
import { addServices } from "../support/openstack-services.ts";
import { inventoryOf } from "../support/openstack-state.ts";

const inGroup = { "quota:hw_version": "v2" };
const flavors = Object.fromEntries(
  [
    ["m8", 8, {}],
    ["g4", 4, inGroup],
    ["g16", 16, inGroup],
    ["esx", 8, { "capabilities:hypervisor_type": "VMware vCenter Server" }],
  ].map(([name, gib, extra_specs]) => [
    name,
    { id: name, name, original_name: name, vcpus: gib / 4, ram: gib * 1024, disk: 1, extra_specs },
  ]),
);

/** Limes to the host, over either store. `startWith` gives a function that starts the next server. */
export function commitmentContract(startWith) {
  const limes = new LimesDouble();
  let [double, keystone, start, berth, hosts] = [];

  beforeAll(async () => {
    double = await startDouble();
    keystone = addServices(double);
    keystone.projects = [{ id: "unknown-to-limes", name: "new", domain_id: "default" }];
    double.services.resources = limes.route;
    double.state.flavors = Object.values(flavors);
    const inventories = { VCPU: inventoryOf(256), MEMORY_MB: inventoryOf(512 * 1024) };
    hosts = ["a", "b", "c"].map((name) => double.state.addHost(name, { inventories }));
    start = await startWith(double);
    berth = await start();
  }, 900_000);

  function aProject(id) {
    keystone.projects.push({ id, name: id, domain_id: "default" });
    limes.discover(id);
    return id;
  }
  const run = (project, flavor, at) => double.state.addServer(hosts[at], { project, flavor });
  const expectTotals = (project, held, used = 0, unplaced = 0) =>
    eventually(async () => {
      const items = await reservationsOf(berth, project);
      expect(totalsOf(items)).toEqual({ held, used, unplaced });
      return items;
    });
  const uidsOf = (items) => items.map(({ metadata }) => metadata.uid).sort();
  const limesStatus = async () =>
    (await berth.get("/v1/status")).data.find((it) => it.kind === "Limes");

  test("only what is confirmed or guaranteed holds, in its zone and its time", async () => {
    const project = aProject("states");
    const held = limes.commit(project, "instances_m8", 1);
    limes.commit(project, "instances_m8", 1, {
      status: "guaranteed",
      confirm_by: 4e9,
      expires_at: 5e9,
    });
    limes.commit(project, "instances_m8", 1, { availability_zone: "elsewhere" });
    limes.commit(project, "instances_esx", 1);
    for (const status of ["planned", "pending"])
      limes.commit(project, "instances_m8", 9, { status });
    limes.commit(project, "ram", 2, { unit: "2 GiB" });
    const items = await expectTotals(project, 12, 0, 16);
    expect(items.map((it) => readyOf(it).reason).sort()).toEqual([
      ...["NoHostsFound", "NotStarted", "ReservationActive", "ReservationActive"],
      "UnsupportedHypervisorType",
    ]);
    const slot = items.find(({ metadata }) => metadata.name === `commitment-${held.uuid}-0`);
    expect(slot.status.host).toBe(slot.spec.targetHost);
    expect(await limesStatus()).toMatchObject({ synced: true, objects: 5 });
    expect((await limesStatus()).problem).toBeUndefined();
  });

  test("what already runs is taken off, and its room is held again when it goes", async () => {
    const project = aProject("running");
    const servers = [0, 1, 2].map((at) => run(project, flavors.m8, at));
    run(project, flavors.g4, 0);
    run("stranger", flavors.m8, 0);
    for (const amount of [2, 2]) limes.commit(project, "instances_m8", amount);
    const before = await expectTotals(project, 8, 24);
    double.state.deleteServer(servers[2]);
    const after = await expectTotals(project, 16, 16);
    expect(after.map((it) => it.status.host)).toEqual(before.map((it) => it.status.host));

    // It is moved behind Berth's back, and its slot follows.
    double.state.release(hosts[1].provider, servers[1].id);
    double.state.allocate(hosts[0].provider, servers[1].id, { VCPU: 2, MEMORY_MB: 8192 });
    double.state.change(servers[1], { host: hosts[0] });
    await eventually(async () => {
      const used = (await expectTotals(project, 16, 16)).filter(
        (it) => it.status.berth.used.memory,
      );
      expect(used.map((it) => it.status.host)).toEqual(["a", "a"]);
      return true;
    });
  });

  test("a flavor group's memory is cut into slots, around the VMs that run", async () => {
    const project = aProject("group");
    for (const at of [1, 2]) run(project, flavors.g4, at);
    const commitment = limes.commit(project, "hw_version_v2_ram", 46, { unit: "GiB" });
    await expectTotals(project, 38, 8);
    commitment.amount = 10;
    await expectTotals(project, 2, 8);
  });

  test("shrinking, a transfer, a merge and expiry release exactly their part", async () => {
    const [project, buyer] = ["seller", "buyer"].map(aProject);
    run(project, flavors.m8, 1);
    const [kept, sold] = [4, 2].map((amount) => limes.commit(project, "instances_m8", amount));
    await expectTotals(project, 40, 8);
    kept.amount = 3;
    const before = await expectTotals(project, 32, 8);

    limes.transfer(sold, buyer);
    const parts = [await expectTotals(project, 16, 8), await expectTotals(buyer, 16)];
    expect(uidsOf(parts.flat())).toEqual(uidsOf(before));

    kept.status = "superseded";
    const merged = limes.commit(project, "instances_m8", 4);
    expect(uidsOf(await expectTotals(project, 24, 8))).toEqual(
      expect.arrayContaining(uidsOf(parts[0])),
    );
    merged.status = "expired";
    await eventually(async () => (await reservationsOf(berth, project)).length === 0);
    await expectTotals(buyer, 16);
  });

  test("a project that cannot be read loses nothing, and holds up no other", async () => {
    const faults = {
      404: () => ({ status: 404, text: "no such project\n" }),
      500: () => ({ status: 500, text: "internal error\n", headers: { "retry-after": "0.001" } }),
      html: () => ({ text: "<html>" }),
      "cut-short": () => ({ text: '{"commitments": [' }),
      "no-list": () => ({ body: {} }),
      "bad-row": () => ({ body: { commitments: [{ id: 1, amount: "many" }] } }),
      timeout: () => new Promise(() => {}),
    };
    const projects = Object.keys(faults).map((name) => aProject(`fault-${name}`));
    const all = async () => {
      const lists = await Promise.all(projects.map((project) => expectTotals(project, 8)));
      return lists.flat().map(({ metadata }) => metadata);
    };
    for (const project of projects) limes.commit(project, "instances_m8", 1);
    const before = await all();
    for (const [name, reply] of Object.entries(faults)) limes.faults.set(`fault-${name}`, reply);
    limes.commit(aProject("healthy"), "instances_m8", 1);
    await expectTotals("healthy", 8);
    await eventually(async () => /fault-.* \(and 6 others\)$/.test((await limesStatus()).problem));
    expect(await all()).toEqual(before);

    // A new server has no earlier answers to fall back on.
    limes.faults.delete("fault-timeout");
    await berth.stop("SIGKILL");
    berth = await start();
    await limes.readAgain("healthy");
    expect(await all()).toEqual(before);
    limes.faults.clear();
  });

  test("a flavor that is missing is reported, and its slots stay", async () => {
    const project = aProject("flavorless");
    limes.commit(project, "instances_m8", 2);
    limes.commit(project, "hw_version_v2_ram", 20);
    const before = await expectTotals(project, 36);
    double.state.flavors = [];
    await eventually(async () => /^commitment .*: .*no flavor/.test((await limesStatus()).problem));
    await limes.readAgain(project);
    expect(await expectTotals(project, 36)).toEqual(before);
    expect(await berth.get("/metrics")).toMatch(
      /skipped_total{reason="unknown_flavor_group"} [1-9]/,
    );
    double.state.flavors = Object.values(flavors);
  });

  test("kill -9 in the middle of a sync doubles nothing, and moves nothing that was promised", async () => {
    const project = aProject("killed");
    limes.commit(project, "instances_g4", 60);
    const own = async () => {
      const { items } = await berth.get("/apis/cortex.cloud/v1alpha1/reservations");
      return items.filter((it) => it.spec.committedResourceReservation.projectID === project);
    };
    let early = [];
    while (early.length === 0) early = await sleep(5).then(own);
    await berth.stop("SIGKILL");
    berth = await start();
    const items = await expectTotals(project, 240);
    expect(items).toHaveLength(60);
    for (const { metadata, status } of early) {
      const now = items.find((it) => it.metadata.uid === metadata.uid);
      expect(now.status.host).toBe(status?.host ?? now.spec.targetHost);
    }
    expect((await berth.get("/v1/status")).domains[0].drift.overfullHosts).toBe(0);
  });

  return { limes };
}
