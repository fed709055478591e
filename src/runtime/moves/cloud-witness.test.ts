import { afterEach, beforeEach, expect, test } from "vitest";
import { startAppraising } from "../../../test/support/appraisal.ts";
import { OpenStackDouble } from "../../../test/support/openstack-double.ts";
import { fault } from "../../../test/support/openstack-routes.ts";
import { inventoryOf, smallFlavor } from "../../../test/support/openstack-state.ts";
import { aHypervisor } from "../../../test/support/resources.ts";
import { planRebalance } from "../../core/planner/rebalance.ts";

let double;
let state;
let a;
let b;
let c;
beforeEach(async () => {
  double = await OpenStackDouble.start();
  ({ state } = double);
  [a, b, c] = ["a", "b", "c"].map((name) => state.addHost(name));
});
afterEach(() => double.stop());

/** Hosts as an agent reports them: with no disks, and nothing of Placement's books. */
function start() {
  const hypervisors = [...state.hosts.values()].map((host) => {
    const instances = [...state.servers.values()]
      .filter((it) => it.host === host)
      .map(({ id }) => ({ id, resources: { cpu: 2, memory: "4Gi" } }));
    const allocation = { cpu: 2 * instances.length, memory: `${4 * instances.length}Gi` };
    return aHypervisor(host.name, {
      status: { instances, allocation, traits: host.provider.traits },
    });
  });
  return startAppraising(hypervisors, double.cloud);
}
const drain = async (options) => (await start()).drain("a", options);
const withSpecs = (extra_specs) => ({ flavor: { ...smallFlavor, extra_specs } });
const passthrough = withSpecs({ "pci_passthrough:alias": "nic:1" });
const cpu = (more) => ({ arch: "x86_64", vendor: "Intel", features: [], ...more });

test.each([
  ["suspended", { status: "SUSPENDED" }],
  ["error", { status: "ERROR" }],
  ["status", { status: "RESCUE" }],
  ["do-not-move", { metadata: { "berth:do-not-move": "true" } }],
  ["passthrough", passthrough],
  ["passthrough", withSpecs({ "resources:VGPU": "1" })],
  ["passthrough", withSpecs({ "resources:CUSTOM_PCI_10DE_20B5": "1" })],
  ["passthrough", withSpecs({ "hw:mem_encryption": "True" })],
  ["passthrough", { status: "SHUTOFF", ...withSpecs({ "accel:device_profile": "fpga" }) }],
])("blocks with %s: %j", async (code, server) => {
  const { id } = state.addServer(a, server);
  expect(await drain()).toMatchObject({ items: [], blockers: [{ workload: id, code }] });
});

test.each([
  { status: "BUILD" },
  { status: "VERIFY_RESIZE" },
  { status: "MIGRATING", taskState: "migrating" },
  { status: "ACTIVE", taskState: "image_snapshot" },
])("waits for %j", async (server) => {
  state.addServer(a, server);
  expect(await drain()).toMatchObject({ items: [], blockers: [], passing: [{ code: "busy" }] });
});

test.each([
  ["live", { status: "PAUSED" }, {}],
  ["live", { metadata: { "berth:do-not-move": "False" } }, {}],
  ["live", {}, { allowCold: true }],
  ["cold", { status: "SHUTOFF", ...passthrough }, {}],
  ["cold", passthrough, { allowCold: true }],
])("moves %s: %j with %j", async (manner, server, options) => {
  const { id } = state.addServer(a, server);
  expect(await (await start()).survey(options).vm(id, "a")).toMatchObject({ manner });
});

test("waits while Nova and the host's report disagree", async () => {
  const deleted = state.addServer(a);
  const lab = await start();
  state.deleteServer(deleted);
  const { id } = state.addServer(a);
  expect((await lab.drain("a")).passing).toMatchObject([
    { workload: deleted.id, code: "lingering" },
    { workload: id, code: "arriving" },
  ]);
  expect(await lab.survey().vm(deleted.id, "a")).toEqual({ kind: "gone" });
});

test("a server in ERROR blocks even though only Nova has it on the host", async () => {
  const lab = await start();
  state.addServer(a, { status: "ERROR" });
  expect(await lab.drain("a")).toMatchObject({ blockers: [{ code: "error" }], passing: [] });
});

test("groups count as Nova lists them", async () => {
  const [apart, together] = [state.addServer(a), state.addServer(a)];
  state.addServer(c);
  state.addServer(c);
  state.addGroup("anti-affinity", [apart.id, state.addServer(b).id]);
  state.addGroup("affinity", [together.id]);
  const lab = await start();
  expect(await lab.drain("a")).toMatchObject({
    targets: { [apart.id]: "c" },
    blockers: [{ workload: together.id, code: "affinity-group" }],
  });
  expect((await lab.survey().vm(together.id, "a")).kind).toBe("blocked");
});

