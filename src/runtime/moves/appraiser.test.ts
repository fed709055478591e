import { expect, test } from "vitest";
import { startAppraising } from "../../../test/support/appraisal.ts";
import { aHypervisor, aPipeline, aReservation } from "../../../test/support/resources.ts";

const size = { cpu: 4, memory: "16Gi" };
const running = (instance = {}, status = {}) =>
  aHypervisor("a", {
    status: {
      allocation: size,
      instances: [{ id: "vm", resources: size, ...instance }],
      ...status,
    },
  });
const busy = (name, more = {}) =>
  aHypervisor(name, { status: { allocation: { cpu: 16, memory: "64Gi" }, ...more } });
const twoCells = [0, 1].map((cellID) => ({ cellID, capacity: { cpu: 16, memory: "64Gi" } }));

/** The VM is placed while its host is the only one, and then shows up there. */
async function placedAs(asks, others, status = {}) {
  const lab = await startAppraising([aHypervisor("a", { status })]);
  await lab.place({ id: "vm", resources: size, ...asks });
  for (const hypervisor of [running({}, status), ...others]) lab.report(hypervisor);
  return lab;
}

test("a VM with no request on record keeps its zone, and goes where spread would put it", async () => {
  const elsewhere = aHypervisor("d", { zone: "az-b", cpu: 64, memory: "256Gi" });
  const lab = await startAppraising([running(), busy("b"), aHypervisor("c"), elsewhere]);
  const { targets, unchecked, cold } = await lab.drain("a");
  expect(targets).toEqual({ vm: "c" });
  expect(unchecked).toEqual([expect.stringContaining("whose request is not on record")]);
  expect(cold.size).toBe(0);
});

test("its last request brings its traits and its pipeline, and a dry run since does not", async () => {
  const gold = { traits: ["CUSTOM_GOLD"] };
  const others = [busy("b"), busy("c", gold), aHypervisor("d", { status: gold })];
  const lab = await placedAs({ requiredTraits: ["CUSTOM_GOLD"], pipeline: "pack" }, others, gold);
  await lab.place({ id: "vm", resources: size, pipeline: "spread", dryRun: true });
  expect(await lab.drain("a")).toMatchObject({ targets: { vm: "c" }, unchecked: [] });
});

test("a pipeline that leaves the zone to its caller still keeps the VM there", async () => {
  const lab = await startAppraising([aHypervisor("a")]);
  lab.scheduler.pipelines.set("bare", aPipeline("bare").spec);
  await lab.place({ id: "vm", resources: size, pipeline: "bare" });
  for (const it of [running(), aHypervisor("b", { zone: "az-b" })]) lab.report(it);
  expect((await lab.drain("a")).blockers).toMatchObject([
    { code: "no-target", message: expect.stringContaining("is in zone az-b, not az-a") },
  ]);
});

test("the host's word on its size beats an older request's", async () => {
  const lab = await placedAs({}, [busy("b")]);
  lab.report(running({ resources: { cpu: 4, memory: "96Gi" } }));
  expect((await lab.drain("a")).blockers).toMatchObject([{ code: "no-target" }]);
});

test("it avoids the members of its anti-affinity group, also those placed after it", async () => {
  const group = { id: "g", policy: "anti-affinity" };
  const lab = await placedAs({ group }, [aHypervisor("b")]);
  await lab.place({ id: "peer", resources: size, group });
  lab.report(busy("c"));
  expect((await lab.drain("a")).targets).toEqual({ vm: "c" });
});

test("a VM that its host has bound to cells needs a target with known cells", async () => {
  const seats = [0, 1].map((cellID) => ({ cellID, resources: { cpu: 2, memory: "8Gi" } }));
  const source = running({ berth: { cells: seats } }, { cells: twoCells });
  const lab = await startAppraising([source, aHypervisor("b")]);
  expect((await lab.drain("a")).blockers[0].message).toContain("reports no NUMA cells");
  lab.report(busy("c", { cells: twoCells }));
  const { board } = await lab.drain("a");
  expect(board.ledger.moves.get("vm")).toMatchObject({ host: "c", cells: [{}, {}] });
});

