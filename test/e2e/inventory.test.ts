import { afterEach, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { hypervisors, startDouble, startFollowing } from "../support/inventory.ts";
import { aNovaRequest, numaTopology } from "../support/nova.ts";
import { inventoryOf } from "../support/openstack-state.ts";

afterEach(cleanUp);

const isCompute = ({ url }) => url.pathname.startsWith("/compute");

test("fills a Hypervisor from a provider tree, and leaves out shared pools and other drivers", async () => {
  const double = await startDouble();
  const { state } = double;
  const host = state.addHost("Rack_1.Node", {
    traits: ["CUSTOM_GOLD"],
    inventories: {
      VCPU: inventoryOf(34, { reserved: 2, allocation_ratio: 4 }),
      PCPU: inventoryOf(8),
      MEMORY_MB: inventoryOf(66560, { reserved: 1024, allocation_ratio: 0.5 }),
    },
  });
  const [gpu] = [0, 1].map((n) =>
    state.addProvider(`gpu${n}`, {
      parent: host.provider,
      inventories: { VGPU: inventoryOf(4) },
      traits: ["CUSTOM_A100"],
    }),
  );
  const zone = state.addAggregate("zone", [host.name], { availability_zone: "Hall 1" });
  const pool = state.addProvider("ceph", {
    inventories: { DISK_GB: inventoryOf(10_000) },
    aggregates: [zone.uuid],
  });
  const server = state.addServer(host, { resources: { VCPU: 2, MEMORY_MB: 4096 } });
  state.allocate(gpu, server.id, { VGPU: 1 });
  state.allocate(pool, server.id, { DISK_GB: 20 });
  const group = state.addGroup("affinity", [server.id]);
  state.addHost("ironic", { type: "ironic" });
  const berth = await startFollowing(double);

  const { items } = await berth.get(hypervisors);
  expect(items).toHaveLength(1);
  const [{ metadata, status }] = items;
  expect(metadata.annotations).toMatchObject({
    "berth/nova-host": "Rack_1.Node",
    "berth/status-owner": "inventory",
  });
  expect(status.capacity).toEqual({ cpu: "32", pcpu: "8", memory: "64Gi", VGPU: "8" });
  expect(status.effectiveCapacity).toEqual({ cpu: "128", pcpu: "8", memory: "32Gi", VGPU: "8" });
  expect(status.allocation).toEqual({ cpu: "2", pcpu: "0", memory: "4Gi", VGPU: "1" });
  expect(status.instances).toMatchObject([{ id: server.id, resources: { VGPU: "1" } }]);
  expect(status.berth.servers).toEqual([
    { id: server.id, flavor: "small", project: "project-a", group: group.id },
  ]);

  const offer = (more) => berth.nova(aNovaRequest([host.name, "ironic"], more), "?dryRun=true");
  const both = [host.name, "ironic"];
  expect(await offer({ spec: { availability_zone: "Hall 1" } })).toEqual(both);
  expect(await offer({ spec: { availability_zone: "other" } })).toEqual(["ironic"]);
  expect(await offer({ extraSpecs: { "trait:CUSTOM_A100": "required" } })).toEqual(both);
  expect(await offer({ extraSpecs: { "trait:CUSTOM_A100": "forbidden" } })).toEqual(both);
  expect(await offer({ extraSpecs: { "resources:VGPU": "7" } })).toEqual(both);
  expect(await offer({ extraSpecs: { "resources:VGPU": "8" } })).toEqual(["ironic"]);
  expect(await offer({ extraSpecs: { "resources:CUSTOM_SHARED": "1" } })).toEqual(both);
  const overridden = { memoryMb: 99_999, extraSpecs: { "resources:MEMORY_MB": "0" } };
  expect(await offer(overridden)).toEqual(both);
  const pinned = (cpus) => numaTopology(1, { cpus, cpu_policy: "dedicated", pagesize: 2048 });
  expect(await offer({ vcpus: 8, spec: { numa_topology: pinned(8) } })).toEqual(both);
  expect(await offer({ vcpus: 9, spec: { numa_topology: pinned(9) } })).toEqual(["ironic"]);
});

test("follows changes, writes nothing without one, and deletes only on Placement's word", async () => {
  const double = await startDouble();
  const { state } = double;
  const [a, b] = ["a", "b"].map((name) => state.addHost(name));
  const server = state.addServer(a, { updatedAt: 0 });
  const berth = await startFollowing(double);
  const polls = () => double.calls.filter((it) => it.endsWith("/resource_providers")).length;
  const afterPolls = (count, from = polls()) => eventually(() => polls() > from + count);
  const before = await berth.get(hypervisors);
  await afterPolls(6);
  expect(await berth.get(hypervisors)).toEqual(before);

  state.deleteServer(server);
  a.status = "disabled";
  await eventually(async () => (await berth.hypervisor("a")).status.numInstances === 0);
  await eventually(async () => (await berth.fleet()).hosts.closed === 1);

  state.hosts.delete("b");
  await afterPolls(35);
  expect(await berth.names()).toEqual(["a", "b"]);
  state.providers.delete(b.provider.uuid);
  await eventually(async () => expect(await berth.names()).toEqual(["a"]));
});

test("overcommit is a hand-set value, else a mapping, else Nova's", async () => {
  const double = await startDouble();
  double.state.addHost("plain");
  double.state.addHost("gold", { traits: ["CUSTOM_GOLD"] });
  const berth = await startFollowing(double, {
    args: ["--overcommit-mapping", "CUSTOM_GOLD:cpu=2"],
  });
  const hasCpus = (name, cpu) =>
    eventually(async () => (await berth.hypervisor(name)).status.effectiveCapacity.cpu === cpu);
  await hasCpus("plain", "128");
  await hasCpus("gold", "64");
  await berth.patch("gold", { spec: { overcommit: { cpu: 3 } } });
  await hasCpus("gold", "96");
});

test("an agent's object takes the host over, keeps its figures and gets the rest", async () => {
  const double = await startDouble();
  double.state.addHost("node1", { traits: ["CUSTOM_GOLD"] });
  const berth = await startFollowing(double);
  await berth.patch("node1", { spec: { allowedProjects: ["project"] } });
  const capacity = { cpu: "8", memory: "64Gi" };
  await berth.apply({
    apiVersion: "kvm.cloud.sap/v1",
    kind: "Hypervisor",
    metadata: { name: "node1.example.com", annotations: { "berth/status-owner": "agent" } },
    status: { capacity, effectiveCapacity: capacity },
  });
  await eventually(async () => expect(await berth.names()).toEqual(["node1.example.com"]));
  const { metadata, spec, status } = await berth.hypervisor("node1.example.com");
  expect(metadata.annotations["berth/status-owner"]).toBe("agent");
  expect(spec.allowedProjects).toEqual(["project"]);
  expect(status).toMatchObject({ capacity, traits: ["COMPUTE_NODE", "CUSTOM_GOLD"] });
  // The agent's 8 CPUs at Nova's ratio of 4.
  const offer = (vcpus) => berth.nova(aNovaRequest(["node1"], { vcpus }), "?dryRun=true");
  expect([await offer(32), await offer(33)]).toEqual([["node1"], []]);
});

test("a failing sync keeps the figures, says so, and refuses nothing on them", async () => {
  const double = await startDouble();
  const host = double.state.addHost("a");
  double.state.addServer(host);
  const berth = await startFollowing(double, { args: ["--cloud-stale-seconds", "3"] });
  const tooLarge = () =>
    berth.call("POST", "/scheduler/nova/external", aNovaRequest(["a"], { vcpus: 128 }));
  expect((await tooLarge()).body).toEqual({ hosts: [] });

  double.intercept = (call) => (isCompute(call) ? { status: 403 } : undefined);
  await berth.lineMatching(/the inventory failed/);
  await eventually(async () => (await tooLarge()).status === 503);
  await eventually(async () => (await berth.fleet()).hosts.stale === 1);
  const { code, stdout } = await berth.cli(["status"]);
  expect(stdout).toMatch(/OpenStack.*keeping the figures of \d+ s ago: .*answered 403/);
  expect(code).toBe(3);
  expect((await berth.hypervisor("a")).status.numInstances).toBe(1);

  double.intercept = () => undefined;
  await eventually(async () => (await tooLarge()).status === 200);
});

test("one provider that cannot be read makes only its host stale", async () => {
  const double = await startDouble();
  const [bad] = ["bad", "b", "c"].map((name) => double.state.addHost(name));
  bad.state = "down";
  const berth = await startFollowing(double, { args: ["--cloud-stale-seconds", "2"] });
  double.intercept = ({ url }) =>
    url.pathname.includes(bad.provider.uuid) ? { status: 403 } : undefined;
  bad.provider.generation++;
  await eventually(async () =>
    expect((await berth.fleet()).hosts).toMatchObject({ live: 2, stale: 1 }),
  );
  expect(await berth.nova(aNovaRequest(["bad", "b"], { vcpus: 999 }))).toEqual(["bad"]);
});

test("looks again before it refuses every host", async () => {
  const double = await startDouble();
  const host = double.state.addHost("a");
  const server = double.state.addServer(host, { resources: { VCPU: 128, MEMORY_MB: 512 } });
  const slow = ["--cloud-poll-seconds", "600", "--cloud-stale-seconds", "1200"];
  const berth = await startFollowing(double, { args: slow });
  double.state.deleteServer(server);
  // No poll is due, so only a refusal can make it look. On a busy machine that ends too late once.
  await eventually(async () => expect(await berth.nova(aNovaRequest(["a"]))).toEqual(["a"]));
});

test("what an earlier run has read is not trusted", async () => {
  const double = await startDouble();
  double.state.addHost("a");
  const first = await startFollowing(double);
  await first.stop();
  double.intercept = () => ({ status: 403 });
  for (const args of [[], ["--cloud", "double"]]) {
    const env = double.configure(first.data);
    const berth = await startBerth({ data: first.data, args, env, until: "listening" });
    const wanted = args.length > 0 ? /cannot read the cloud.*403/ : /give --cloud/;
    await eventually(async () => expect((await berth.cli(["status"])).stdout).toMatch(wanted));
    const reply = await berth.call("POST", "/scheduler/nova/external", aNovaRequest(["a"]));
    expect(reply.status).toBe(503);
    await berth.stop();
  }
});

test("an evacuated server is charged on both hosts, and is an instance of the new one", async () => {
  const double = await startDouble();
  const [old, next] = ["old", "next"].map((name) => double.state.addHost(name));
  const server = double.state.addServer(next);
  double.state.allocate(old.provider, server.id, { VCPU: 2, MEMORY_MB: 4096 });
  const berth = await startFollowing(double);
  const statusOf = async (name) => (await berth.hypervisor(name)).status;
  expect(await statusOf("old")).toMatchObject({ allocation: { cpu: "2" }, numInstances: 0 });
  expect(await statusOf("next")).toMatchObject({ allocation: { cpu: "2" }, numInstances: 1 });
});

test("an evacuated server that is busy again is no instance of the host that it has left", async () => {
  const double = await startDouble();
  const [old, next] = ["old", "next"].map((name) => double.state.addHost(name));
  const server = double.state.addServer(next, { taskState: "rebuilding" });
  double.state.allocate(old.provider, server.id, { VCPU: 2, MEMORY_MB: 4096 });
  const evacuation = { migration_type: "evacuation", status: "done", source_compute: "old" };
  double.state.addMigration(server, { ...evacuation, updatedAt: Date.now() - 3 * 86_400_000 });
  const berth = await startFollowing(double);
  // Or a claim for its next host would take this for its arrival, and end.
  expect((await berth.hypervisor("old")).status.numInstances).toBe(0);
});
