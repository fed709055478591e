import { expect, test } from "vitest";
import { activationsOf } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aHypervisor, aPipeline } from "../../../../../test/support/resources.ts";

test.each([
  { name: "ignores a lag at the threshold", weights: { a: 1000, b: 0 }, want: [0, 0] },
  { name: "marks down a lag beyond it", weights: { a: 1000, b: -1000 }, want: [0, -0.002] },
  { name: "gives minus one for a failed build", weights: { a: 0, b: -1e6 }, want: [0, -1] },
  { name: "ignores a penalty that all share", weights: { a: -1e6, b: -1e6 }, want: [0, 0] },
  {
    name: "takes its threshold from params",
    params: { threshold: 99 },
    weights: { a: 100, b: 0 },
    want: [0, -0.0001],
  },
])("respect_caller_penalty $name", ({ params, weights, want }) => {
  const hosts = [aHypervisor("a"), aHypervisor("b")];
  expect(activationsOf({ name: "respect_caller_penalty", params }, hosts, {}, weights)).toEqual(
    want,
  );
});

test("avoid_concurrent_builds marks down each build beyond those allowed", () => {
  const weighers = [{ name: "avoid_concurrent_builds", params: { allowed: 2 } }];
  const cloud = aCloud([aHypervisor("a"), aPipeline("p", { weighers })]);
  const ask = () =>
    cloud
      .place({ resources: { cpu: 1, memory: "1Gi" }, pipeline: "p" })
      .explanation.best[0].shares.map((it) => it.activation);
  // A weigher that gives every host 0 has no share.
  expect([ask(), ask(), ask(), ask()]).toEqual([[], [], [-1], [-2]]);
});
