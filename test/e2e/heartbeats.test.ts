import { afterEach, expect, test } from "vitest";
import { cleanUp, clientOf, eventually, fileWith, startBerth } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

afterEach(cleanUp);

const leases = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
const strict = aPipeline("strict", { filters: [{ name: "filter_has_enough_capacity" }] });
const impatient = ["--silence-seconds", "1"];

function withAgent(name) {
  const host = aHypervisor(name);
  return { ...host, metadata: { name, annotations: { "berth/status-owner": "agent" } } };
}

const staleCount = async (server) => (await server.get("/v1/status")).domains[0].hosts.stale;

async function beat(server, host) {
  const spec = { holderIdentity: host, renewTime: new Date().toISOString() };
  const renewed = await server.call("PATCH", `${leases}/agent.${host}`, { spec });
  if (renewed.status !== 404) return renewed.status;
  return (await server.call("POST", leases, { metadata: { name: `agent.${host}` }, spec })).status;
}

test("a silent host ranks last until it is heard again, and one without an agent never does", async () => {
  const server = await startBerth({ args: impatient });
  await server.apply(withAgent("quiet"), aHypervisor("plain"), aHypervisor("spare"));
  const order = () => server.nova(aNovaRequest({ quiet: 2, plain: 1 }), "?dryRun=true");
  await eventually(async () => (await staleCount(server)) === 1);
  expect(await order()).toEqual(["plain", "quiet"]);
  await eventually(async () => {
    await beat(server, "quiet");
    return (await order())[0] === "quiet";
  });
});

test("an outage of all agents gives 503 where a strict pipeline would answer nothing", async () => {
  const server = await startBerth({ args: impatient });
  await server.apply(strict, withAgent("a"), aHypervisor("b"), aHypervisor("c"));
  await eventually(async () => (await staleCount(server)) === 1);
  const ask = (hosts) =>
    server.call("POST", "/scheduler/nova/external", aNovaRequest(hosts, { pipeline: "strict" }));
  expect(await ask(["a"])).toMatchObject({
    status: 503,
    body: { message: expect.stringContaining("every agent") },
  });
  expect(await ask(["a", "b"])).toMatchObject({ status: 200, body: { hosts: ["b"] } });
});

test("a restart forgets the Leases, and counts silence from then", async () => {
  const first = await startBerth({ args: impatient });
  await first.apply(withAgent("a"), aHypervisor("b"));
  await beat(first, "a");
  await eventually(async () => (await staleCount(first)) === 1);
  await first.stop("SIGKILL");
  const second = await startBerth({ data: first.data });
  expect((await second.get(leases)).items).toEqual([]);
  expect(await staleCount(second)).toBe(0);
});

test("an agent's token renews its own heartbeat and no other", async () => {
  const { url } = await startBerth({
    args: ["--token-file", fileWith("tokens", "token-for-the-agent agent a")],
  });
  const agent = clientOf(url, { authorization: "Bearer token-for-the-agent" });
  expect([await beat(agent, "a"), await beat(agent, "a"), await beat(agent, "b")]).toEqual([
    201, 200, 403,
  ]);
  expect((await agent.call("POST", leases, { metadata: { name: "berth" } })).status).toBe(403);
});

test("mappings from Cortex's conf.json give a host more room, and go when they are removed", async () => {
  const overcommitMappings = [{ hasTrait: "DENSE", overcommit: { cpu: 4 } }];
  const config = fileWith("conf.json", JSON.stringify({ enabledTasks: [], overcommitMappings }));
  const server = await startBerth({ args: ["--config", config] });
  await server.apply(aHypervisor("a", { status: { traits: ["DENSE"], allocation: { cpu: 32 } } }));
  const fits = async (on) =>
    (await on.place({ resources: { cpu: 8, memory: "1Gi" }, dryRun: true })).hosts.length > 0;
  await eventually(() => fits(server));
  await server.stop();
  const without = await startBerth({ data: server.data });
  await eventually(async () => !(await fits(without)));
});
