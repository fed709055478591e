import { setImmediate as yieldToOthers } from "node:timers/promises";
import { z } from "zod";
import type { Journal } from "../../adapters/journal/journal.ts";
import type { DecisionSummary } from "../../core/engine/decision.ts";
import { parse } from "../../core/problems.ts";
import { queryCount } from "../../runtime/http/query.ts";
import type { Route } from "../../runtime/http/route.ts";
import { reportPath, type ShadowReport, shadowReport } from "./report-format.ts";

const reportQuery = z.strictObject({
  hours: queryCount.pipe(z.number().min(1).max(87_600)).default(168),
  limit: queryCount.pipe(z.number().min(1).max(10_000)).default(1000),
});

const pageLength = 250;
const maxDecisions = 500_000;

const counters = {
  same: "agreed",
  other: "preferredAnother",
  veto: "vetoed",
  room: "foundRoom",
} as const;

export function shadowReportRoute(journal: Journal): Route {
  return {
    method: "GET",
    path: reportPath,
    summary: "Where Berth, in shadow mode, would have chosen otherwise",
    allows: ["reader"],
    describes: { query: reportQuery, response: shadowReport },
    async handle({ query }) {
      const { hours, limit } = parse(reportQuery, query);
      const report: ShadowReport = {
        since: new Date(Date.now() - hours * 3_600_000).toISOString(),
        ...{ calls: 0, agreed: 0, preferredAnother: 0, vetoed: 0, foundRoom: 0 },
        ...{ reasons: [], vetoes: [], differences: [] },
      };
      let read = 0;
      for await (const decision of newestFirst(journal)) {
        if (++read > maxDecisions) report.since = decision.time;
        if (decision.time <= report.since) break;
        enter(report, decision, limit);
      }
      report.reasons.sort((a, b) => b.calls - a.calls);
      return { json: report };
    },
  };
}

async function* newestFirst(journal: Journal): AsyncGenerator<DecisionSummary> {
  let page = await journal.search({ limit: pageLength });
  while (page.length > 0) {
    yield* page;
    await yieldToOthers();
    page = await journal.search({ limit: pageLength, before: page.at(-1)?.id });
  }
}

function enter(report: ShadowReport, decision: DecisionSummary, limit: number): void {
  const { shadow } = decision;
  if (!shadow) return;
  report.calls++;
  report[counters[shadow.verdict]]++;
  if (shadow.verdict === "same") return;
  const list = shadow.verdict === "veto" ? report.vetoes : report.differences;
  if (list.length < limit) list.push(decision);
  for (const { step, code } of shadow.findings) {
    const reason = report.reasons.find((it) => it.step === step && it.code === code);
    if (reason) reason.calls++;
    else report.reasons.push({ step, code, calls: 1 });
  }
}
