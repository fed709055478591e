import { expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aNovaRequest, serverGroup } from "../../../test/support/nova.ts";
import { aHypervisor } from "../../../test/support/resources.ts";

const small = (name, more = {}) => aHypervisor(name, { cpu: 8, ...more });
const claimsIn = ({ ledger }) =>
  Object.fromEntries([...ledger.claims].map(([id, claim]) => [id, claim.host]));
const as = (intent) => ({ hints: { _nova_check_type: [intent] } });

const running = (name, id, resources, more = {}) =>
  small(name, { status: { allocation: resources, instances: [{ id, resources }] }, ...more });

const readOnly = {
  read_only: true,
  skip_history: true,
  skip_inflight: true,
  skip_committed_resource_tracking: true,
};

test("two first choices never share room", () => {
  const cloud = aCloud([small("a"), small("b")]);
  const answers = [1, 2, 3].map(() => cloud.nova(aNovaRequest(["a", "b"], { vcpus: 8 })).hosts);
  expect(answers).toEqual([["a", "b"], ["b"], []]);
});

test.each([
  { name: "a read-only call", more: { options: readOnly } },
  { name: "a rebuild", more: as("rebuild") },
  { name: "a capacity probe", more: as("capacity_probe") },
])("$name claims nothing", ({ more }) => {
  const cloud = aCloud([small("a")]);
  expect(cloud.nova(aNovaRequest(["a"], more)).hosts).toEqual(["a"]);
  expect(claimsIn(cloud)).toEqual({});
});

test("a dry run claims nothing", () => {
  const cloud = aCloud([small("a")]);
  expect(cloud.place({ resources: { cpu: 1, memory: "1Gi" }, dryRun: true }).hosts).toEqual(["a"]);
  expect(claimsIn(cloud)).toEqual({});
});

test("a rebuild passes a host that is full and closed", () => {
  const host = running("a", "x", { cpu: 9, memory: "1Gi" }, { spec: { maintenance: "manual" } });
  expect(aCloud([host]).nova(aNovaRequest(["a"], as("rebuild"))).hosts).toEqual(["a"]);
});

test("an unknown host ranks last, and is not claimed", () => {
  const cloud = aCloud([small("a")]);
  const ask = (id) => cloud.nova(aNovaRequest({ metal: 9, a: 0 }, { id, vcpus: 8 })).hosts;
  expect([ask("x"), ask("y")]).toEqual([["a", "metal"], ["metal"]]);
  expect(claimsIn(cloud)).toEqual({ x: "a" });
});

test.each([
  { name: "keeps its claim", offer: { a: 0, b: 1 }, requestId: "r", state: "kept", host: "a" },
  {
    name: "without that host claims anew",
    offer: { b: 1 },
    requestId: "r",
    state: "made",
    host: "b",
  },
  {
    name: "of another request claims anew",
    offer: { a: 0, b: 1 },
    requestId: "q",
    state: "made",
    host: "b",
  },
])("a repeat $name", ({ offer, requestId, state, host }) => {
  const cloud = aCloud([small("a"), small("b")]);
  cloud.nova(aNovaRequest(["a"], { id: "x", requestId: "r", vcpus: 8 }));
  const { hosts, claim } = cloud.nova(aNovaRequest(offer, { id: "x", requestId, vcpus: 8 }));
  expect([hosts[0], claim.state, claimsIn(cloud)]).toEqual([host, state, { x: host }]);
});

test("a repeat after the VM has landed claims nothing", () => {
  const cloud = aCloud([small("a"), small("b")]);
  const body = aNovaRequest(["a", "b"], { id: "x", vcpus: 8 });
  cloud.nova(body);
  cloud.apply(running("a", "x", { cpu: 8, memory: "8Gi" }));
  expect(cloud.nova(body).claim).toEqual({ state: "kept", host: "a" });
  expect(claimsIn(cloud)).toEqual({});
});

