import type { Blocker } from "../../core/planner/plan.ts";
import type { MaintenanceStatus, NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { countOf } from "../../core/text.ts";
import type { Machine } from "./machines.ts";

export type Job = Readonly<{ request: NodeMaintenance; machine: Machine; signal: AbortSignal }>;

export type Progress = Readonly<{
  /** Nothing once the work is done. */
  waitsFor: readonly string[];
  status?: Pick<MaintenanceStatus, "waitForCompletion" | "drain"> | undefined;
  moves?: NonNullable<MaintenanceStatus["berth"]>["moves"];
  blockers?: readonly Blocker[];
  unchecked?: readonly string[];
}>;

/** What a maintenance does to a machine as a hypervisor, or as a node. Each call may be repeated. */
export interface Side {
  /** Keeps new work away, also when it does not come through Berth. */
  close(job: Job): Promise<void>;
  /** Waits for the work that shall end by itself. */
  awaitCompletion?(job: Job): Promise<Progress>;
  drain(job: Job): Promise<Progress>;
  /** What is still there. It starts nothing. */
  inspect(job: Job): Promise<Progress>;
  /** Undoes what `close` did, and nothing that others did. */
  reopen(job: Job): Promise<void>;
  /** Like `reopen`, for a host whose request has gone without its finalizer. */
  reclaim?(host: string, signal: AbortSignal): Promise<void>;
}

export const done: Progress = { waitsFor: [] };

const itemsShown = 3;

/** `a, b, c and 4 more`. */
export function someOf(items: readonly string[], separator = ", "): string {
  const shown = items.slice(0, itemsShown).join(separator);
  return items.length > itemsShown ? `${shown} and ${items.length - itemsShown} more` : shown;
}

/** `5 pods (a, b, c and 2 more)`. */
export function tally(items: readonly string[], noun: string): string {
  return `${countOf(items.length, noun)} (${someOf(items)})`;
}

export function describeBlockers(blockers: readonly Blocker[]): string {
  return someOf(
    blockers.map(({ workload, message }) => `${workload}: ${message}`),
    "; ",
  );
}
