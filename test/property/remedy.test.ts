import { expect, test } from "vitest";
import { readPlacementCall } from "../../src/core/domains/vms/placement-call.ts";
import { place } from "../../src/core/engine/place.ts";
import { requestFor } from "../../src/core/engine/request.ts";
import { makeRoom } from "../../src/core/planner/make-room.ts";
import { complete } from "../../src/core/planner/projection.ts";
import { holdRoom } from "../../src/core/planner/room.ts";
import { attempt } from "../../src/core/planner/trial.ts";
import { seeded } from "../../src/core/random.ts";
import { Census } from "./census.ts";
import { runs } from "./runs.ts";
import { canAllGo, inBerth, seatsFor, smallCloud } from "./small-clouds.ts";

const purpose = { requestId: "plan", owner: "test", reason: "" };

function aRefusedVm(random, hosts) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [cpu, gib, isBound] = pick([
    [8, 24, true],
    [6, 30, true],
    [12, 32, false],
    [16, 20, false],
    [10, 44, false],
  ]);
  const vm = {
    id: "new",
    cpu,
    gib,
    isBound,
    zone: "az-a",
    group: pick([undefined, undefined, "g"]),
  };
  return hosts.some((host) => seatsFor(vm, host).length > 0) ? undefined : vm;
}

function workloadOf({ cpu, gib, zone, isBound, group }, hosts, id) {
  const members = hosts
    .flatMap(({ vms }) => vms.filter((it) => it.group === group))
    .map((it) => it.id);
  const body = {
    ...{ id, zone, resources: { cpu, memory: `${gib}Gi` }, cells: isBound ? 1 : undefined },
    group: group && { id: group, policy: "anti-affinity", members },
  };
  return readPlacementCall(body, () => id).request.workload;
}

const subsetsOf = (items, size) =>
  size === 0
    ? [[]]
    : items.flatMap((it, at) =>
        subsetsOf(items.slice(at + 1), size - 1).map((rest) => [it, ...rest]),
      );

/** By trying everything: the fewest VMs that can leave one host, so that the VM fits there. */
function fewestMoves(vm, hosts, atMost) {
  const works = (host, leaving) =>
    seatsFor(vm, { ...host, vms: host.vms.filter((it) => !leaving.includes(it)) }).length > 0 &&
    canAllGo(
      leaving,
      hosts.filter((it) => it !== host),
    );
  for (let size = 1; size <= atMost; size++) {
    if (hosts.some((host) => subsetsOf(host.vms, size).some((it) => works(host, it)))) return size;
  }
  return undefined;
}

test("after a remedy the workload fits, nobody else gets the room, and no shorter plain one exists", async () => {
  const census = new Census();
  const { seed, numRuns } = runs(400);
  let [possible, missed] = [0, 0];
  for (let run = 0; run < numRuns; run++) {
    const random = seeded(seed * 1_000_003 + run);
    const hosts = smallCloud(random, 3 + (run % 3), () => 0.55 + 0.35 * random());
    const vm = aRefusedVm(random, hosts);
    if (!vm) continue;
    const { board, movable } = inBerth(hosts, run % 2 ? "pack" : "spread");
    const { pipeline } = movable(hosts.flatMap((it) => it.vms)[0].id);
    const seeker = { workload: workloadOf(vm, hosts, "new"), pipeline };
    const options = { describe: async (id, host) => movable(id, host), breathe: () => undefined };
    const fork = { ...board, ledger: board.ledger.fork() };
    const remedy = await makeRoom(fork, seeker, { ...options, maxMoves: 4 });
    const fewest = fewestMoves(vm, hosts, 4);
    census.note(remedy.outcome);
    expect(remedy.outcome).not.toBe("fits");
    if (remedy.outcome === "impossible") expect(fewest, `run ${run}`).toBeUndefined();
    if (fewest !== undefined) possible++;
    if (fewest !== undefined && remedy.steps?.length !== fewest) missed++;
    if (remedy.outcome !== "found") continue;
    census.note("several moves", remedy.steps.length > 1);
    census.note(
      "a chain",
      remedy.steps.some(({ item }) => item.source !== remedy.host),
    );
    expect(remedy.steps.length).toBeLessThanOrEqual(4);

    expect(
      holdRoom(board, seeker, remedy, { purpose, expiresAt: board.now + 1000 }),
    ).toBeUndefined();
    for (const { item, target } of remedy.steps) {
      const { move } = attempt(board, item, target);
      const [from, to] = [item.source, target].map((name) => hosts.find((it) => it.name === name));
      const moved = from.vms.find((it) => it.id === move.workloadId);
      expect(seatsFor(moved, to), `run ${run}`).toContain(move.cells[0]?.id);
      to.vms.push({ ...moved, cell: move.cells[0]?.id });
      from.vms = from.vms.filter((it) => it !== moved);
      complete(board.ledger, move);
    }
    expect(
      seatsFor(
        vm,
        hosts.find((it) => it.name === remedy.host),
      ),
    ).not.toEqual([]);

    const claim = (workload) => place(pipeline, requestFor(workload), { ...board, claimMs: 1000 });
    for (let at = 0; claim(workloadOf({ cpu: 2, gib: 4 }, hosts, `rival-${at}`)).claim; at++);
    expect(claim(seeker.workload).hosts, `run ${run}`).toEqual([remedy.host]);
  }
  expect(missed / possible, `missed ${missed} of ${possible}`).toBeLessThan(0.01);
  const kinds = ["found", "not-found", "impossible", "several moves", "a chain"];
  expect(census.rarerThan(5, kinds)).toEqual([]);
});
