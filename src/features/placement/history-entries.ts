import { createHash } from "node:crypto";
import type { Decision } from "../../core/engine/decision.ts";
import { type Condition, timestampOf, withConditions } from "../../core/resources/fields.ts";
import type { History, HistoryEntry } from "../../core/resources/history.ts";
import { plainText } from "../../runtime/cli/terminal.ts";
import { account } from "./account.ts";

export const keptEntries = 10;

/** `nova-<id>`, or a digest of an id that could not stand in an object's name. */
export function historyName({ domain, workloadId }: Decision): string {
  const isPlain = /^[a-z0-9]([-a-z0-9]{0,198}[a-z0-9])?$/.test(workloadId);
  const digest = () => createHash("sha256").update(workloadId).digest("hex").slice(0, 32);
  return `${domain}-${isPlain ? workloadId : digest()}`;
}

export function entryOf(decision: Decision): HistoryEntry {
  return {
    timestamp: timestampOf(Date.parse(decision.time)),
    pipelineRef: { name: decision.pipeline },
    intent: decision.intent,
    successful: decision.outcome === "placed",
    targetHost: decision.host,
    orderedHosts: decision.explanation.best.slice(0, 3).map(({ host }) => host),
    explanation: plainText(account({ ...decision, earlier: [], batch: [] })),
  };
}

const reasons = {
  placed: "SchedulingSucceeded",
  refused: "NoHostFound",
  failed: "PipelineRunFailed",
} as const;

/** A History's status once these decisions, oldest first, are in it. */
export function recorded(status: History["status"], decisions: readonly Decision[], now: number) {
  const past = [...(status?.history ?? []), ...(status?.current ? [status.current] : [])];
  const entries: HistoryEntry[] = [...past, ...decisions.map(entryOf)];
  const current = entries.pop();
  const outcome = decisions.at(-1)?.outcome ?? "failed";
  const ready: Condition = {
    type: "Ready",
    status: outcome === "placed" ? "True" : "False",
    reason: reasons[outcome],
    message: current?.explanation?.split("\n")[0],
  };
  return {
    current,
    history: entries.slice(-keptEntries).map(({ targetHost: _, explanation: __, ...rest }) => rest),
    conditions: withConditions(status?.conditions, [ready], now),
  };
}
