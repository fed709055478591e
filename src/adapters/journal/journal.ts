import type { Decision, DecisionSummary } from "../../core/engine/decision.ts";
import type { Refusals } from "../../core/engine/explanation.ts";
import type { Hold } from "../../core/ledger/holds.ts";
import type { SchedulingDomain } from "../../core/resources/pipeline.ts";

export type Entry = Readonly<{ decision: Decision; refusals: Refusals | undefined }>;

/** An undefined hold has ended. */
export type HoldChange = Readonly<{
  domain: SchedulingDomain;
  key: string;
  hold: Hold | undefined;
}>;

/** A batch changes each hold at most once. */
export type Batch = Readonly<{ entries: readonly Entry[]; holds: readonly HoldChange[] }>;

export type Search = Readonly<
  Partial<Pick<DecisionSummary, "workloadId" | "requestId" | "pipeline" | "outcome" | "host">> & {
    /** A decision's id: only older ones. */
    before?: string;
    /** A decision's id: only newer ones. All are newer than one that is gone. */
    after?: string;
    /** In any letter case, part of the host or of the decision's, workload's or request's id. */
    text?: string;
    limit: number;
    /** Ends a long search early, with what it has found. */
    signal?: AbortSignal;
  }
>;

export type Retention = Readonly<{ before: number; maxBytes: number }>;

/** Another process has taken the journal over since this one did. */
export class Superseded extends Error {}

/** The record of decisions, and the holds that must outlive the process. */
export interface Journal {
  /** Raises the epoch, so that no earlier writer can commit any more. */
  takeOver(): Promise<void>;
  holdsOf(domain: SchedulingDomain): Promise<Hold[]>;
  /** All or nothing, and one at a time. Rejects with `Superseded` after another's `takeOver`. */
  commit(batch: Batch): Promise<void>;
  get(decisionId: string): Promise<Entry | undefined>;
  /** The newest first. */
  search(search: Search): Promise<DecisionSummary[]>;
  /** Deletes a few of the decisions that are too old or too many, never a hold. Says how many. */
  prune(retention: Retention): Promise<number>;
  close(): Promise<void>;
}
