import { afterAll, beforeAll, expect, test } from "vitest";
import { hostAnswer, hostList } from "../../src/features/fleet/formats.ts";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { aHypervisor, aReservation } from "../support/resources.ts";

const GiB = 2 ** 30;
const use = { cpu: 4, memory: "16Gi" };
const novaName = "Node_A.example";

let server;
afterAll(cleanUp);
beforeAll(async () => {
  server = await startBerth();
  const a = aHypervisor("a", {
    spec: { overcommit: { cpu: 2 } },
    status: {
      allocation: use,
      cells: [{ cellID: 0, capacity: { cpu: 32, memory: "128Gi" }, allocation: use }],
      instances: [{ id: "old", resources: use, berth: { cells: [{ cellID: 0, resources: use }] } }],
      berth: { servers: [{ id: "old", project: "shop" }] },
      traits: ["HW_CPU_X86_AVX2"],
      conditions: [{ type: "Ready", status: "True" }],
    },
  });
  a.metadata.annotations = { "berth/nova-host": novaName };
  const others = Array.from({ length: 300 }, (_, at) => aHypervisor(`b${at}`, { zone: "az-b" }));
  await server.apply(a, ...others, aReservation("kept", { host: novaName }));
  await server.place({ id: "new", zone: "az-a", resources: { cpu: 2, memory: "8Gi" } });
});

test("the list tells used, held and free apart", async () => {
  const { items, complete } = hostList.parse(await server.get("/v1/hosts"));
  expect([complete, items.length]).toEqual([true, 301]);
  expect(items[0]).toEqual({
    ...{ name: novaName, zone: "az-a", state: "live", workloadCount: 1 },
    capacity: { cpu: 64, memory: 128 * GiB },
    used: { cpu: 4, memory: 16 * GiB },
    held: { cpu: 10, memory: 40 * GiB },
    free: { cpu: 50, memory: 72 * GiB },
  });
});

test("a host has its cells, workloads, holds, traits and conditions", async () => {
  const answer = hostAnswer.parse(await server.get(`/v1/hosts/${novaName}`));
  expect(answer).toMatchObject({
    physical: { cpu: 32 },
    cells: [{ id: 0, used: { cpu: 4 } }],
    workloads: [{ id: "old", resources: { cpu: 4 }, cells: [0], project: "shop" }],
    holds: [
      { kind: "claim", id: "new", resources: { cpu: 2 } },
      { kind: "reservation", id: "kept", vacant: { cpu: 8, memory: 32 * GiB } },
    ],
    traits: ["HW_CPU_X86_AVX2"],
    resource: { kind: "Hypervisor", name: "a" },
    conditions: [{ type: "Ready", status: "True" }],
  });
  const { resource: _, conditions: __, ...detail } = answer;
  expect((await server.get("/v1/hosts?detail=true")).items[0]).toEqual(detail);
});

test("a later call gets only what has changed, and a foreign version everything", async () => {
  const { version } = await server.get("/v1/hosts");
  const changes = () => server.get(`/v1/hosts?since=${version}`);
  expect(await changes()).toEqual({ version, complete: false, items: [], removed: [] });
  await server.call("DELETE", "/apis/kvm.cloud.sap/v1/hypervisors/b7");
  await eventually(async () => (await changes()).removed.length > 0);
  const { hosts } = await server.place({ zone: "az-b", resources: use });
  expect(await changes()).toMatchObject({ items: [{ name: hosts[0] }], removed: ["b7"] });
  expect(await server.get("/v1/hosts?since=other.1")).toMatchObject({ complete: true });
});

test.each([
  ["/v1/hosts/nobody", 404, 'has no host "nobody" in the domain nova'],
  ["/v1/hosts?domain=pods", 404, "does not schedule pods"],
  ["/v1/hosts?domain=boats", 400, "domain"],
])("%s is refused", async (path, code, words) => {
  const { body } = await server.call("GET", path);
  expect(body).toMatchObject({ code, message: expect.stringContaining(words) });
});

test("without tokens, the caller is an operator", async () => {
  expect(await server.get("/v1/whoami")).toEqual({ role: "operator" });
});