test("a stopped VM moves cold", async () => {
  const lab = await startAppraising([running({ active: false }), aHypervisor("b")]);
  expect([...(await lab.drain("a")).cold]).toEqual(["vm"]);
});

test.each([
  ["affinity-group", { group: { id: "g", policy: "affinity" } }],
  ["passthrough", { extraSpecs: { "pci_passthrough:alias": "nic:1" } }],
])("%s blocks", async (code, asks) => {
  const lab = await placedAs(asks, [aHypervisor("b")]);
  expect(await lab.drain("a")).toMatchObject({ items: [], blockers: [{ workload: "vm", code }] });
});

test("a VM of unknown size blocks", async () => {
  const lab = await startAppraising([running({ resources: undefined }), aHypervisor("b")]);
  expect((await lab.drain("a")).blockers).toMatchObject([{ code: "no-size" }]);
});

test("a VM that is only claimed there is waited for, and one that has left is gone", async () => {
  const lab = await startAppraising([aHypervisor("a")]);
  await lab.place({ id: "new", resources: size });
  expect(await lab.drain("a")).toMatchObject({ blockers: [], passing: [{ code: "arriving" }] });
  expect(await lab.survey().vm("other", "a")).toEqual({ kind: "gone" });
  expect((await lab.survey().host("a", (id) => id === "new")).passing).toEqual([]);
});

const tight = (name) => aHypervisor(name, size);

test("a VM goes with the slot that it uses, and the two take room once", async () => {
  const lab = await startAppraising([aHypervisor("a")]);
  lab.reserve(aReservation("slot", size));
  await lab.place({ id: "vm", resources: size, project: "owner" });
  for (const it of [running(), tight("b")]) lab.report(it);
  const { targets, board } = await lab.drain("a");
  expect(targets).toEqual({ slot: "b", vm: "b" });
  expect(board.ledger.hosts[1]).toMatchObject({ name: "b", freeBytes: 0 });

  for (const it of [aHypervisor("b"), aHypervisor("c")]) lab.report(it);
  expect((await lab.drain("a")).targets).toEqual({ slot: "b", vm: "b" });
});

test("a slot needs room beside another project's VM, and holds none once its move has ended", async () => {
  const lab = await startAppraising([running(), tight("b")]);
  lab.reserve(aReservation("slot", size));
  const { blockers, board } = await lab.drain("a");
  expect(blockers).toMatchObject([{ workload: "vm", code: "no-target" }]);

  const { ledger } = lab.scheduler;
  const freeOnTarget = () => ledger.hosts[1].freeBytes;
  const whole = freeOnTarget();
  ledger.restore(board.ledger.holds);
  lab.reserve(aReservation("slot", size));
  expect(freeOnTarget()).toBe(0);
  expect((await lab.drain("b")).passing).toMatchObject([{ workload: "slot" }]);
  ledger.endMove("slot");
  expect(freeOnTarget()).toBe(whole);
});

test("a failover slot keeps away from the VM that it stands by for", async () => {
  const protectedVm = aHypervisor("b", { status: { instances: [{ id: "vm" }] } });
  const lab = await startAppraising([aHypervisor("a"), protectedVm, busy("c")]);
  const status = { failoverReservation: { allocations: { vm: "b" } } };
  lab.reserve(aReservation("slot", { spec: { type: "FailoverReservation" }, status }));
  expect((await lab.drain("a")).targets).toEqual({ slot: "c" });
});

test("a host is read from its present Hypervisor, not from one that had its name before", async () => {
  const conditions = [{ type: "ComputeService", status: "False", reason: "Down" }];
  const lab = await startAppraising([running({}, { conditions }), aHypervisor("b")]);
  const metadata = { name: "old", annotations: { "berth/nova-host": "a" } };
  lab.appraiser.notice("old", { metadata });
  lab.appraiser.notice("old", undefined);
  expect((await lab.drain("a")).blockers).toMatchObject([{ code: "source-down" }]);
});
