import type { Ending, OpenPhase } from "../../core/resources/descheduling.ts";

/** What a Descheduling's status says. */
export type Report = Standing | Outcome;

export type Standing = Readonly<{ phase: OpenPhase; message: string }>;

export type Outcome = Readonly<{
  phase: Ending;
  /** For the `Ready` condition. Cortex's names are kept where it has one. */
  reason: string;
  message: string;
  newHost?: string | undefined;
}>;

export const waitingFor = (what: string): Standing => ({
  phase: "Waiting",
  message: `waits for ${what}`,
});

export const failed = (reason: string, message: string): Outcome => ({
  phase: "Failed",
  reason,
  message,
});

export const cancelled = (message: string): Outcome => ({
  phase: "Cancelled",
  reason: "Cancelled",
  message,
});

export const cancelledInTime = cancelled("was cancelled, and the VM has not moved");

export const isOutcome = (report: Report): report is Outcome => "reason" in report;
