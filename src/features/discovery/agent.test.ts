import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { connectionOf } from "../../../test/support/agent.ts";
import { cleanUp, eventually, onCleanUp, temporaryFolder } from "../../../test/support/berth.ts";
import { startFakeLibvirtd } from "../../../test/support/fake-libvirtd.ts";
import { aDomain, capabilitiesWith, entityBomb } from "../../../test/support/libvirt-xml.ts";
import { aHypervisor } from "../../../test/support/resources.ts";
import { LibvirtLink } from "../../adapters/libvirt/link.ts";
import { int } from "../../adapters/libvirt/xdr.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import { SqliteStore } from "../../adapters/store/sqlite-store.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { leaseKind } from "../../core/resources/lease.ts";
import { Agent } from "./agent.ts";

afterEach(cleanUp);

const ref = { kind: hypervisorKind, name: "node-1" };
const leaseRef = { kind: leaseKind, name: "agent.node-1", namespace: "berth" };

/** An agent between a fake daemon and a real store. `hooks.before` sees each write first. */
async function rig() {
  const fake = await startFakeLibvirtd();
  fake.host.domains.set("vm-1", aDomain(1));
  const store = new SqliteStore(join(temporaryFolder(), "store.db"));
  onCleanUp(() => store.close());
  const hooks = { before: () => {} };
  const writes = [];
  async function write(kind, body, act) {
    await hooks.before(kind, body);
    writes.push(kind.kind);
    return act();
  }
  const limited = {
    get: (it) => store.get(it),
    create: (kind, body) => write(kind, body, () => store.create(kind, body)),
    patch: (it, body, part) => write(it.kind, body, () => store.patch(it, body, part)),
  };
  const warnings = [];
  const log = { info() {}, warn: (...words) => warnings.push(JSON.stringify(words)) };
  function start(settings = {}) {
    const usual = {
      name: "node-1",
      findNamespace: async () => "berth",
      reserved: {},
      pollMs: 100,
      heartbeatMs: 50,
    };
    const ports = { link: new LibvirtLink(fake), store: limited, log };
    const stop = new AbortController();
    const running = new Agent(ports, { ...usual, ...settings }).run(stop.signal);
    const end = () => Promise.all([stop.abort(), running]);
    onCleanUp(end);
    return end;
  }
  const until = (check) =>
    eventually(async () => {
      const { status } = await store.get(ref);
      return check(status) && status;
    });
  function morePasses(count) {
    const wanted = fake.callsOf("capabilities").length + count;
    return eventually(() => fake.callsOf("capabilities").length >= wanted);
  }
  return {
    ...{ fake, store, hooks, warnings, start, until, morePasses },
    writesOf: (kind) => writes.filter((it) => it === kind).length,
    untilConnection: (wanted) => until((it) => connectionOf(it).status === wanted),
  };
}

test("creates its Hypervisor, and then writes only on change, also after a restart", async () => {
  const { store, start, untilConnection, morePasses, writesOf } = await rig();
  const stop = start({ zone: "az-a" });
  expect(await untilConnection("True")).toMatchObject({
    libVirtVersion: "9.0.0",
    capacity: { cpu: "8", memory: "16Gi" },
    instances: [{ name: "vm-1", active: true }],
  });
  expect((await store.get(ref)).metadata).toMatchObject({
    annotations: { "berth/status-owner": "agent" },
    labels: { "topology.kubernetes.io/zone": "az-a" },
  });
  await stop();
  start({ zone: "az-a" });
  await morePasses(4);
  expect(writesOf("Hypervisor")).toBe(2);
});

test("waits for the daemon to learn its name, and reports no OS for another machine", async () => {
  const { fake, store, start, warnings } = await rig();
  fake.stop();
  start({ name: undefined });
  await eventually(() => warnings.length > 0);
  await fake.start();
  const status = await eventually(
    async () => (await store.get({ ...ref, name: "far-away.example" })).status,
  );
  expect(status.operatingSystem).toBeUndefined();
});

test("takes over a Hypervisor, and undoes nothing of another writer that gets in between", async () => {
  const { store, hooks, start, untilConnection } = await rig();
  const given = aHypervisor("node-1", { zone: "theirs", spec: { overcommit: { cpu: 2 } } });
  await store.create(hypervisorKind, given);
  const theirs = { traits: ["A"], operatingSystem: { gardenLinuxCommitID: "b" } };
  await store.patch(ref, { status: { ...theirs, capacity: { cpu: 1, old: 1 } } }, "status");
  const ready = { type: "Ready", status: "True", extra: "kept" };
  hooks.before = async (_kind, body) => {
    if (!body.status) return;
    hooks.before = () => {};
    await store.patch(ref, { status: { conditions: [ready] } }, "status");
  };
  start({ zone: "mine", hostRoot: temporaryFolder() });
  const status = await untilConnection("True");
  expect(status).toMatchObject({ ...theirs, effectiveCapacity: { cpu: "16" } });
  expect(status.conditions[0]).toEqual(ready);
  expect(status.capacity).not.toHaveProperty("old");
  expect(await store.get(ref)).toMatchObject({ metadata: given.metadata, spec: given.spec });
});

