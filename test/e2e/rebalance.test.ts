import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, fileWith, startBerth } from "../support/berth.ts";
import { deschedulings, startMigratingDouble, startMoving } from "../support/moves.ts";
import { smallFlavor } from "../support/openstack-state.ts";
import { aHypervisor } from "../support/resources.ts";

afterAll(cleanUp);

const flavor = { ...smallFlavor, ram: 32_768 };

let double;
let berth;
let servers;
beforeAll(async () => {
  double = await startMigratingDouble("a", "b", "c");
  servers = Array.from({ length: 6 }, () => double.state.addServer(double.hosts.a, { flavor }));
  double.state.change(servers[0], { status: "SUSPENDED" });
  double.state.addMigration(servers[1], { status: "completed" });
  berth = await startMoving(double, { args: ["--max-moves", "1"] });
});

const rebalance = async (body) => (await berth.call("POST", "/v1/rebalance", body)).body;
const countsByHost = () =>
  ["a", "b", "c"].map((name) => servers.filter(({ host }) => host.name === name).length);

async function phasesOf(plan) {
  const { items } = await berth.get(`${deschedulings}?labelSelector=berth/plan=${plan}`);
  return items.map(({ status }) => status?.berth.phase).sort();
}

test("a plan leaves out the VMs that must stay, and moves nothing", async () => {
  const { code, stdout } = await berth.cli(["rebalance"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/After 4 moves: load from 25% to 25%.*1 recently-moved.*Nothing has/s);
  for (const { id } of servers.slice(0, 2)) expect(stdout).not.toContain(id);
  expect(await rebalance({ maxMoves: 1 })).toMatchObject({ moves: [{ from: "a" }], limited: true });
  expect((await rebalance({ minGain: 0.2 })).moves).toEqual([]);
  expect(double.migrations.accepted).toEqual([]);
});

test("one plan is made at a time, and none is applied for a caller who has left", async () => {
  let isAsked = false;
  double.intercept = ({ url }) => {
    if (!url.pathname.endsWith("/allocation_candidates")) return undefined;
    isAsked = true;
    return new Promise(() => {});
  };
  const caller = new AbortController();
  const request = { method: "POST", body: '{"apply": true}', signal: caller.signal };
  const call = fetch(`${berth.url}/v1/rebalance`, request).catch(() => {});
  await eventually(() => isAsked);
  expect((await rebalance({})).message).toMatch(/another rebalancing is being planned/);
  caller.abort();
  await call;
  double.intercept = () => undefined;
  expect(await eventually(async () => (await rebalance({})).moves)).toHaveLength(4);
  expect(double.migrations.accepted).toEqual([]);
});

test("a cancel starts nothing more, not even a retry, and frees the room", async () => {
  const stops = servers.map((server) => double.stopBefore(server, "moved"));
  const { plan } = await rebalance({ apply: true });
  await Promise.race(stops.map(({ reached }) => reached));
  await eventually(async () => (await phasesOf(plan)).length === 4);
  expect((await berth.call("DELETE", "/v1/rebalance")).body).toEqual({ cancelled: 3, running: 1 });
  for (const { release } of stops) release("rolled back");
  await eventually(
    async () => expect(await phasesOf(plan)).toEqual(Array(4).fill("Cancelled")) ?? true,
  );
  await berth.holdsNothing();
  expect(double.migrations.accepted).toHaveLength(1);
  for (const server of servers) double.script(server, () => undefined);
  await eventually(async () => (await rebalance({ cooldownSeconds: 0 })).before.hostsInUse === 1);
});

test("an applied plan evens the load, and a second run plans nothing", async () => {
  const { stdout } = await berth.cli(["rebalance", "--apply", "--cooldown", "0", "-o", "json"]);
  const { plan, moves } = JSON.parse(stdout);
  expect(moves).toHaveLength(4);
  expect((await rebalance({ cooldownSeconds: 0 })).moves).toEqual([]);
  await berth.holdsNothing();
  expect(await phasesOf(plan)).toEqual(Array(4).fill("Succeeded"));
  expect(countsByHost()).toEqual([2, 2, 2]);
  expect((await rebalance({ cooldownSeconds: 0 })).moves).toEqual([]);
});

test("hosts are emptied, but not by moving the same VMs again at once", async () => {
  expect((await rebalance({ goal: "empty" })).moves).toEqual([]);
  const { after } = await rebalance({ goal: "empty", cooldownSeconds: 0, apply: true });
  expect(after.hostsInUse).toBe(1);
  await berth.holdsNothing();
  expect(countsByHost()).toEqual([6, 0, 0]);
});

test("what cannot be done is refused with the reason", async () => {
  const tokens = fileWith("tokens", "boss-token-7f3a9c41\nreader-token-7f3a9c41 reader\n");
  const plain = await startBerth({ args: ["--token-file", tokens] });
  const post = (token, body, path = "/v1/rebalance") =>
    plain.call("POST", path, body, { authorization: `Bearer ${token}-token-7f3a9c41` });
  await post("boss", { items: [aHypervisor("a")] }, "/v1/apply");
  for (const [token, body, code, message] of [
    ["boss", { apply: true }, 409, /--cloud and --allow-moves/],
    ["boss", { zone: "mars" }, 400, /unknown zone "mars"/],
    ["boss", { apply: true, maxMoves: 1001 }, 400, /at most 1000/],
    ["reader", { apply: true }, 403, /dry runs/],
  ]) {
    const { body: refusal } = await post(token, body);
    expect(refusal).toMatchObject({ code, message: expect.stringMatching(message) });
  }
  expect((await post("reader", {})).body.moves).toEqual([]);
});
