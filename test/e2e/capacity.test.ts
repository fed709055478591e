import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, fileWith, startBerth } from "../support/berth.ts";
import { startDouble, startFollowing } from "../support/inventory.ts";
import { smallFlavor } from "../support/openstack-state.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";

afterAll(cleanUp);

/** 32 CPUs and 128Gi, with VMs of 4 CPUs and these sizes in Gi. */
function aHost(name, zone, sizes, aggregates = []) {
  const allocation = { cpu: 4 * sizes.length, memory: `${sizes.reduce((a, b) => a + b, 0)}Gi` };
  const instances = sizes.map((gib, at) => ({
    id: `${name}-vm${at}`,
    resources: { cpu: 4, memory: `${gib}Gi` },
  }));
  return aHypervisor(name, { zone, status: { allocation, instances, aggregates } });
}

const fast = { name: "=fast", uuid: "f" };
const resources = { cpu: 4, memory: "32Gi" };
const size = ["capacity", "--cpu", "4", "--memory", "32Gi"];
const GiB = 2 ** 30;

let berth;
beforeAll(async () => {
  berth = await startBerth();
  await berth.apply(
    aHost("node-1", "az-a", [32, 8], [fast]),
    aHost("node-2", "az-a", [32]),
    aHost("node-3", "az-b", [100], [fast]),
    aHost("node-4", "az-b", [48]),
  );
});

const ask = async (body, path = "") => (await berth.call("POST", `/v1/capacity${path}`, body)).body;
const fitsBy = ({ rows }) => Object.fromEntries(rows.map(({ name, fits }) => [name, fits]));

test("it says how many fit where, what limits them and what is stranded, and changes nothing", async () => {
  const { code, stdout } = await berth.cli(size);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^7 more of 4 cpu, 32Gi memory fit, on 3 of 4 hosts/);
  expect(stdout).toMatch(/az-b +2 +1\/2 +memory +56 cpu, 108Gi memory +48 cpu \(86%\), 44Gi/);
  expect(await ask({ resources })).toMatchObject({
    stranded: { memory: 68 * GiB },
    limits: [{ code: "no-room", resource: "memory", hosts: 4 }],
  });
  expect(fitsBy(await ask({ resources, by: "aggregate" }))).toEqual({ "": 5, "=fast": 2 });
  expect(fitsBy(await ask({ resources, zone: "az-b" }))).toEqual({ "az-b": 2 });
  expect((await ask({ resources, group: { id: "g", policy: "anti-affinity" } })).fits).toBe(3);
  expect((await berth.get("/v1/decisions")).items).toEqual([]);
});

test("--without leaves hosts and zones out, and --rehome first places their VMs", async () => {
  const { stdout } = await berth.cli([...size, "--without", "node-1", "-o", "json"]);
  expect(JSON.parse(stdout)).toMatchObject({ fits: 5, without: { hosts: 1, workloads: 2 } });
  expect((await ask({ resources, without: ["az-b", "node-2"] })).fits).toBe(2);
  const rehomed = (...without) => ask({ resources, without, rehome: true });
  expect(await rehomed("node-1")).toMatchObject({ fits: 3, without: { homeless: [] } });
  // node-4-vm0 may leave its zone, as all of that is gone.
  expect(await rehomed("az-b")).toMatchObject({
    without: { homeless: [{ workload: "node-3-vm0" }] },
  });
});

