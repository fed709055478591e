import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { cleanUp, eventually } from "../support/berth.ts";
import { hypervisors } from "../support/inventory.ts";
import { startFollowedCloud } from "./support/followed-cloud.ts";
import { faults } from "./support/openstack.ts";

// The tests share one cloud and run in order: the first need it empty, and the last breaks a host.

vi.setConfig({ testTimeout: 240_000 });

let lab;
let cloud;
let berth;
let small;
beforeAll(async () => {
  lab = await startFollowedCloud({ hostCount: 3 });
  ({ cloud, berth } = lab);
  small = await cloud.flavor();
}, 600_000);
afterAll(cleanUp);

const hostsOf = (servers) => servers.map(({ host }) => host).sort();

async function inGroup(policy) {
  const body = { server_group: { name: policy, policy } };
  return {
    hints: { group: (await cloud.nova("POST", "/os-server-groups", body)).server_group.id },
  };
}

async function bootOnFirstChoice(flavor, more = {}) {
  const server = await cloud.boot(flavor, more);
  await lab.expectOnFirstChoice(server);
  return server;
}

const usableMb = 262_144 - 512;

test("a batch that is too large leaves nothing behind", async () => {
  const failed = await lab.batch(await cloud.flavor({ ram: usableMb }), 4);
  expect(new Set(failed.map(({ status }) => status))).toEqual(new Set(["ERROR"]));
  await lab.expectInStep();
});

test("a batch that exactly fills the cloud succeeds", async () => {
  const servers = await lab.batch(await cloud.flavor({ ram: usableMb / 2 }), 6);
  for (const server of servers) await lab.expectOnFirstChoice(server);
  expect(hostsOf(servers)).toEqual([...cloud.hosts, ...cloud.hosts].sort());
  await lab.expectInStep();
  await lab.empty();
  await lab.expectInStep();
});

test("plain servers, and those from a volume or with overrides, go where Berth packs them", async () => {
  const volume = { boot_index: 0, uuid: crypto.randomUUID(), source_type: "volume" };
  const fromVolume = {
    imageRef: "",
    block_device_mapping_v2: [{ ...volume, destination_type: "volume" }],
  };
  const overridden = { vcpus: 500, extraSpecs: { "resources:VCPU": "1" } };
  const servers = [
    await bootOnFirstChoice(small),
    await bootOnFirstChoice(await cloud.flavor({ disk: 9000 }), fromVolume),
    await bootOnFirstChoice(await cloud.flavor(overridden)),
  ];
  expect(new Set(hostsOf(servers)).size).toBe(1);
  await lab.expectInStep();
});

test("in a zone, with a trait, and with pinned NUMA cells on huge pages", async () => {
  const zone = { aggregate: { name: "east", availability_zone: "east" } };
  const { aggregate } = await cloud.nova("POST", "/os-aggregates", zone);
  await cloud.nova("POST", `/os-aggregates/${aggregate.id}/action`, {
    add_host: { host: "node002" },
  });
  const { uuid } = (await lab.providers()).find(({ name }) => name === "node003");
  const path = `/resource_providers/${uuid}/traits`;
  await cloud.placement("PUT", "/traits/CUSTOM_GOLD");
  const current = await cloud.placement("GET", path);
  await cloud.placement("PUT", path, { ...current, traits: [...current.traits, "CUSTOM_GOLD"] });
  await eventually(async () => {
    const [, second, third] = (await berth.get(hypervisors)).items;
    const isZoned = second.metadata.labels["topology.kubernetes.io/zone"] === "east";
    return isZoned && third.status.traits.includes("CUSTOM_GOLD");
  });

  expect((await bootOnFirstChoice(small, { availability_zone: "east" })).host).toBe("node002");
  const gold = await cloud.flavor({ extraSpecs: { "trait:CUSTOM_GOLD": "required" } });
  expect((await bootOnFirstChoice(gold)).host).toBe("node003");
  const extraSpecs = {
    "hw:numa_nodes": "2",
    "hw:cpu_policy": "dedicated",
    "hw:mem_page_size": "2MB",
  };
  await bootOnFirstChoice(await cloud.flavor({ vcpus: 4, extraSpecs }));
  await lab.expectInStep();
});

test("an affinity batch stays together", async () => {
  const group = await inGroup("affinity");
  const servers = await lab.batch(small, 2, group);
  for (const server of servers) await lab.expectOnFirstChoice(server);
  expect(new Set(hostsOf(servers)).size).toBe(1);
  await lab.expectInStep();
  await eventually(async () => {
    const { status } = await berth.get(`${hypervisors}/${servers[0].host}`);
    const { id, tenant_id: project } = servers[0];
    const wanted = { id, flavor: small, project, group: group.hints.group };
    expect(status.berth.servers).toContainEqual(wanted);
    return true;
  });
});

test("a concurrent burst into an anti-affinity group never shares a host", async () => {
  const group = await inGroup("anti-affinity");
  const ids = await Promise.all(Array.from({ length: 5 }, () => cloud.create(small, group)));
  const servers = [];
  for (const id of ids) servers.push(await cloud.settled(id));
  const placed = servers.filter(({ status }) => status === "ACTIVE");
  expect(hostsOf(placed)).toEqual(cloud.hosts);
  // So it was Berth that kept them apart, and not the late check on the compute hosts.
  for (const server of placed) await lab.expectOnFirstChoice(server);
  await lab.expectInStep();
});

test("on resize, rebuild and live migration", async () => {
  const { id } = await cloud.boot(small);
  const flavorRef = await cloud.flavor({ vcpus: 4 });
  await lab.expectOnFirstChoice(await cloud.act(id, { resize: { flavorRef } }), "VERIFY_RESIZE");
  await lab.expectInStep();
  await cloud.act(id, { confirmResize: null });
  await eventually(async () => (await cloud.server(id)).status === "ACTIVE");

  const rebuilt = await cloud.act(id, { rebuild: { imageRef: crypto.randomUUID() } });
  const [latest] = (await berth.get(`/v1/decisions?workloadId=${id}`)).items;
  expect([latest.intent, latest.host, rebuilt.status]).toEqual(["rebuild", rebuilt.host, "ACTIVE"]);
  const moved = await cloud.liveMigrate(id);
  expect(moved.host).not.toBe(rebuilt.host);
  await lab.expectOnFirstChoice(moved);
  await lab.expectInStep();
});

test("a failed build, a rolled-back migration and a server deleted at once leave no claim", async () => {
  expect((await cloud.boot(small, { metadata: faults.buildFails() })).status).toBe("ERROR");
  await lab.expectInStep();

  const { id, host } = await cloud.boot(small, { metadata: faults.migrationRollsBack() });
  expect((await cloud.liveMigrate(id)).host).toBe(host);
  await lab.expectInStep();

  await cloud.remove(await cloud.create(small));
  // The scheduler takes the requests in turn, so after this one it is done with that server.
  await cloud.boot(small);
  await lab.expectInStep();
});

test("on evacuation", async () => {
  const { id, host } = await cloud.boot(small);
  const [service] = (await cloud.nova("GET", `/os-services?host=${host}`)).services;
  await cloud.nova("PUT", `/os-services/${service.id}`, { forced_down: true });
  const evacuated = await cloud.act(id, { evacuate: {} });
  expect(evacuated.host).not.toBe(host);
  await lab.expectOnFirstChoice(evacuated);
  await lab.expectInStep();
  await eventually(async () => (await berth.get("/v1/status")).domains[0].hosts.closed === 1);
});
