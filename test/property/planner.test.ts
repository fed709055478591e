import { expect, test } from "vitest";
import { holdPlan, rehearseHolds } from "../../src/core/planner/commit.ts";
import { planDrain } from "../../src/core/planner/drain.ts";
import { complete } from "../../src/core/planner/projection.ts";
import { planRebalance } from "../../src/core/planner/rebalance.ts";
import { attempt } from "../../src/core/planner/trial.ts";
import { seeded } from "../../src/core/random.ts";
import { Census } from "./census.ts";
import { runs } from "./runs.ts";
import { canAllGo, inBerth, seatsFor, smallCloud } from "./small-clouds.ts";

const breathe = () => undefined;
const purpose = { requestId: "plan", owner: "test", reason: "" };
const forkOf = (board) => ({ ...board, ledger: board.ledger.fork() });

function* cases(count) {
  const { seed, numRuns } = runs(count);
  for (let run = 0; run < numRuns; run++) {
    yield { run, random: seeded(seed * 1_000_003 + run), pipeline: run % 2 ? "pack" : "spread" };
  }
}

/** Carries a move out on the plain cloud, whose own rules must allow it. */
function carryOut(hosts, { workloadId, source, host, cells }, { leaves = true } = {}) {
  const [from, to] = [source, host].map((name) => hosts.find((it) => it.name === name));
  const vm = from.vms.find((it) => it.id === workloadId);
  expect(to).not.toBe(from);
  expect(seatsFor(vm, to), `${workloadId} to ${host}`).toContain(cells[0]?.id);
  to.vms.push({ ...vm, cell: cells[0]?.id });
  if (leaves) from.vms = from.vms.filter((it) => it !== vm);
}

test("a drain fits with all its moves under way at once, and under 1% of feasible ones are missed", async () => {
  const census = new Census();
  let [feasible, missed] = [0, 0];
  for (const { run, random, pipeline } of cases(500)) {
    const fullness = (at) => (at === 0 ? 0.8 : 0.4 + 0.35 * random());
    const hosts = smallCloud(random, 4 + (run % 3), fullness);
    const [source, ...others] = hosts;
    const { board, movable } = inBerth(hosts, pipeline);
    const items = source.vms.map((vm) => movable(vm.id, source.name));
    const options = { lastResort: new Set(), breathe };
    const { steps, blockers } = await planDrain(forkOf(board), items, options);
    const isFeasible = canAllGo(
      source.vms.toSorted((a, b) => b.gib - a.gib),
      others,
    );

    expect(steps.length + blockers.length).toBe(items.length);
    expect(holdPlan(board, { ...purpose, steps })).toBeUndefined();
    for (const move of board.ledger.moves.values()) carryOut(hosts, move, { leaves: false });
    census.note(isFeasible ? "feasible" : "impossible");
    if (!isFeasible) continue;
    feasible++;
    if (blockers.length > 0) missed++;
    for (const { workloadId } of [...board.ledger.moves.values()]) board.ledger.endMove(workloadId);
    const hasty = await planDrain(board, items, { ...options, patience: -1 });
    census.note("needs the search", hasty.blockers.length > 0);
  }
  expect(missed / feasible, `missed ${missed} of ${feasible}`).toBeLessThan(0.01);
  expect(census.rarerThan(25, ["feasible", "impossible", "needs the search"])).toEqual([]);
});

const loadOf = ({ vms, ...host }) =>
  Math.max(...["cpu", "gib"].map((it) => vms.reduce((sum, vm) => sum + vm[it], 0) / host[it]));
const inUse = (hosts) => hosts.filter((host) => host.vms.length > 0).length;

test.each(["even", "empty"])(
  "a plan to %s fits at every step, and is not followed by another",
  async (goal) => {
    const census = new Census();
    for (const { run, random, pipeline } of cases(120)) {
      const hosts = smallCloud(random, 3 + (run % 6), () => random() ** (goal === "even" ? 1 : 2));
      const options = { goal, minGain: 0.05, maxMoves: 1000, breathe };
      const planOn = ({ board, movable }) =>
        planRebalance(forkOf(board), {
          ...options,
          describe: async (id, host) => movable(id, host),
        });
      const berth = inBerth(hosts, pipeline);
      const [peak, used] = [Math.max(...hosts.map(loadOf)), inUse(hosts)];
      const { steps, after } = await planOn(berth);
      expect(new Set(steps.map((it) => it.item.workload.id)).size).toBe(steps.length);

      const stepwise = forkOf(berth.board);
      for (const { item, target } of steps) {
        const { move } = attempt(stepwise, item, target);
        carryOut(hosts, move);
        complete(stepwise.ledger, move);
      }
      expect(after.highestLoad).toBeCloseTo(Math.max(...hosts.map(loadOf)));
      expect(after.hostsInUse).toBe(inUse(hosts));
      if (goal === "even") expect(after.highestLoad).toBeLessThanOrEqual(peak);
      else expect(Math.sign(used - inUse(hosts))).toBe(Math.sign(steps.length));
      census.note("several moves", steps.length > 1);

      expect((await planOn(inBerth(hosts, pipeline))).steps, `run ${run}, once done`).toEqual([]);
      const proposal = { ...purpose, steps, mayWait: true };
      const rehearsed = await rehearseHolds(forkOf(berth.board), proposal, breathe);
      const some = rehearsed.filter(({ host }) => host !== "h1");
      expect(holdPlan(berth.board, proposal, some)).toBeUndefined();
      expect([...berth.board.ledger.moves.values()]).toEqual(rehearsed);
      expect((await planOn(berth)).steps, `run ${run}, while held`).toEqual([]);
      for (const { free } of berth.board.ledger.hosts) {
        expect(Math.min(free.cpu, free.memory)).toBeGreaterThanOrEqual(0);
      }
    }
    expect(census.rarerThan(40, ["several moves"])).toEqual([]);
  },
);