test("--failures lists the hosts whose VMs would have nowhere to go", async () => {
  const { code, stdout } = await berth.cli(["capacity", "--failures"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^2 of 4 hosts.*node-3 +az-b +1\/1 +node-3-vm0: .*short by 20Gi.*node-4/s);
  expect(await ask({ of: ["az-a"] }, "/failures")).toMatchObject({ checked: 2, atRisk: [] });
  const alone = await ask({ of: ["az-a"], without: ["node-2"] }, "/failures");
  expect(alone).toMatchObject({ checked: 1, atRisk: [{ host: "node-1", workloads: 2 }] });
});

test("CSV has a row for each, and no name in it is a formula", async () => {
  const { stdout } = await berth.cli([...size, "--by", "aggregate", "--csv"]);
  expect(stdout.split("\n")[2]).toBe(",4,32768,'=fast,2,2,1,memory,52,118784,44,53248");
});

test.each([
  [
    [...size, "--without", "node1"],
    1,
    /--without: unknown host or zone "node1"; did you mean "node-1"/,
  ],
  [[...size, "--rehome"], 2, /--rehome goes with --without/],
  [["capacity", "--cpu", "4"], 2, /give --cpu and --memory/],
  [["capacity", "--flavor", "m1"], 1, /knows no flavors.*--cloud/],
  [["capacity", "--cpu", "64", "--memory", "1Gi"], 1, /^No more.*has 32 of cpu in all/s],
])("%j is told why not", async (args, exitCode, message) => {
  const { code, stdout, stderr } = await berth.cli(args);
  expect([code, stdout + stderr]).toEqual([exitCode, expect.stringMatching(message)]);
});

test("claims, reservations, quota and a plugin's filter count, and a reader may ask", async () => {
  const tokens = fileWith("tokens", "boss-token-7f3a9c41\nreader-token-7f3a9c41 reader\n");
  const args = ["--token-file", tokens, "--plugin", "examples/plugins/site-rules.mjs"];
  const server = await startBerth({ args });
  const post = async (token, path, body) =>
    (await server.call("POST", path, body, { authorization: `Bearer ${token}-token-7f3a9c41` }))
      .body;
  const quota = {
    ...{ apiVersion: "cortex.cloud/v1alpha1", kind: "ProjectQuota" },
    metadata: { name: "quota-shop-az-a" },
    spec: { projectID: "shop", availabilityZone: "az-a", quota: { hw_version_v2_cores: 11 } },
  };
  const withFilter = (name, params) =>
    aPipeline(name.replaceAll("_", "-"), { filters: [{ name, params }] });
  const items = [
    ...[aHypervisor("a"), aHypervisor("b"), aReservation("slot", { project: "shop" }), quota],
    withFilter("filter_quota_enforcement", [{ key: "enforce", boolValue: true }]),
    withFilter("max_vms", [{ key: "limit", intValue: 2 }]),
  ];
  expect((await post("boss", "/v1/apply", { items })).problems ?? []).toEqual([]);
  await post("boss", "/v1/placements", { resources });
  const count = (more) => post("reader", "/v1/capacity", { resources, ...more });
  expect((await count({})).fits).toBe(6);
  expect((await count({ project: "shop" })).fits).toBe(7);
  expect((await count({ pipeline: "max-vms" })).fits).toBe(3);
  const billed = { project: "shop", zone: "az-a", extraSpecs: { "quota:hw_version": "v2" } };
  const { fits, limits } = await count({ ...billed, pipeline: "filter-quota-enforcement" });
  expect([fits, limits[0].code]).toEqual([2, "over-quota"]);
  expect((await count({ zone: "az-c" })).message).toMatch(
    /unknown zone "az-c"; did you mean "az-a"/,
  );
});

test("flavors come from Nova, with their extra specs", async () => {
  const double = await startDouble();
  const aFlavor = (name, more) => ({ ...smallFlavor, id: name, name, disk: 0, ...more });
  double.state.flavors = [
    aFlavor("special", { extra_specs: { "resources:CUSTOM_FPGA": "1" } }),
    aFlavor("small"),
  ];
  double.state.addHost("a");
  const server = await startFollowing(double);
  const post = async (path, body) => (await server.call("POST", `/v1/capacity${path}`, body)).body;
  const bySize = () => post("", { resources: { cpu: 2, memory: "4Gi" } });
  const fits = await eventually(async () => (await bySize()).fits || undefined);
  expect(await post("", { flavor: "small" })).toMatchObject({ flavor: "small", fits });
  expect((await post("", { flavor: "smal" })).message).toMatch(/did you mean "small"/);
  const { stdout } = await server.cli(["capacity", "--all-flavors", "--csv"]);
  expect(stdout).toMatch(new RegExp(`\nsmall,2,4096,[^,]*,${fits},.*\nspecial,2,4096,[^,]*,0,`));
});
