import { describeProblem, messageOf } from "../problems.ts";
import { compareText } from "../text.ts";
import type { Pipeline } from "./pipeline.ts";
import type { Detection, DetectorContext, Terms } from "./step.ts";

export type Detected = Readonly<{
  /** One for each workload, in the order of their ids. */
  detections: readonly Detection[];
  /** Workloads that detectors saw on different hosts, or that the ledger has elsewhere by now. */
  disputed: readonly string[];
  /** Broken, or short of fresh knowledge. */
  leftOut: readonly Readonly<{ step: string; failure: string }>[];
  /** What sandboxed detectors found. Nobody acts on these. */
  sandboxed: readonly Detection[];
}>;

/** Runs a detector pipeline, and merges what its steps say of each workload. It changes nothing. */
export function detect<T extends Terms>(
  { detectors, brokenDetectors }: Pipeline<T>,
  context: DetectorContext<T>,
): Detected {
  const leftOut = brokenDetectors.map(({ label, problems }) => ({
    step: label,
    failure: problems.map(describeProblem).join("; "),
  }));
  const applied: (readonly Detection[])[] = [];
  const sandboxed: (readonly Detection[])[] = [];
  for (const { label, scope, step } of detectors.toSorted((a, b) =>
    compareText(a.label, b.label),
  )) {
    try {
      (scope.sandbox ? sandboxed : applied).push(step.detect(context));
    } catch (error) {
      leftOut.push({ step: label, failure: messageOf(error) });
    }
  }
  return { ...merged(applied.flat(), context), leftOut, sandboxed: sandboxed.flat() };
}

function merged<T extends Terms>(found: readonly Detection[], { fleet }: DetectorContext<T>) {
  const byWorkload = new Map<string, { host: string; reasons: string[]; isDisputed: boolean }>();
  for (const { workload, host, reason } of found) {
    const seen = byWorkload.get(workload) ?? { host, reasons: [], isDisputed: false };
    seen.reasons.push(reason);
    seen.isDisputed ||=
      host !== seen.host || fleet.hostsRunning(workload).some((it) => it !== host);
    byWorkload.set(workload, seen);
  }
  const detections: Detection[] = [];
  const disputed: string[] = [];
  for (const [workload, { host, reasons, isDisputed }] of [...byWorkload].sort(([a], [b]) =>
    compareText(a, b),
  )) {
    const reason = `${reasons.length > 1 ? "multiple reasons: " : ""}${reasons.join("; ")}`;
    if (isDisputed) disputed.push(workload);
    else detections.push({ workload, host, reason });
  }
  return { detections, disputed };
}