test.each([
  {
    why: "is not among Placement's candidates",
    spoil: (host) => state.allocate(host.provider, "leaked", { MEMORY_MB: 260_000 }),
  },
  {
    why: "is not among Placement's candidates",
    spoil: (host) => Object.assign(host.provider.inventories.VCPU, { max_unit: 1 }),
  },
  {
    why: "is in no aggregate with ssd true",
    server: withSpecs({ "aggregate_instance_extra_specs:ssd": "true", unmet: "anywhere" }),
    spoil(host) {
      state.aggregates[0] ?? state.addAggregate("fast", ["a", "b", "c"], { ssd: "maybe, true" });
      state.aggregates[0].hosts = state.aggregates[0].hosts.filter((it) => it !== host.name);
    },
  },
  {
    why: "has a CPU by AMD, and the source one by Intel",
    spoil: (host) => Object.assign(host, { cpu_info: cpu({ vendor: "AMD" }) }),
  },
  {
    why: "lacks the CPU feature avx2 of the source",
    spoil(host) {
      for (const it of [a, b, c]) it.cpu_info ??= cpu({ features: ["avx2"] });
      host.cpu_info = cpu();
    },
  },
  {
    why: "has an older hypervisor than the source",
    spoil: (host) => Object.assign(host, { version: 6002000 }),
  },
])("no target is a host that $why", async ({ why, server, spoil }) => {
  const { id } = state.addServer(a, server);
  spoil(b);
  expect((await drain()).targets).toEqual({ [id]: "c" });
  spoil(c);
  expect((await drain()).blockers[0].message).toContain(`2 hosts: ${why}`);
});

test("hosts that are refused for different causes are counted apart", async () => {
  state.addServer(a);
  b.cpu_info = cpu({ vendor: "AMD" });
  c.provider.inventories.VCPU.max_unit = 1;
  expect((await drain()).blockers[0].message).toMatch(/1 host: has a CPU by.*1 host: is not among/);
});

test("CPU traits outrank the hosts' own flags, and mean nothing to a cold move", async () => {
  const live = state.addServer(a);
  const cold = state.addServer(a, { status: "SHUTOFF" });
  a.cpu_info = cpu({ features: ["amx"] });
  a.provider.traits.push("HW_CPU_X86_AVX2", "HW_CPU_HYPERTHREADING");
  c.provider.traits.push("HW_CPU_X86_AVX2");
  state.addServer(c);
  expect((await drain()).targets).toEqual({ [live.id]: "c", [cold.id]: "b" });
});

test("disks that each fit a target alone must also fit it together", async () => {
  for (const host of [b, c]) host.provider.inventories.DISK_GB = inventoryOf(30);
  state.addServer(a);
  state.addServer(a);
  // The source being full is no obstacle.
  a.provider.inventories.DISK_GB = inventoryOf(40);
  expect(Object.values((await drain()).targets).sort()).toEqual(["b", "c"]);
  state.addServer(a);
  expect((await drain()).blockers[0].message).toContain("is short of 10 DISK_GB in Placement");
});

test("rebalancing counts its earlier moves against Placement's room, and asks it once", async () => {
  for (const host of [b, c]) host.provider.inventories.DISK_GB = inventoryOf(30);
  for (let count = 0; count < 12; count++) state.addServer(a);
  const lab = await start();
  const survey = lab.survey();
  const describe = async (id, host) => (await survey.vm(id, host)).item;
  const limits = { minGain: 0.01, maxMoves: 50, breathe() {} };
  const { steps } = await planRebalance(lab.scheduler.fork(), {
    goal: "even",
    describe,
    ...limits,
  });
  expect(steps.map((it) => it.target).sort()).toEqual(["b", "c"]);
  expect(double.calls.filter((it) => it.includes("allocation_candidates"))).toHaveLength(1);
});

test("a whole host costs five calls, and the plan says what it could not check", async () => {
  const specs = {
    "aggregate_instance_extra_specs:ssd": "true",
    "capabilities:cpu_info:model": "x",
  };
  for (let count = 0; count < 10; count++) state.addServer(a, withSpecs(specs));
  const { unchecked, blockers } = await drain();
  expect(blockers).toEqual([]);
  expect(double.calls.filter((it) => it.startsWith("GET"))).toHaveLength(5);
  expect([...new Set(unchecked)].join("\n")).toMatch(
    /the image.*\n.*cpu_info:model.*\nCPU features.*\n.*ssd, which its own.*\nNova's own filters/,
  );
});

test("nothing is proven while Placement does not answer", async () => {
  state.addServer(a);
  double.intercept = ({ url }) =>
    url.pathname.includes("placement") ? fault(403, "no") : undefined;
  await expect(drain()).rejects.toThrow("allocation_candidates");
});
