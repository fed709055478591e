import type { Command } from "commander";
import type { DecisionSummary } from "../../core/engine/decision.ts";
import { countOf } from "../../core/text.ts";
import { show } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { type Line, styled, table } from "../../runtime/cli/terminal.ts";
import { reportPath, type ShadowReport, shadowReport } from "./report-format.ts";

const shownDifferences = 10;

export function shadowReportCommand(): Command {
  return clientCommand(
    "shadow-report",
    "show where Berth, in shadow mode, would have chosen otherwise",
    "berth shadow-report --hours 24",
  )
    .option("--hours <count>", "how far back to look", "168")
    .option("--limit <count>", "the most vetoes to list", "1000")
    .action(async (options: ClientOptions & Record<"hours" | "limit", string>) => {
      const query = { hours: options.hours, limit: options.limit };
      const call = { path: reportPath, query, timeoutMs: 300_000 };
      const report = shadowReport.parse(await connect(options).json(call));
      show(options, report, () => tell(report));
    });
}

function tell(report: ShadowReport): Line[] {
  const { calls, since, agreed, preferredAnother, foundRoom, differences } = report;
  if (calls === 0) {
    return [`No call has been shadowed since ${since}. Is the server running with --shadow?`];
  }
  const others = differences.slice(0, shownDifferences).map(cellsOf);
  return [
    ...vetoes(report),
    "",
    `Of ${countOf(calls, "call")} since ${since}, Berth agreed with ${agreed}.`,
    ...(preferredAnother > 0
      ? [`In ${preferredAnother} it accepted the choice, but preferred another host.`]
      : []),
    ...(foundRoom > 0
      ? [`In ${foundRoom} it found room where the other scheduler found none.`]
      : []),
    ...(others.length > 0 ? ["", ...table(header, others, "  ")] : []),
    "",
    "`berth explain WORKLOAD` tells the whole of a decision.",
  ];
}

const header = ["TIME", "WORKLOAD", "INTENT", "CHOSEN", "BERTH'S"];

function cellsOf({ time, workloadId, intent, shadow, host }: DecisionSummary): string[] {
  return [time, workloadId, intent, shadow?.choice ?? "none", host ?? "none"];
}

function vetoes({ vetoed, vetoes, reasons }: ShadowReport): Line[] {
  if (vetoed === 0) return [styled("green", "Berth would have vetoed no choice.")];
  const why = ({ shadow }: DecisionSummary) => shadow?.findings.map((it) => it.text).join("; ");
  const rows = vetoes.map((it) => [...cellsOf(it), why(it) ?? ""]);
  const unlisted = vetoed - vetoes.length;
  return [
    styled("red", `Berth would have vetoed ${countOf(vetoed, "choice")}.`),
    "",
    ...table([...header, "THE CHOSEN HOST"], rows, "  "),
    ...(unlisted > 0 ? [`  and ${unlisted} earlier; --limit lists more`] : []),
    "",
    ...table(
      ["VETOES", "STEP", "REASON"],
      reasons.map(({ calls, step, code }) => [`${calls}`, step, code]),
      "  ",
    ),
  ];
}