test.each([
  { name: "a server of a batch releases the batch", id: "z", claims: { other: "b" } },
  {
    name: "the call for alternates releases nothing",
    id: "y",
    claims: { other: "b", x: "a", y: "a" },
  },
])("refusing $name", ({ id, claims }) => {
  const cloud = aCloud([small("a"), small("b")]);
  const ask = (id, hosts) =>
    cloud.nova(aNovaRequest(hosts, { id, requestId: "r", spec: { num_instances: 3 } })).hosts;
  cloud.nova(aNovaRequest(["b"], { id: "other", vcpus: 8 }));
  expect([ask("x", ["a"]), ask("y", ["a"]), ask(id, ["b"])]).toEqual([["a"], ["a"], []]);
  expect(claimsIn(cloud)).toEqual(claims);
});

const apart = serverGroup("g", "anti-affinity", { members: ["x", "y"] });

test("of two anti-affine VMs evacuated to the last host, one lands", () => {
  const use = { cpu: 4, memory: "8Gi" };
  const cloud = aCloud([running("a", "x", use), running("b", "y", use), aHypervisor("c")]);
  const evacuate = (id) =>
    cloud.nova(aNovaRequest(["c"], { id, ...as("evacuate"), spec: { instance_group: apart } }));
  expect([evacuate("x").hosts, evacuate("y").hosts]).toEqual([["c"], []]);
});

test.each(["keep-order", "pack", "spread"])(
  "%s parts two anti-affine VMs of one request, though the weights favour one host",
  (pipeline) => {
    const cloud = aCloud([aHypervisor("a"), aHypervisor("b")]);
    const spec = { instance_group: apart, num_instances: 2 };
    for (const id of ["x", "y"]) {
      cloud.nova(aNovaRequest({ a: 5, b: 0 }, { id, requestId: "r", pipeline, spec }));
    }
    expect(claimsIn(cloud)).toEqual({ x: "a", y: "b" });
  },
);

test.each([
  { vcpus: 8, hosts: ["a"] },
  { vcpus: 9, hosts: [] },
])("a VM of 7 CPUs on a host of 8 is resized to $vcpus: $hosts", ({ vcpus, hosts }) => {
  const cloud = aCloud([running("a", "x", { cpu: 7, memory: "128Gi" })]);
  const body = aNovaRequest(["a"], { id: "x", vcpus, memoryMb: 128 * 1024, ...as("resize") });
  expect(cloud.nova(body).hosts).toEqual(hosts);
});

test("closed hosts are removed before the answer is cut short", () => {
  const closed = ["a", "b"].map((name) => small(name, { spec: { maintenance: "manual" } }));
  const cloud = aCloud([...closed, small("c"), small("d")]);
  const body = aNovaRequest({ a: 4, b: 3, c: 2, d: 1 }, { options: { max_candidates: 1 } });
  expect(cloud.nova(body).hosts).toEqual(["c"]);
});

test("a shuffled evacuation claims the host that it answers first", () => {
  const names = ["a", "b", "c"];
  const cloud = aCloud(
    names.map((it) => aHypervisor(it)),
    { settings: { evacuationShuffleK: 3 } },
  );
  const answers = [1, 2, 3, 4, 5, 6].map(() => cloud.nova(aNovaRequest(names, as("evacuate"))));
  expect(answers.map((it) => it.claim.host)).toEqual(answers.map((it) => it.hosts[0]));
  expect(new Set(answers.map((it) => it.claim.host)).size).toBeGreaterThan(1);
});

test("a resize in place frees only the cell that the VM is on, where the host says which", () => {
  const room = { capacity: { cpu: 8, memory: "32Gi" }, allocation: { cpu: 8, memory: "8Gi" } };
  const resources = { cpu: 4, memory: "4Gi" };
  const status = {
    cells: [0, 1].map((cellID) => ({ cellID, ...room })),
    instances: [{ id: "x", resources, berth: { cells: [{ cellID: 1, resources }] } }],
  };
  const cloud = aCloud([aHypervisor("a", { status })]);
  const fits = (cells) =>
    cloud.place({ id: "x", resources: { cpu: 4 * cells, memory: "6Gi" }, cells, dryRun: true });
  expect([fits(1).hosts, fits(2).hosts]).toEqual([["a"], []]);
});
