import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import type { Machine } from "./machines.ts";
import type { Progress } from "./progress.ts";
import type { annotations } from "./request.ts";

export type Job = Readonly<{
  request: NodeMaintenance;
  machine: Machine;
  /** Writes one of the request's annotations, or removes it. */
  note(what: keyof typeof annotations, value: string | null): Promise<unknown>;
  signal: AbortSignal;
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
