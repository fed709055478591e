import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { cleanUp, clientOf, eventually, fileWith, startBerth } from "../support/berth.ts";
import { aHypervisor } from "../support/resources.ts";
import { faults, startOpenStack } from "./support/openstack.ts";
import { freePorts } from "./support/programs.ts";

vi.setConfig({ testTimeout: 180_000 });

// The site's weighers want the hosts in this order. Berth knows the first to be full and has
// never heard of the second, so it answers with the third and then the second.
const [novasChoice, alternate, berthsChoice] = ["node001", "node002", "node003"];
const fleet = [
  aHypervisor(novasChoice, { status: { allocation: { cpu: 32, memory: "128Gi" } } }),
  aHypervisor(berthsChoice),
];

const [operator, scheduler] = [randomUUID(), randomUUID()];
let cloud;
let flavor;
let port;
let tokenFile;
let server;
let berth;
let logStart = 0;

async function replaceBerth(args = [], hosts = fleet) {
  await server?.stop("SIGKILL");
  const tokens = fileWith("tokens", `${operator}\n${scheduler} scheduler\n`);
  server = await startBerth({
    args: ["--listen", `127.0.0.1:${port}`, "--token-file", tokens, ...args],
  });
  berth = clientOf(server.url, { authorization: `Bearer ${operator}`, connection: "close" });
  if (hosts.length > 0) await berth.apply(...hosts);
}

beforeAll(async () => {
  [port] = await freePorts(1);
  await replaceBerth();
  tokenFile = fileWith("token", `${scheduler}\n`);
  cloud = await startOpenStack({
    hostCount: 3,
    berth: { url: server.url, token_file: tokenFile, timeout: 6, breaker_seconds: 6 },
  });
  flavor = await cloud.flavor({ vcpus: 1, ram: 512, disk: 1 });
  for (const [host, weight] of Object.entries({ [novasChoice]: "1000", [alternate]: "100" })) {
    const { aggregate } = await cloud.nova("POST", "/os-aggregates", { aggregate: { name: host } });
    const path = `/os-aggregates/${aggregate.id}/action`;
    await cloud.nova("POST", path, { add_host: { host } });
    await cloud.nova("POST", path, {
      set_metadata: { metadata: { ram_weight_multiplier: weight } },
    });
  }
}, 900_000);

beforeEach(() => {
  logStart = cloud.novaLog().length;
});

afterAll(cleanUp);

const logged = (part) =>
  eventually(() => expect(cloud.novaLog().slice(logStart).join("\n")).toContain(part) ?? true);

async function lastIntent(id) {
  const found = cloud
    .novaLog()
    .join("\n")
    .matchAll(new RegExp(`decision (\\S+) for ${id}`, "g"));
  return (await berth.explain([...found].at(-1)[1])).workload.intent;
}

async function bootsOn(host, more = {}) {
  const vm = await cloud.boot(flavor, more);
  expect(vm).toMatchObject({ status: "ACTIVE", host });
  return vm;
}

test("Nova takes Berth's first host, and logs the decision", async () => {
  const { id } = await bootsOn(berthsChoice);
  await logged(`Berth decision ${(await berth.explain(id)).id} for ${id}: kept 2 of 3 hosts`);
});

test("a veto of the only host is No valid host", async () => {
  const vm = await cloud.boot(flavor, { host: novasChoice });
  expect([vm.status, vm.fault.message]).toEqual(["ERROR", expect.stringMatching(/^No valid host/)]);
  await logged(`${vm.id}: kept 0 of 1 hosts`);
});

test("Berth is told why a server is scheduled again", async () => {
  const { id } = await bootsOn(berthsChoice);
  await cloud.act(id, { rebuild: { imageRef: randomUUID() } });
  expect(await lastIntent(id)).toBe("rebuild");
  expect(await cloud.liveMigrate(id)).toMatchObject({ host: alternate });
  expect(await lastIntent(id)).toBe("live_migration");
  expect(await cloud.act(id, { migrate: null })).toMatchObject({ host: berthsChoice });
  expect(await lastIntent(id)).toBe("resize");
});

