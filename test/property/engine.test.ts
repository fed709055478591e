import fc from "fast-check";
import { expect, test } from "vitest";
import { Census } from "./census.ts";
import {
  acceptsWhenEmpty,
  freeInCell,
  freeOnHost,
  fullness,
  legalSeatings,
  memoryIn,
  objections,
  peerHosts,
  sum,
} from "./checker.ts";
import { runs } from "./runs.ts";
import { binpack, play, scenarios, softGroups } from "./scenario.ts";

const nameOf = (hypervisor) => hypervisor.metadata.name;

function forEachDecision(count, check, cases) {
  const census = new Census();
  fc.assert(
    fc.property(scenarios, (scenario) => {
      for (const decision of play(scenario)) check(decision, census);
    }),
    runs(count),
  );
  expect(census.rarerThan(5, cases)).toEqual([]);
}

test("the engine accepts exactly the hosts that the checker accepts", () => {
  const rules = ["zone", "traits", "project", "closed", "group", "room", "cells"];
  forEachDecision(
    120,
    ({ world, vm, candidates, answer }, census) => {
      const accepted = candidates.filter((host) => {
        const broken = objections(world, host, vm);
        const passesWith = (change) => objections({ ...world, ...change }, host, vm).length === 0;
        if (broken.length === 1) {
          census.note(`only ${broken[0]}`);
          census.note("only claims", passesWith({ claims: [] }));
          census.note("only reservations", passesWith({ reservations: [] }));
        }
        if (broken.length > 0) return false;
        census.note("needs its slot", !legalSeatings(world, host, { ...vm, project: "x" }).length);
        census.note("needs overcommit", !legalSeatings(world, { ...host, spec: {} }, vm).length);
        return true;
      });
      expect(answer.hosts.toSorted()).toEqual(accepted.map(nameOf).sort());
      expect(answer.outcome).toBe(accepted.length > 0 ? "placed" : "refused");
      expect(answer.claim?.host).toBe(answer.hosts[0]);
    },
    [
      ...[...rules, "claims", "reservations"].map((it) => `only ${it}`),
      "needs its slot",
      "needs overcommit",
    ],
  );
});

test("a claim takes legal cells, the emptiest of them, and overbooks nothing", () => {
  forEachDecision(
    100,
    ({ world, vm, candidates, claim, cloud }, census) => {
      if (!claim) return;
      expect(claim.seats).toBeDefined();
      const host = candidates.find((it) => nameOf(it) === claim.host);
      const after = { ...world, claims: [...world.claims, claim] };
      const record = cloud.ledger.hosts.find((it) => it.name === claim.host);
      const free = (resource) => freeOnHost(after, host, resource);
      expect([record.freeCpuCount, record.freeBytes]).toEqual([free("cpu"), memoryIn(free)]);
      // A host may be overfull from the start, but no claim may make it more so.
      for (const resource of ["cpu", "small", "gpu"]) {
        expect(free(resource)).toBeGreaterThanOrEqual(
          Math.min(freeOnHost(world, host, resource), 0),
        );
        census.note("fills its host", free(resource) === 0 && resource !== "gpu");
      }

      const { cells } = host.status;
      if (!cells || vm.cells.length === 0) return;
      const cellOf = (seat) => cells.find((it) => it.cellID === seat.cell);
      for (const seat of claim.seats) {
        for (const resource of Object.keys(seat.take).filter((it) => seat.take[it] > 0)) {
          expect(freeInCell(after, host, cellOf(seat), resource)).toBeGreaterThanOrEqual(0);
          census.note(`takes ${resource}`);
        }
      }
      census.note("several cells", claim.seats.length > 1);
      // Unequal guest cells can be forced apart, and `any` may have to seek out huge pages.
      if (vm.offered || vm.cells[0].page === "any") return;
      const roomIn = (seats) =>
        sum(seats.map((seat) => memoryIn((it) => freeInCell(world, host, cellOf(seat), it))));
      const choices = legalSeatings(world, host, vm).map(roomIn);
      expect(roomIn(claim.seats)).toBe(Math.max(...choices));
      census.note("a choice of cells", new Set(choices).size > 1);
    },
    [
      ...["pcpu", "hugepages-2Mi", "hugepages-1Gi"].map((it) => `takes ${it}`),
      ...["fills its host", "several cells", "a choice of cells"],
    ],
  );
});

