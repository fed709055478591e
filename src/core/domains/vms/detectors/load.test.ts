import { expect, test } from "vitest";
import { running } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aHypervisor, aPipeline } from "../../../../../test/support/resources.ts";
import { detect } from "../../../engine/detect.ts";
import { compilePipeline } from "../../../engine/pipeline.ts";
import { trueAccounting } from "../../../engine/step.ts";
import { vmDomain } from "../domain.ts";
import { plainVm } from "../vm.ts";

function detected(detectors, afterMs = 0) {
  const cloud = aCloud([
    aHypervisor("a", running("robbed", "even", "idle")),
    aHypervisor("b", running("moved")),
  ]);
  const stolen = Object.entries({ robbed: 33.333, even: 20, moved: 50 });
  cloud.learn(
    "kvm_libvirt_domain_cpu_steal_pct_extractor",
    stolen.map(([InstanceUUID, MaxStealTimePct]) => ({ InstanceUUID, Host: "a", MaxStealTimePct })),
  );
  const waits = Object.entries({ robbed: 9, even: 5, idle: 0, nowhere: 9 });
  cloud.learn(
    "metric_by_label",
    waits.map(([key, mean]) => ({ key, mean })),
    { name: "wait" },
  );
  cloud.wait(afterMs);
  const { spec } = aPipeline("it", { type: "detector", detectors });
  const fleet = cloud.ledger.view({ ...trueAccounting, workload: plainVm("", {}), keys: [] });
  return detect(compilePipeline("it", spec, vmDomain), { ...cloud.board(), fleet });
}

const steal = (limit) => ({
  name: "avoid_high_steal_pct",
  params: { maxStealPctOverObservedTimeSpan: limit },
});
const wait = (limits) => ({ name: "vm_metric", params: { knowledge: "wait", ...limits } });
const robbed = "CPU steal reached 33.33%, above 20.00%";

test("steal strictly above the limit is detected, unless the VM has moved since", () => {
  expect(detected([steal(20)])).toMatchObject({
    detections: [{ workload: "robbed", host: "a", reason: robbed }],
    disputed: ["moved"],
  });
  expect(detected([steal(0)])).toMatchObject({ detections: [], disputed: [] });
});

test("reasons are merged for each VM, in the order of the steps' names", () => {
  expect(detected([wait({ above: 5, below: 1 }), steal(20)]).detections).toEqual([
    { workload: "idle", host: "a", reason: "mean of wait is 0, below 1" },
    {
      workload: "robbed",
      host: "a",
      reason: `multiple reasons: ${robbed}; mean of wait is 9, above 5`,
    },
  ]);
});

test("stale knowledge detects nothing, and says so", () => {
  expect(detected([steal(20)], 600_000)).toMatchObject({
    detections: [],
    leftOut: [{ step: "avoid_high_steal_pct", failure: expect.stringContaining("is stale") }],
  });
});

test("a broken or sandboxed detector moves nothing, and the others go on", () => {
  const sandboxed = { ...wait({ below: 1 }), scope: { sandbox: true } };
  expect(detected([wait({}), wait({ above: 1, below: 2 }), sandboxed, steal(20)])).toMatchObject({
    detections: [{ workload: "robbed", reason: robbed }],
    sandboxed: [{ workload: "idle" }],
    leftOut: ["needs above, below or both", "must not exceed above"].map((words) => ({
      failure: expect.stringContaining(words),
    })),
  });
});