test("with its token refused Nova chooses, and a new token needs no restart", async () => {
  const wrong = randomUUID();
  writeFileSync(tokenFile, wrong);
  await bootsOn(novasChoice).finally(() => writeFileSync(tokenFile, scheduler));
  await logged("Nova chooses: HTTP 401");
  await bootsOn(berthsChoice);
  expect(cloud.novaLog().join("\n")).not.toMatch(new RegExp(`${wrong}|${scheduler}`));
});

test("while Berth hangs, Nova chooses", async () => {
  server.child.kill("SIGSTOP");
  await bootsOn(novasChoice).finally(() => server.child.kill("SIGCONT"));
  await logged("Nova chooses: no answer within 6 s");
  await bootsOn(berthsChoice);
});

test("a move goes on while Berth is not ready, and its request holds no secret", async () => {
  const { id } = await bootsOn(berthsChoice);
  await server.stop();
  let sent = "";
  const unready = createServer(async (request, response) => {
    sent = await text(request);
    response.writeHead(503).end();
  });
  await once(unready.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void unready.close());

  expect(await cloud.liveMigrate(id)).toMatchObject({ status: "ACTIVE", host: novasChoice });
  const { instanceActions } = await cloud.nova("GET", `/servers/${id}/os-instance-actions`);
  const { context, spec } = JSON.parse(sent);
  expect(context.request_id).toBe(instanceActions[0].request_id);
  expect(spec["nova_object.data"].scheduler_hints.source_host).toEqual([berthsChoice]);
  expect(sent).toContain('"CellMapping"');
  // The cell's two addresses, and the start of every token of Keystone's.
  expect(sent).not.toMatch(/sqlite:|fake:|gAAAA/);
});

test("with Berth stopped the breaker opens, and a fresh Berth closes it", async () => {
  await server.stop();
  await cloud.create(flavor, { name: "batch", min_count: 4 });
  await logged("circuit breaker opened");
  await logged("Nova chooses: the circuit breaker is open");
  const { servers } = await cloud.nova("GET", "/servers?name=batch");
  expect(servers).toHaveLength(4);
  for (const { id } of servers) {
    expect(await cloud.settled(id)).toMatchObject({ status: "ACTIVE", host: novasChoice });
  }

  // It knows no host yet, and so must refuse none.
  await replaceBerth([], []);
  const isClosed = () => cloud.novaLog().some((it) => it.includes("circuit breaker closed"));
  while (!isClosed()) await bootsOn(novasChoice);
  await logged("kept 3 of 3 hosts");
  await berth.apply(...fleet);
  await bootsOn(berthsChoice);
});

test("in shadow mode Nova takes a host that Berth would veto, until it is lifted", async () => {
  await replaceBerth(["--shadow"]);
  const { id, tenant_id } = await bootsOn(novasChoice);
  await logged(`${id}: shadow mode`);
  expect(await berth.get("/v1/shadow-report")).toMatchObject({ vetoes: [{ workloadId: id }] });
  await berth.apply({
    apiVersion: "scheduling.berth/v1alpha1",
    kind: "ShadowExemption",
    metadata: { name: "pilots" },
    spec: { projects: [tenant_id] },
  });
  await bootsOn(berthsChoice);
});

// These two come last, since Nova remembers a failed build and an evacuated host.
test("a failed build goes to Berth's second host, not to the one it vetoed", async () => {
  await replaceBerth();
  await bootsOn(alternate, { metadata: faults.buildFails(berthsChoice) });
});

test("an evacuation is named as one", async () => {
  const { id } = await bootsOn(alternate, { host: alternate });
  const { services } = await cloud.nova("GET", `/os-services?host=${alternate}`);
  await cloud.nova("PUT", `/os-services/${services[0].id}`, { forced_down: true });
  expect(await cloud.act(id, { evacuate: {} })).toMatchObject({ host: berthsChoice });
  expect(await lastIntent(id)).toBe("evacuate");
});