test("follows an event without a poll", async () => {
  const { fake, start, until } = await rig();
  start({ pollMs: 3_600_000 });
  await until((it) => it.numInstances === 1);
  fake.host.domains.clear();
  fake.sendEvent();
  await until((it) => it.numInstances === 0);
});

test("follows the overcommit, an upgrade of the OS, and cells that go", async () => {
  const { fake, store, start, until } = await rig();
  const hostRoot = temporaryFolder();
  mkdirSync(join(hostRoot, "etc"));
  writeFileSync(join(hostRoot, "etc/os-release"), "VERSION_ID=12\nVARIANT_ID=old");
  start({ hostRoot });
  await until((it) => it.operatingSystem.variantID === "old");
  writeFileSync(join(hostRoot, "etc/os-release"), "VERSION_ID=13");
  await until((it) => it.operatingSystem.version === "13" && !it.operatingSystem.variantID);
  await store.patch(ref, { spec: { overcommit: { cpu: 1.5 } } });
  await until((it) => it.effectiveCapacity.cpu === "12");
  fake.host.capabilities = capabilitiesWith();
  const status = await until((it) => !it.cells);
  expect(status.capacity).toEqual({ cpu: "6", memory: "3Gi" });
});

test("lists once a pass, and skips a domain that vanishes meanwhile", async () => {
  const { fake, start, untilConnection } = await rig();
  fake.host.domains.set("gone", undefined);
  start({ pollMs: 3_600_000 });
  expect((await untilConnection("True")).numInstances).toBe(1);
  expect([fake.callsOf("listDomains").length, fake.callsOf("domainXml").length]).toEqual([1, 2]);
});

const guestIs = (xml) => (fake) => fake.host.domains.set("vm-2", xml);
const answers = (handler) => (fake) => Object.assign(fake.handlers, { listDomains: handler });

test.each([
  ["truncated XML", guestIs(aDomain(2).slice(0, 99)), 'the domain "vm-2": is not complete'],
  ["foreign XML", guestIs("<html/>"), "not <html>"],
  ["an entity bomb", guestIs(entityBomb), "uses the entity"],
  ["a malformed frame", answers(() => [int(1)]), "ends in the middle"],
  ["an oversized frame", answers((_, socket) => void socket.write(int(-1))), "over the limit"],
  ["a refusal", answers(() => 1), "libvirt refused"],
])("after %s keeps the last good figures, says why once, and heals", async (_, spoil, message) => {
  const { fake, start, untilConnection, morePasses, warnings, writesOf } = await rig();
  const { listDomains } = fake.handlers;
  start();
  const good = await untilConnection("True");
  spoil(fake);
  const failed = {
    status: "False",
    reason: "ProcessFailed",
    message: expect.stringContaining(message),
  };
  expect(await untilConnection("False")).toEqual({
    ...good,
    conditions: [expect.objectContaining(failed)],
  });
  await morePasses(3);
  expect([warnings.length, writesOf("Hypervisor")]).toEqual([1, 3]);
  fake.host.domains.delete("vm-2");
  Object.assign(fake.handlers, { listDomains });
  await untilConnection("True");
});

test("does not mark its host as failed when it is stopped in a pass", async () => {
  const { fake, store, start, untilConnection } = await rig();
  const stop = start();
  await untilConnection("True");
  await new Promise((resolve) => answers(() => void resolve())(fake));
  await stop();
  expect(connectionOf((await store.get(ref)).status).status).toBe("True");
});

test("does not write again and again to a store that prunes its fields", async () => {
  const { store, start, untilConnection, morePasses, writesOf } = await rig();
  const patch = store.patch.bind(store);
  const pruned = (body) =>
    JSON.stringify(body, (key, value) => (key === "berth" ? undefined : value));
  store.patch = (it, body, part) => patch(it, JSON.parse(pruned(body)), part);
  start();
  await untilConnection("True");
  await morePasses(3);
  expect(writesOf("Hypervisor")).toBe(2);
});

test("renews its Lease, and makes it again once the server has forgotten it", async () => {
  const { store, start } = await rig();
  start();
  const { spec } = await eventually(() => store.get(leaseRef));
  expect(spec).toMatchObject({ holderIdentity: "node-1", leaseDurationSeconds: 120 });
  await eventually(async () => (await store.get(leaseRef)).spec.renewTime > spec.renewTime);
  await store.delete(leaseRef);
  await eventually(() => store.get(leaseRef));
});

test("goes on reporting while its heartbeat is refused", async () => {
  const { fake, store, hooks, start, until, warnings } = await rig();
  hooks.before = (kind) => {
    if (kind === leaseKind) throw new ApiError("NotFound", "no Leases here");
  };
  start();
  await eventually(() => warnings.length > 0);
  fake.host.domains.clear();
  await until((it) => it.numInstances === 0);
  expect(warnings).toEqual([expect.stringContaining("heartbeat failed")]);
  hooks.before = () => {};
  await eventually(() => store.get(leaseRef));
});

test("has no heartbeat while it cannot store what it found", async () => {
  const { store, hooks, start, morePasses } = await rig();
  hooks.before = (_kind, body) => {
    if (body.status) throw new ApiError("Invalid", "too large");
  };
  start();
  await morePasses(4);
  expect(await store.get(leaseRef)).toBeUndefined();
  hooks.before = () => {};
  await eventually(() => store.get(leaseRef));
});
