import { afterAll, expect, test } from "vitest";
import { cleanUp, eventually, fileWith, startBerth } from "../support/berth.ts";
import { startMigratingDouble, startMoving } from "../support/moves.ts";
import { aNovaRequest } from "../support/nova.ts";
import { inventoryOf, smallFlavor } from "../support/openstack-state.ts";
import { aHypervisor } from "../support/resources.ts";

afterAll(cleanUp);

const resources = { cpu: 2, memory: "48Gi" };
const remedyOf = (id) => `/v1/decisions/${id}/remedy`;

/** Two hosts of 64Gi, each half full, so that 48Gi fit after one move. */
async function startFragmented() {
  const double = await startMigratingDouble();
  const inventories = {
    VCPU: inventoryOf(64),
    MEMORY_MB: inventoryOf(65_536),
    DISK_GB: inventoryOf(1000),
  };
  const flavor = { ...smallFlavor, ram: 32_768 };
  const servers = ["a", "b"].map((name) =>
    double.state.addServer(double.state.addHost(name, { inventories }), { flavor }),
  );
  const berth = await startMoving(double);
  await eventually(async () => {
    const { body } = await berth.call("POST", "/v1/capacity", { resources, without: ["a", "b"] });
    return body.without?.workloads === 2;
  });
  const remedy = async (id, body = {}) => (await berth.call("POST", remedyOf(id), body)).body;
  return { double, servers, berth, remedy };
}

test("explain shows a remedy, and once it is applied only the refused VM gets the room", async () => {
  const { double, servers, berth, remedy } = await startFragmented();
  expect((await berth.place({ id: "big", resources })).hosts).toEqual([]);
  const shown = await berth.cli(["explain", "big"]);
  expect(shown.stdout).toMatch(
    /^Refused big.*Remedy\n +After 1 move, big fits on a:.* a +b\n.*Nothing has moved/s,
  );
  expect(double.migrations.accepted).toEqual([]);

  const stop = double.stopBefore(servers[0], "moved");
  const applied = await berth.cli(["explain", "big", "--apply", "-o", "json"]);
  const { plan, heldUntil } = JSON.parse(applied.stdout).remedy;
  await stop.reached;
  expect(await remedy("big", { apply: true })).toMatchObject({
    outcome: "under-way",
    plan,
    heldUntil,
  });
  expect((await berth.fleet()).drift.overfullHosts).toBe(0);
  expect((await berth.place({ id: "big", resources })).hosts).toEqual([]);
  stop.release();

  await eventually(async () => (await remedy("big")).outcome === "fits");
  expect((await berth.place({ id: "rival", resources })).hosts).toEqual([]);
  expect((await berth.place({ id: "big", resources })).hosts).toEqual(["a"]);
  expect((await berth.call("DELETE", remedyOf("big"))).body.released).toBe(false);
  expect(double.migrations.accepted).toHaveLength(1);
});

test("room made for a server that Nova gave up passes to its project's next one", async () => {
  const { berth, remedy } = await startFragmented();
  const create = (id, project_id) =>
    berth.nova(aNovaRequest(["a", "b"], { id, vcpus: 2, memoryMb: 49_152, spec: { project_id } }));
  expect(await create("first", "shop")).toEqual([]);
  const { host } = await remedy("first", { apply: true });
  await eventually(async () => (await remedy("first")).outcome === "fits");
  expect(await create("stranger", "other")).toEqual([]);
  expect(await create("second", "shop")).toEqual([host]);
  expect((await remedy("first")).heldUntil).toBeUndefined();
});

test("a server that Berth was never asked about gets a remedy, which outlives the server", async () => {
  const { double, berth, remedy } = await startFragmented();
  const flavor = { ...smallFlavor, vcpus: 2, ram: 49_152 };
  const refusal = { name: "big", status: "ERROR", fault: "No valid host", taskState: null };
  const server = double.state.addServer(undefined, { ...refusal, flavor });
  const { stdout } = await berth.cli(["explain", "big", "--apply"]);
  expect(stdout).toMatch(/^Reconstruction.*After 1 move.*next VM of this size that project-a/s);
  await eventually(async () => (await remedy(server.id)).outcome === "fits");
  const { host, heldUntil } = await remedy("big");
  expect(heldUntil).toBeDefined();

  double.state.deleteServer(server);
  const create = (id, project_id) =>
    berth.nova(aNovaRequest(["a", "b"], { id, vcpus: 2, memoryMb: 49_152, spec: { project_id } }));
  expect(await create("stranger", "other")).toEqual([]);
  expect(await create("second", "project-a")).toEqual([host]);
});

test("room that is not taken is given up, on request or in time", async () => {
  const { double, servers, berth, remedy } = await startFragmented();
  await berth.place({ id: "big", resources });
  const stop = double.stopBefore(servers[0], "moved");
  await remedy("big", { apply: true });
  await stop.reached;
  const { stdout } = await berth.cli(["explain", "big", "--cancel"]);
  expect(stdout).toContain("Cancelled 0 moves, and gave the room up. 1 had started");
  stop.release();
  await eventually(async () => (await berth.place({ resources, dryRun: true })).hosts.length > 0);

  const other = await startFragmented();
  await other.berth.place({ id: "big", resources });
  expect(await other.remedy("big", { apply: true, holdSeconds: 1 })).toHaveProperty("heldUntil");
  await eventually(async () => (await other.berth.place({ resources })).hosts.length > 0);
});

test("it tells none found from none possible, and only an operator with a cloud may apply", async () => {
  const tokens = fileWith("tokens", "boss-token-7f3a9c41\nreader-token-7f3a9c41 reader\n");
  const berth = await startBerth({ args: ["--token-file", tokens] });
  const post = async (token, path, body) =>
    (await berth.call("POST", path, body, { authorization: `Bearer ${token}-token-7f3a9c41` }))
      .body;
  const aHost = (name) => {
    const allocation = { cpu: 4, memory: "80Gi" };
    return aHypervisor(name, {
      status: { allocation, instances: [{ id: `on-${name}`, resources: allocation }] },
    });
  };
  await post("boss", "/v1/apply", { items: [aHost("a"), aHost("b")] });
  for (const [gib, outcome, why] of [
    [64, "not-found", /2 of those in its way fit nowhere else/],
    [100, "impossible", /all of az-a has 96Gi of memory free, and it needs 100Gi/],
    [200, "impossible", /has 128Gi of memory in all/],
  ]) {
    await post("boss", "/v1/placements", {
      id: `vm${gib}`,
      resources: { cpu: 1, memory: `${gib}Gi` },
    });
    const answer = await post("reader", remedyOf(`vm${gib}`), {});
    expect(answer).toMatchObject({ outcome, moves: [], why: expect.stringMatching(why) });
  }
  await post("boss", "/v1/placements", { id: "placed", resources });
  for (const [token, id, body, code, message] of [
    ["reader", "vm64", { apply: true }, 403, /dry runs/],
    ["boss", "vm64", { apply: true }, 409, /--cloud and --allow-moves/],
    ["boss", "vm64", { maxMoves: 21 }, 400, /maxMoves/],
    ["boss", "placed", {}, 409, /was not refused/],
    ["boss", "nobody", {}, 404, /no decision/],
  ]) {
    const refusal = await post(token, remedyOf(id), body);
    expect(refusal).toMatchObject({ code, message: expect.stringMatching(message) });
  }
});
