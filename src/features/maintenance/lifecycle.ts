import { findCondition, timestampOf } from "../../core/resources/fields.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import type { Policy } from "./policy.ts";
import { noted, type Phase } from "./request.ts";

//   Pending ─► Scheduled ─► Cordon ─► WaitForPodCompletion ─► Draining ◄─► Ready
//      ▲                      │                                  │           ▲▼
//      └─ on an edit, ── DrainFailed ◄─────── the deadline ──────┘     RequestorFailed
//         or once empty

export type Sight = Readonly<{
  /** What the work of the present phase still waits for. */
  waitsFor: readonly string[];
  isHypervisor: boolean;
  policy: Policy;
  now: number;
}>;

export type Step =
  /** `until` is when time alone would change the answer. */
  | Readonly<{ kind: "stay"; message: string; until?: number }>
  | Readonly<{ kind: "enter"; phase: Phase; message: string }>
  | Readonly<{ kind: "expire" }>;

const enter = (phase: Phase, message = ""): Step => ({ kind: "enter", phase, message });

/** Deleted, and wanted by nobody else. */
export function isOver({ metadata, spec }: NodeMaintenance): boolean {
  return metadata.deletionTimestamp !== undefined && !spec.additionalRequestors?.length;
}

/** What follows once the work of a granted request's phase has been done as far as it can be. */
export function nextStep(request: NodeMaintenance, phase: Phase, sight: Sight): Step {
  const { spec, status, metadata } = request;
  const { waitsFor, policy, now } = sight;
  const message = waitsFor.join("; ");
  const onceDone = (next: Phase, until?: number): Step =>
    waitsFor.length === 0 ? enter(next) : { kind: "stay", message, until };
  function byDeadline(next: Phase, goal: string): Step {
    const seconds = spec.berth?.drainDeadlineSeconds ?? policy.drainDeadlineSeconds;
    const until = after(noted(request, "drainStart"), seconds);
    if (waitsFor.length === 0 || now < until) return onceDone(next, until);
    return enter("DrainFailed", `not ${goal} after ${seconds} s: ${message}`);
  }
  const failure = findCondition(status, "RequestorFailed");

  switch (phase) {
    case "Pending":
      return { kind: "stay", message };
    case "Scheduled":
      return enter("Cordon");
    case "Cordon":
      return byDeadline("WaitForPodCompletion", "closed");
    case "WaitForPodCompletion": {
      const until = after(noted(request, "waitStart"), spec.waitForPodCompletion?.timeoutSeconds);
      return now >= until ? enter("Draining") : onceDone("Draining", until);
    }
    case "Draining":
      return byDeadline("Ready", "empty");
    case "DrainFailed": {
      const failed = findCondition(status, "Failed");
      if (waitsFor.length === 0 || failed?.observedGeneration !== metadata.generation) {
        return enter("Pending");
      }
      return { kind: "stay", message: failed?.message ?? message };
    }
    case "Ready":
      if (failure?.status === "True") return enter("RequestorFailed");
      return waitsFor.length > 0 ? enter("Draining", message) : untilExpiry(request, sight);
    case "RequestorFailed":
      if (failure?.status !== "True") return enter("Ready");
      return { kind: "stay", message: failure.message || "the requestor has reported a failure" };
  }
}

function untilExpiry(request: NodeMaintenance, { isHypervisor, policy, now }: Sight): Step {
  const lifeMs = isHypervisor ? policy.hypervisorReadyMs : policy.nodeReadyMs;
  const until = Date.parse(noted(request, "readyTime") ?? "") + lifeMs;
  const isKept = noted(request, "neverExpires") === "true" || request.metadata.deletionTimestamp;
  // NaN for a time that is missing, or beyond the calendar.
  if (isKept || Number.isNaN(new Date(until).getTime())) return { kind: "stay", message: "" };
  if (now >= until) return { kind: "expire" };
  return { kind: "stay", message: `expires at ${timestampOf(until)}`, until };
}

/** No seconds mean no limit. */
function after(start: string | undefined, seconds = 0): number {
  return (seconds > 0 && Date.parse(start ?? "") + seconds * 1000) || Number.POSITIVE_INFINITY;
}
