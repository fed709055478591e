import { readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { publicData } from "../support/public-data.ts";
import { aHypervisor } from "../support/resources.ts";

afterAll(cleanUp);

const readJson = (path) => JSON.parse(readFileSync(publicData(path), "utf8"));
const bodyOf = (name) => readJson(`nova/requests/${name}.json`);
const dataOf = (envelope) => envelope["nova_object.data"];

/** A digit stands for a host: "31" is node003, then node001. */
const nodes = (digits = "") => [...digits].map((digit) => `node00${digit}`);
const allNodes = nodes("123456");

/**
 * `want` is the answer of a pipeline without weighers: Nova's hosts in Nova's order.
 * `members` is where the group's other servers ran, `home` where the VM itself did, and `down`
 * a host that was forced down. `guarded` are the hosts that no pipeline may answer with.
 */
const cases = {
  affinity: { want: "3", members: "3", guarded: "12456" },
  // node002's member costs it 4Gi of 255.5Gi, or 0.016, and Nova's weights put it only
  // tanh(2.102) - tanh(1.916) = 0.013 ahead of node003.
  "anti-affinity-max-2": { want: "56423", balanced: "56432", members: "112", guarded: "1" },
  "boot-az": { want: "2431" },
  "boot-az-two-aggregates": { want: "56" },
  "boot-from-volume": { want: "643152" },
  "boot-no-az": { want: "316524" },
  "boot-plain": { want: "165243" },
  "capabilities-operators": { want: "615432" },
  evacuate: { want: "35426", home: "1", down: "1", guarded: "1" },
  "live-migrate-any": { want: "143", home: "2" },
  "live-migrate-to-host": { want: "2", home: "1" },
  "multi-create-first": { want: "463152" },
  "multi-create-second": { want: "643152" },
  "numa-hugepages-dedicated": { want: "263154" },
  rebuild: { want: "1", home: "1" },
  resize: { want: "12546", home: "3" },
  "soft-anti-affinity": { want: "423165", members: "56" },
  "stock-evacuate": { want: "3426", home: "5", down: "15", guarded: "15" },
  "stock-live-migrate-any": { want: "143", home: "2" },
  "stock-resize": { want: "21543", home: "6" },
  "traits-required-forbidden": { want: "32" },
};

const general = "kvm-general-purpose-load-balancing";
const [current, february] = ["cortex-nova.yaml", "2026-02/cortex-nova.yaml"];

const setups = [
  { title: "no Pipeline", filters: true },
  { file: current, pipeline: general, filters: true, balances: true },
  { file: current, pipeline: `${general}-no-history`, filters: true, balances: true },
  { file: february, pipeline: general, filters: false },
  { file: february, pipeline: `${general}-all-filters-enabled`, filters: true },
].map((setup) => ({ title: `${setup.pipeline} of ${setup.file}`, ...setup }));

const { aggregates } = readJson("nova/api/aggregates.json").body;
const cell = { cpu: 16, pcpu: 16, memory: "128Gi", "hugepages-2Mi": "32Gi" };

function aLabHost(name, { residents = [], isDown = false, status = {} }) {
  const own = aggregates.filter(({ hosts }) => hosts.includes(name));
  const total = (resource) => residents.reduce((sum, vm) => sum + vm.resources[resource], 0);
  return aHypervisor(name, {
    zone: own.find(({ metadata }) => metadata.availability_zone).metadata.availability_zone,
    spec: { overcommit: { cpu: 4 } },
    status: {
      // Nova keeps 512Mi for the host.
      capacity: { cpu: 32, pcpu: 32, memory: "261632Mi", "hugepages-2Mi": "64Gi" },
      allocation: { cpu: total("cpu"), memory: total("memory") },
      cells: [0, 1].map((cellID) => ({ cellID, capacity: cell })),
      instances: residents,
      hypervisorVersion: "7.2.0",
      aggregates: own.map(({ name, uuid, metadata }) => ({ name, uuid, metadata })),
      traits: [
        "COMPUTE_NODE",
        ...(nodes("234").includes(name) ? ["CUSTOM_GOLD"] : []),
        ...(name === "node004" ? ["CUSTOM_HANA_EXCLUSIVE_HOST"] : []),
      ],
      conditions: [{ type: "Ready", status: isDown ? "False" : "True" }],
      ...status,
    },
  });
}

/** The six hosts, with the servers on them that this request is about. */
function fleetFor(name, changes) {
  const { members, home, down } = cases[name];
  const spec = dataOf(bodyOf(name).spec);
  const { vcpus, memory_mb } = dataOf(spec.flavor);
  const resources = name.endsWith("resize")
    ? { cpu: 2, memory: 2 ** 32 }
    : { cpu: vcpus, memory: memory_mb * 2 ** 20 };
  const ids = members
    ? dataOf(spec.instance_group).members.filter((id) => id !== spec.instance_uuid)
    : [spec.instance_uuid];
  const homes = nodes(members ?? home);
  return allNodes.map((host) =>
    aLabHost(host, {
      residents: ids.filter((_, at) => homes[at] === host).map((id) => ({ id, resources })),
      isDown: nodes(down).includes(host),
      status: changes[host],
    }),
  );
}

test("every recorded body has an expectation", () => {
  const recorded = readdirSync(publicData("nova/requests")).map((file) =>
    file.replace(/\.json$/, ""),
  );
  expect(recorded.sort()).toEqual(Object.keys(cases).sort());
});

describe.each(setups)("with $title", ({ file, pipeline, filters, balances }) => {
  let server;

  beforeAll(async () => {
    server = await startBerth();
    if (!file) return;
    const manifest = publicData(`cortex/manifests/${file}`);
    const applied = await server.cli(["apply", "-f", manifest, "--only", `pipeline/${pipeline}`]);
    expect(applied.code, applied.stderr).toBe(0);
    await eventually(() => server.nova({ ...bodyOf("boot-plain"), pipeline }, "?dryRun=true"));
  });

  const prepare = (name, changes = {}) => server.apply(...fleetFor(name, changes));

  async function ask(body, query = "") {
    const response = await server.call("POST", `/scheduler/nova/external${query}`, {
      ...body,
      pipeline,
    });
    expect([response.status, Object.keys(response.body)]).toEqual([200, ["hosts"]]);
    const decision = await server.explain(response.headers.get("berth-decision-id"));
    expect(decision.pipeline).toBe(pipeline ?? "keep-order");
    return { hosts: response.body.hosts, claimed: decision.claim?.host };
  }

  const release = (name) =>
    server.call("DELETE", `/v1/placements/${dataOf(bodyOf(name).spec).instance_uuid}`);

  describe.each(Object.keys(cases))("%s", (name) => {
    const { want, balanced = want, guarded } = cases[name];
    const hosts = nodes(balances ? balanced : want);
    beforeAll(() => prepare(name));
    afterAll(() => release(name));

    test("offered all six hosts, drops those that the pipeline rules out", async () => {
      const body = bodyOf(name);
      const added = allNodes.filter((host) => !(host in body.weights));
      // Weighed highest, so that only a filter can keep them from the top.
      for (const host of added) {
        body.hosts.push({ host, hypervisor_hostname: host });
        body.weights[host] = 10;
      }
      const kept = filters ? [] : added.filter((host) => !nodes(guarded).includes(host));
      expect((await ask(body, "?dryRun=true")).hosts).toEqual([...kept, ...hosts]);
    });

    test("as recorded, is answered in order and claimed", async () => {
      expect(await ask(bodyOf(name))).toEqual({
        hosts,
        claimed: name === "rebuild" ? undefined : hosts[0],
      });
    });
  });

  test("the second server of a batch sees the claim of the first", async () => {
    await prepare("multi-create-first");
    expect((await ask(bodyOf("multi-create-first"))).claimed).toBe("node004");
    const { hosts } = await ask(bodyOf("multi-create-second"));
    await Promise.all(["multi-create-first", "multi-create-second"].map(release));
    // The claim costs node004 0.0156: less than its lead of 0.0164 over node002.
    expect(hosts).toEqual(nodes(balances ? "631542" : "643152"));
  });

  test("the NUMA guest avoids hosts that lack pages or pinnable CPUs on one cell", async () => {
    const withUse = (allocation) => ({
      cells: [
        { cellID: 0, capacity: cell },
        { cellID: 1, capacity: cell, allocation },
      ],
    });
    await prepare("numa-hugepages-dedicated", {
      node002: withUse({ "hugepages-2Mi": "24578Mi" }),
      node006: withUse({ pcpu: 13 }),
      node003: withUse({ "hugepages-2Mi": "24Gi", pcpu: 12 }),
    });
    expect((await ask(bodyOf("numa-hugepages-dedicated"), "?dryRun=true")).hosts).toEqual(
      nodes("3154"),
    );
  });

  test("the capability operators are evaluated where the pipeline lists them", async () => {
    await prepare("capabilities-operators", {
      node006: { hypervisorVersion: "6.2.0" },
      node001: { capabilities: { cpuArch: "aarch64" } },
      node005: { domainCapabilities: { hypervisorType: "ch" } },
    });
    const { hosts } = await ask(bodyOf("capabilities-operators"), "?dryRun=true");
    expect(hosts).toEqual(nodes(filters ? "5432" : "615432"));
  });
});
