import { describe, expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../test/support/nova.ts";
import { aHypervisor, aPipeline, aReservation } from "../../../test/support/resources.ts";
import { vmDomain } from "../domains/vms/domain.ts";
import { plainVm } from "../domains/vms/vm.ts";
import { compilePipeline } from "../engine/pipeline.ts";
import { GiB } from "../quantity.ts";
import { cancelMoves, holdPlan } from "./commit.ts";
import { planDrain } from "./drain.ts";
import { planRebalance } from "./rebalance.ts";

const pipeline = compilePipeline("pack", vmDomain.builtIns.get("pack"), vmDomain);
const purpose = { requestId: "plan", owner: "test", reason: "" };
const breathe = () => undefined;
const size = (cpu) => ({ cpu, memory: cpu * GiB });

/** Ten CPUs, with VMs of these many. */
function host(name, vms = {}) {
  const instances = Object.entries(vms).map(([id, cpu]) => ({ id, resources: size(cpu) }));
  const allocation = size(Object.values(vms).reduce((sum, cpu) => sum + cpu, 0));
  return aHypervisor(name, { ...size(10), status: { instances, allocation } });
}

const vm = (id, cpu, { source = "a", objection = undefined, ...asks } = {}) => ({
  workload: { ...plainVm(id, size(cpu)), intent: "live_migration", ...asks },
  ...{ source, pipeline, objection, subject: "workload", unchecked: [] },
});

const forkOf = (cloud) => ({ ...cloud.board(), ledger: cloud.ledger.fork() });
const drain = (cloud, items, lastResort = []) =>
  planDrain(forkOf(cloud), items, { lastResort: new Set(lastResort), breathe });
const targetsOf = ({ steps }) =>
  Object.fromEntries(steps.map((it) => [it.item.workload.id, it.target]));

describe("a drain", () => {
  test("never targets its own source", async () => {
    const { blockers } = await drain(aCloud([host("a", { v: 1 })]), [vm("v", 1)]);
    expect(blockers).toMatchObject([
      { workload: "v", message: expect.stringContaining("no other host") },
    ]);
  });

  test("names what does not fit, and by how much", async () => {
    const cloud = aCloud([host("a", { v: 4, w: 3 }), host("b", { x: 5 })]);
    const plan = await drain(cloud, [vm("w", 3), vm("v", 4)]);
    expect(targetsOf(plan)).toEqual({ v: "b" });
    expect(plan.blockers).toEqual([
      {
        ...{ workload: "w", host: "a", code: "no-target" },
        message:
          "3 cpu, 3Gi memory fit nowhere else (1 host: memory is short by 2Gi: needs 3Gi, 1Gi free)",
      },
    ]);
  });

  test("uses a last resort only for what fits nowhere else", async () => {
    const cloud = aCloud([host("a", { v: 4, w: 3 }), host("b", { x: 6 }), host("c", { y: 5 })]);
    expect(targetsOf(await drain(cloud, [vm("v", 4)], ["b"]))).toEqual({ v: "c" });
    expect(targetsOf(await drain(cloud, [vm("v", 4), vm("w", 3)], ["b"]))).toEqual({
      v: "c",
      w: "b",
    });
  });

  test.each([
    { name: "an objection", asks: { objection: () => "lacks AVX" }, why: "lacks AVX" },
    {
      name: "unknown cells",
      asks: { cells: [{ sharedCpus: 1, dedicatedCpus: 0, memoryBytes: GiB }] },
      why: "reports no NUMA cells",
    },
  ])("takes no host with $name", async ({ asks, why }) => {
    const { blockers } = await drain(aCloud([host("a", { v: 1 }), host("b")]), [vm("v", 1, asks)]);
    expect(blockers[0].message).toContain(why);
  });

  test("keeps out of other projects' slots, and may use its own", async () => {
    const slot = aReservation("slot", { host: "b", ...size(8) });
    const cloud = aCloud([host("a", { v: 4 }), host("b"), slot]);
    expect((await drain(cloud, [vm("v", 4)])).blockers).toHaveLength(1);
    expect(targetsOf(await drain(cloud, [vm("v", 4, { project: "owner" })]))).toEqual({ v: "b" });
  });
});

describe("a plan that is held", () => {
  async function held() {
    const cloud = aCloud([host("a", { v: 6 }), host("b", { x: 2 }), aPipeline("bare")]);
    const { steps } = await drain(cloud, [vm("v", 6)]);
    expect(holdPlan(cloud.board(), { ...purpose, steps })).toBeUndefined();
    cloud.ledger.hold({ kind: "closure", host: "a", owner: "test", why: "it is in maintenance" });
    const ask = (id, cpu, check) => {
      const spec = { scheduler_hints: { _nova_check_type: [check] } };
      return cloud.nova(aNovaRequest(["a", "b"], { id, vcpus: cpu, memoryMb: cpu * 1024, spec }));
    };
    return { ...cloud, ask };
  }

  test("keeps others off its target and its source, whatever their pipeline", async () => {
    const { place, ledger } = await held();
    const other = { resources: size(3), pipeline: "bare", dryRun: true };
    expect(place(other).hosts).toEqual([]);
    const { findings } = place(other).explanation.misses.find((it) => it.host === "b");
    expect(findings[0].text).toContain("2Gi free; 6Gi is held by claims, reservations or moves");
    ledger.reopen("a");
    expect(place(other).hosts).toEqual(["a"]);
    cancelMoves(ledger, "test");
    expect(place(other).hosts).toEqual(["a", "b"]);
  });

  test("lets Nova's call for that move through, and charges the VM once", async () => {
    const { ask, ledger } = await held();
    expect(ask("v", 6, "live_migrate").hosts).toEqual(["b"]);
    expect(ledger.hosts[1].freeCpuCount).toBe(2);
  });

  test("gives way to an evacuation until it has started, and outlasts a cancel after that", async () => {
    const { ask, ledger } = await held();
    const move = ledger.moves.get("v");
    expect(ask("e", 5, "evacuate").explanation.notes.join()).toContain("give way");
    ledger.release("e");
    ledger.hold({ ...move, startedAt: 1 });
    cancelMoves(ledger, "test");
    expect(ask("e", 5, "evacuate").hosts).toEqual([]);
  });

  test("is held whole or not at all", async () => {
    const cloud = aCloud([host("a", { v: 5, w: 4 }), host("b")]);
    const { steps } = await drain(cloud, [vm("v", 5), vm("w", 4)]);
    cloud.apply(host("b", { newcomer: 2 }));
    expect(holdPlan(cloud.board(), { ...purpose, steps })).toContain("w: b memory is short by 1Gi");
    expect(cloud.ledger.moves.size).toBe(0);
  });

  test("does not take over another owner's move", async () => {
    const { board, ledger } = await held();
    const steps = [{ item: vm("v", 6), target: "b" }];
    expect(holdPlan(board(), { ...purpose, owner: "rival", steps })).toContain("moving it already");
    expect(ledger.moves.get("v").owner).toBe("test");
  });

  test("lets a step wait for room that an earlier one frees", () => {
    const cloud = aCloud([host("a", { v: 8 }), host("b", { w: 4 }), host("c")]);
    const steps = [
      { item: vm("v", 8), target: "c" },
      { item: vm("w", 4, { source: "b" }), target: "a" },
    ];
    expect(holdPlan(cloud.board(), { ...purpose, steps })).toContain("short");
    expect(holdPlan(cloud.board(), { ...purpose, steps, mayWait: true })).toBeUndefined();
    expect(cloud.ledger.moves.get("w").after).toEqual(["v"]);
    expect(cloud.ledger.hosts[0].freeCpuCount).toBe(2);
  });
});

describe("evening out", () => {
  const sizes = { v: 1, w: 4, x: 3, y: 1 };
  const plan = (others, options = {}, asks = {}) =>
    planRebalance(forkOf(aCloud([host("a", sizes), ...others])), {
      ...{ goal: "even", minGain: 0.05, maxMoves: 10, breathe, ...options },
      describe: async (id, source) => sizes[id] && vm(id, sizes[id], { source, ...asks[id] }),
    });

  test("makes one large move rather than several small ones", async () => {
    const { before, after, ...rest } = await plan([host("b")]);
    expect(targetsOf(rest)).toEqual({ w: "b" });
    expect([before.highestLoad, after.highestLoad]).toEqual([0.9, 0.5]);
  });

  test.each([
    { minGain: 0.4, moves: 1 },
    { minGain: 0.41, moves: 0 },
  ])("with a minimum gain of $minGain makes $moves", async ({ minGain, moves }) => {
    expect((await plan([host("b")], { minGain })).steps).toHaveLength(moves);
  });

  test("says when it stops at the limit", async () => {
    expect(await plan([host("b"), host("c")], { maxMoves: 1 })).toMatchObject({
      isCut: true,
      steps: [{}],
    });
  });

  test("does not part a soft affinity group", async () => {
    const group = {
      id: "g",
      policy: "soft-affinity",
      maxPerHost: 1,
      members: ["w", "v"],
      hosts: [],
    };
    const asks = { w: { group }, v: { group } };
    expect(targetsOf(await plan([host("b")], {}, asks))).toEqual({ x: "b", y: "b" });
  });
});