test("no claim breaks a hard group rule", () => {
  forEachDecision(
    50,
    ({ world, vm, claim }, census) => {
      if (!claim || !vm.group) return;
      const peers = peerHosts(world, vm);
      const beside = peers.filter((host) => host === claim.host).length;
      if (vm.group.policy === "affinity") expect(beside).toBe(peers.length);
      if (vm.group.policy === "anti-affinity") expect(beside).toBeLessThan(vm.group.maxPerHost);
      census.note(vm.group.policy, peers.length > 0);
    },
    ["affinity", "anti-affinity"],
  );
});

function scoreOf(world, host, vm, pipeline) {
  const weight = vm.weights?.[nameOf(host)] ?? 0;
  if (pipeline === "keep-order") return weight;
  const sign = { "soft-affinity": 1, "soft-anti-affinity": -1 }[vm.group?.policy] ?? 0;
  const peers = sign && peerHosts(world, vm).filter((it) => it === nameOf(host)).length;
  return (
    Math.tanh(weight) +
    binpack.multiplier * Math.tanh(fullness(world, host, vm, binpack.resourceWeights)) +
    softGroups.multiplier * Math.tanh(sign * peers)
  );
}

test("hosts come by score, then by the caller's weight, then in the order offered", () => {
  forEachDecision(
    100,
    ({ world, vm, pipeline, candidates, answer }, census) => {
      const { best, steps } = answer.explanation;
      expect(best.map((it) => it.host)).toEqual(answer.hosts);
      for (const { host, score, shares } of best) {
        expect(sum(shares.map((it) => it.share))).toBeCloseTo(score, 9);
        const isSteered = steps.some(({ step }) => /reservation|failover/.test(step));
        if (pipeline === "pack" || pipeline === "spread" || isSteered) continue;
        const hypervisor = candidates.find((it) => nameOf(it) === host);
        expect(score).toBeCloseTo(scoreOf(world, hypervisor, vm, pipeline), 9);
      }
      const keysOf = ({ host, score }) => [
        -score,
        -(vm.weights?.[host] ?? 0),
        candidates.map(nameOf).indexOf(host),
      ];
      for (let at = 1; at < best.length; at++) {
        const [above, below] = [keysOf(best[at - 1]), keysOf(best[at])];
        const decisive = above.findIndex((key, index) => key !== below[index]);
        expect(above[decisive]).toBeLessThan(below[decisive]);
        census.note(["score", "weight", "order"][decisive]);
      }
    },
    ["score", "weight", "order"],
  );
});

test("every rejected host is counted once, and is a never only if it is so when empty", () => {
  forEachDecision(
    50,
    ({ world, vm, candidates, answer: { hosts, explanation, refusals } }, census) => {
      const rejected = candidates.filter((it) => !hosts.includes(nameOf(it)));
      const reasons = explanation.reasons.filter((it) => it.kind !== "unchecked");
      expect(explanation).toMatchObject({ candidates: candidates.length, accepted: hosts.length });
      expect(sum(reasons.map((it) => it.hosts))).toBe(rejected.length);
      expect(sum(explanation.steps.map((it) => it.removed ?? 0))).toBe(rejected.length);
      const names = rejected.map(nameOf).sort();
      expect(explanation.misses.map((it) => it.host).sort()).toEqual(names);
      if (hosts.length === 0) expect(refusals.flatMap((it) => it.hosts).sort()).toEqual(names);

      for (const { host, findings } of explanation.misses) {
        for (const { code } of findings) census.note(code);
        if (!findings.some((it) => it.kind === "never")) continue;
        const hypervisor = rejected.find((it) => nameOf(it) === host);
        expect(acceptsWhenEmpty(world, hypervisor, vm), JSON.stringify(findings)).toBe(false);
      }
    },
    ["no-room", "too-small", "no-room-on-cell", "cell-too-small", "too-few-cells", "no-page-pool"],
  );
});

test("the same input gives the same answers, in whatever order the resources arrived", () => {
  const answersTo = (scenario) =>
    Array.from(play(scenario), ({ answer: { hosts, claim, explanation, refusals } }) =>
      JSON.stringify({ hosts, claim, explanation, refusals }),
    );
  fc.assert(
    fc.property(scenarios, (scenario) => {
      expect(answersTo({ ...scenario, reversed: true })).toEqual(answersTo(scenario));
    }),
    runs(20),
  );
});

test("a repeat keeps its host and takes no more room", () => {
  forEachDecision(
    25,
    ({ answer, cloud, ask }, census) => {
      const before = cloud.ledger.hosts.map((it) => it.free);
      const again = ask();
      expect(again.hosts).toEqual(answer.hosts);
      expect(again.claim).toEqual(answer.claim && { state: "kept", host: answer.claim.host });
      expect(cloud.ledger.hosts.map((it) => it.free)).toEqual(before);
      census.note("kept", again.claim);
    },
    ["kept"],
  );
});
