import type { Decision } from "../../core/engine/decision.ts";
import type { Terms } from "../../core/engine/step.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import type { Resource } from "../../core/resources/kind.ts";
import type { Log } from "../../runtime/log.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";

/** A stored object that waits for a host: a pod or a machine. */
export type Subject = Pick<Resource, "apiVersion" | "kind" | "metadata">;

type Listener = Readonly<{
  /** One has appeared, changed or stopped being pending. */
  subject(id: string): void;
  /** A host has changed. */
  hosts(): void;
  /** Something has changed that is on no host, such as a volume or a namespace. */
  knowledge(): void;
}>;

/** One binding on its way. */
export type Errand = Readonly<{
  claim: Claim;
  isWanted(): boolean;
  /** Runs a long wait without counting among the bindings that are under way. */
  aside(wait: () => Promise<void>): Promise<void>;
}>;

/** Does the writing to the cluster, for one term of office. */
export interface Clerk<T extends Terms, S extends Subject> {
  /** Says whether it bound the subject. It throws only if the subject is known to be unbound. */
  bind(subject: S, workload: T["workload"], errand: Errand): Promise<boolean>;
  /** Says whether the owner has been told. If not, it is asked again. */
  tellRefusal(subject: S, workload: T["workload"], decision: Decision): Promise<boolean>;
  tellFailure(subject: S, message: string): Promise<unknown>;
}

/** All that the binder needs to know about one kind of subject, such as pods. */
export type Trade<T extends Terms, S extends Subject> = Readonly<{
  /** In logs and metrics. */
  noun: string;
  scheduler: Scheduler<T>;
  pipeline: string;
  feeds: Readonly<{ pending: ReadonlyMap<string, S>; catchUp(term: AbortSignal): Promise<void> }>;
  /** Returns the way to stop. */
  listen(listener: Listener): () => void;
  /** Its `id` is the subject's key, and its `requestId` the uid. */
  workloadOf(subject: S): T["workload"];
  /** Hands it the room that is held for it under another name, just before its decision. */
  inherit?(id: string, subject: S): void;
  priorityOf(workload: T["workload"]): number;
  /** The filters whose verdict on one host can change while that host stays as it is. */
  farSightedSteps: readonly string[];
  /** `isBusy` while bindings are under way. */
  clerkFor(term: AbortSignal, isBusy: () => boolean): Clerk<T, S>;
  log: Log;
}>;
