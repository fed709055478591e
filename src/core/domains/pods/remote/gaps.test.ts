import fc from "fast-check";
import { expect, test } from "vitest";
import { minus } from "../../../ledger/amounts.ts";
import { batchesOf, canJoin, covers } from "./gaps.ts";

const pod = (cpu: number, memory = 1) => ({ cpu, memory, pods: 1 });
const gap = (cpu: number, memory = 100) => ({ cpu, memory, pods: 100 });

test.each([
  ["an exact fit", pod(4), [], [gap(4)], true],
  ["room that is split over two nodes", pod(5), [], [gap(4), gap(4)], false],
  ["the last place of its size", pod(2), [pod(2), pod(2)], [gap(5), gap(3)], true],
  ["one more than there are places", pod(2), [pod(2), pod(2), pod(2)], [gap(5), gap(3)], false],
  ["a gap that a small pod may be put in", pod(4), [pod(2)], [gap(4), gap(2)], false],
  ["a gap that a large pod is on its way to", pod(2), [pod(4)], [gap(4), gap(2)], false],
  ["a gap that holds all of them", pod(4), [pod(1), pod(1), pod(1)], [gap(7)], true],
  ["a pod that fits nowhere", pod(1), [pod(9)], [gap(1)], true],
])("canJoin, with %s", (_, size, onTheirWay, gaps, want) => {
  expect(canJoin(size, batchesOf(onTheirWay), gaps)).toBe(want);
});

test("sizes are told apart by what they take, and the settled ones are left out", () => {
  const sizes = [{ cpu: 1, pods: 1 }, { pods: 1, cpu: 1, memory: 0 }, pod(2), pod(3)];
  const settled = [pod(2), pod(2), pod(7)];
  expect(batchesOf(sizes, batchesOf(settled))).toEqual([
    { size: sizes[0], count: 2 },
    { size: pod(3), count: 1 },
  ]);
});

/** Whether some order of the pods, and some choice of nodes, leaves one without a node. */
const canStrand = (pods, gaps) =>
  pods.some((next, at) => {
    const open = [...gaps.keys()].filter((index) => covers(gaps[index], next));
    const after = (index) => gaps.with(index, minus(gaps[index], next));
    return open.length === 0 || open.some((it) => canStrand(pods.toSpliced(at, 1), after(it)));
  });

test("no remote scheduler can strand a pod of a burst that was let through", () => {
  const upTo = (max) => fc.integer({ min: 0, max });
  const bursts = fc.array(fc.tuple(upTo(4), upTo(4)), { minLength: 2, maxLength: 5 });
  const remotes = fc.array(fc.tuple(upTo(8), upTo(8)), { minLength: 1, maxLength: 3 });
  let crowded = 0;
  const holds = fc.property(bursts, remotes, (burst, remote) => {
    const gaps = remote.map(([cpu, memory]) => gap(cpu, memory));
    const sent = [];
    for (const size of burst.map(([cpu, memory]) => pod(cpu, memory))) {
      if (canJoin(size, batchesOf(sent), gaps)) sent.push(size);
    }
    if (sent.length > 1 && sent.length < burst.length) crowded++;
    return !canStrand(sent, gaps);
  });
  fc.assert(holds, { seed: 1, numRuns: 1500 });
  expect(crowded).toBeGreaterThan(200);
});
