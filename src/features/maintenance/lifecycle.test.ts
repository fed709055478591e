import { expect, test } from "vitest";
import { aMaintenance } from "../../../test/support/maintenance.ts";
import { isOver, nextStep } from "./lifecycle.ts";
import { policyOf } from "./policy.ts";
import { annotations as names } from "./request.ts";

const start = "2030-01-01T00:00:00Z";
const clocks = { [names.waitStart]: start, [names.drainStart]: start, [names.readyTime]: start };
const waiting = { waitsFor: ["a pod"] };
const patient = { ...waiting, spec: { waitForPodCompletion: { timeoutSeconds: 60 } } };
const broken = { conditions: [{ type: "RequestorFailed", status: "True" }] };
const failed = { ...waiting, conditions: [{ type: "Failed", observedGeneration: 1 }] };
const year = 31_536_000;

function stepOf(phase, { after = 0, spec, notes, conditions, generation = 1, config, ...sight }) {
  const metadata = { generation, annotations: { ...clocks, ...notes } };
  const request = { ...aMaintenance("n1", spec, metadata), status: { conditions } };
  const now = Date.parse(start) + after * 1000;
  return nextStep(request, phase, { waitsFor: [], policy: policyOf(config), now, ...sight });
}

test.each([
  ["Scheduled", {}, "Cordon"],
  ["Cordon", waiting, "stay"],
  ["Cordon", { ...waiting, after: 14_400 }, "DrainFailed"],
  ["Cordon", {}, "WaitForPodCompletion"],
  ["WaitForPodCompletion", {}, "Draining"],
  ["WaitForPodCompletion", { ...waiting, after: year }, "stay"],
  ["WaitForPodCompletion", { ...patient, after: 59 }, "stay"],
  ["WaitForPodCompletion", { ...patient, after: 60 }, "Draining"],
  ["Draining", { after: year }, "Ready"],
  ["Draining", { ...waiting, after: 14_399 }, "stay"],
  ["Draining", { ...waiting, after: 14_400 }, "DrainFailed"],
  ["Draining", { ...waiting, after: year, spec: { berth: { drainDeadlineSeconds: 0 } } }, "stay"],
  ["DrainFailed", { ...failed, after: year }, "stay"],
  ["DrainFailed", { ...failed, generation: 2 }, "Pending"],
  ["DrainFailed", { ...failed, waitsFor: [] }, "Pending"],
  ["Ready", waiting, "Draining"],
  ["Ready", { after: 3599 }, "stay"],
  ["Ready", { after: 3600 }, "expire"],
  ["Ready", { config: { maxNodeMaintenanceTimeSeconds: 0 } }, "expire"],
  ["Ready", { after: year, notes: { [names.neverExpires]: "true" } }, "stay"],
  ["Ready", { after: year, isHypervisor: true }, "stay"],
  [
    "Ready",
    { after: 9, isHypervisor: true, config: { berth: { maxHypervisorMaintenanceTimeSeconds: 9 } } },
    "expire",
  ],
  ["Ready", { ...broken, after: year }, "RequestorFailed"],
  ["RequestorFailed", { ...broken, after: year }, "stay"],
  ["RequestorFailed", {}, "Ready"],
])("%s with %j: %s", (phase, situation, want) => {
  const step = stepOf(phase, situation);
  expect(step.phase ?? step.kind).toBe(want);
});

test("says what it waits for, why it failed, and when it expires", () => {
  expect(stepOf("Draining", waiting).message).toBe("a pod");
  expect(stepOf("Draining", { ...waiting, after: year }).message).toBe(
    "not empty after 14400 s: a pod",
  );
  expect(stepOf("Ready", {}).message).toBe("expires at 2030-01-01T01:00:00Z");
});

test("a deleted request lasts as long as others share it", () => {
  const deleted = (spec) => aMaintenance("n1", spec, { deletionTimestamp: start });
  expect(isOver(deleted({ additionalRequestors: ["b.example"] }))).toBe(false);
  expect(isOver(deleted({ additionalRequestors: [] }))).toBe(true);
});
