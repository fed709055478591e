import { InvalidArgumentError, Option } from "commander";
import { parseTypedDuration } from "../../../core/duration.ts";
import type { Decision } from "../../../core/engine/decision.ts";
import { messageOf } from "../../../core/problems.ts";
import { countOf } from "../../../core/text.ts";
import type { Addendum } from "../../../runtime/cli/addendum.ts";
import { exitCodes, UsageError, wholeNumber } from "../../../runtime/cli/command.ts";
import { tellBegun, tellMoves, tellStaying, tellUnchecked } from "../../../runtime/cli/plans.ts";
import { type Line, showProgress, styled } from "../../../runtime/cli/terminal.ts";
import { longestInquiryMs } from "../inquiries.ts";
import {
  longestHoldSeconds,
  mostMoves,
  type RemedyAnswer,
  remedyAnswer,
  remedyPath,
  type WithdrawalAnswer,
  withdrawalAnswer,
} from "./formats.ts";
import { heirOf } from "./refusal.ts";

type Flags = Readonly<{
  host?: string;
  remedy?: boolean;
  maxMoves?: number;
  apply?: boolean;
  hold?: number;
  cancel?: boolean;
}>;

const flag = (name: string, text: string, ...conflicts: string[]) =>
  new Option(name, text).conflicts(["host", ...conflicts]);

/** What `berth explain` adds to the refusal of a VM. */
export const remedyAddendum: Addendum<Flags> = {
  options: () => [
    flag("--max-moves <count>", "the most moves that a remedy may take (default: 5)").argParser(
      moveCount,
    ),
    flag("--apply", "carry the remedy out, and hold the room; the server needs --allow-moves"),
    flag("--hold <duration>", "with --apply, for how long (default: 1h)").argParser(seconds),
    flag("--cancel", "start no more of its moves, and give the room up", "apply", "maxMoves"),
    new Option("--no-remedy", "do not look for one").conflicts(["apply", "cancel", "maxMoves"]),
  ],

  async add(client, decision, { host, remedy, maxMoves, apply, hold: holdSeconds, cancel }) {
    if (holdSeconds !== undefined && !apply) throw new UsageError("--hold goes with --apply");
    // A reconstruction has no id, and is made again.
    const path = remedyPath(encodeURIComponent(decision.id || decision.workloadId));
    if (cancel) {
      const withdrawal = withdrawalAnswer.parse(await client.json({ method: "DELETE", path }));
      return { json: { withdrawal }, lines: titled([tellWithdrawal(withdrawal)]) };
    }
    const isRefusedVm = decision.domain === "nova" && decision.outcome === "refused";
    if (!apply && (!isRefusedVm || host !== undefined || remedy === false)) return undefined;
    const body = { maxMoves, apply, holdSeconds };
    showProgress("Looking for a remedy…");
    try {
      const call = { method: "POST", path, body, timeoutMs: longestInquiryMs + 10_000 } as const;
      const answer = remedyAnswer.parse(await client.json(call));
      if (apply && answer.why !== undefined) process.exitCode = exitCodes.refused;
      return { json: { remedy: answer }, lines: titled(tell(answer, decision, maxMoves)) };
    } catch (error) {
      // The explanation stands without it.
      if (apply) throw error;
      const remedyError = messageOf(error);
      return { json: { remedyError }, lines: titled([`None was looked for: ${remedyError}.`]) };
    } finally {
      showProgress();
    }
  },
};

const titled = (lines: readonly Line[]): Line[] => [
  "",
  styled("bold", "Remedy"),
  ...lines.map((line) => ["  ", ...[line].flat()]),
];

function tell(answer: RemedyAnswer, decision: Decision, maxMoves: number | undefined): Line[] {
  const { workload, outcome, host, moves, why, plan } = answer;
  if (outcome === "impossible") return [`There is none: ${why}.`];
  if (outcome === "not-found") {
    return [
      `None was found, though there may be one: ${why}.`,
      ...tellStaying(answer.staying),
      ...(maxMoves === mostMoves ? [] : ["--max-moves allows longer lists."]),
    ];
  }
  if (outcome === "fits") {
    return [
      [styled("green", "No move is needed"), `: ${workload} fits on ${host} now.`],
      ...tellHold(answer, decision),
    ];
  }
  const count = countOf(moves.length, outcome === "found" ? "move" : "more move");
  return [
    host
      ? [`After ${count}, ${workload} fits on `, styled("bold", host), ":"]
      : `No room is held for ${workload} any more, and --cancel would spare ${count}:`,
    ...tellMoves(moves, "  "),
    ...tellUnchecked(moves),
    plan
      ? tellBegun(plan)
      : "Nothing has moved. --apply plans again, carries the moves out and holds the room.",
    ...tellHold(answer, decision),
  ];
}

function tellHold({ workload, heldUntil }: RemedyAnswer, decision: Decision): Line[] {
  if (!heldUntil) return [];
  const heir = heirOf(decision);
  const owner = heir
    ? `the next VM of this size that ${heir} creates`
    : `a request with the id ${workload}`;
  return [`The room is held until ${heldUntil}, for ${owner}.`];
}

function tellWithdrawal({ workload, released, cancelled, running }: WithdrawalAnswer): Line {
  if (!released && cancelled + running === 0) return `None is open for ${workload}.`;
  const room = released ? ", and gave the room up" : "";
  const rest = running > 0 ? ` ${running} had started, and will run out.` : "";
  return `Cancelled ${countOf(cancelled, "move")}${room}.${rest}`;
}

function moveCount(text: string): number {
  if (wholeNumber(text) <= mostMoves) return Number(text);
  throw new InvalidArgumentError(`Give at most ${mostMoves}.`);
}

function seconds(text: string): number {
  const ms = parseTypedDuration(text) ?? 0;
  if (ms >= 1000 && ms <= longestHoldSeconds * 1000) return ms / 1000;
  throw new InvalidArgumentError("Give a duration from 1s to 7d, such as 30m.");
}
