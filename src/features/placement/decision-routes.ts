import { once } from "node:events";
import { z } from "zod";
import type { Entry, Journal } from "../../adapters/journal/journal.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import { type Decision, decisionSummary } from "../../core/engine/decision.ts";
import type { Reconstructed, Reconstructor } from "../../core/engine/reconstruction.ts";
import { InvalidInput, parse, quote } from "../../core/problems.ts";
import { queryCount, queryFlag } from "../../runtime/http/query.ts";
import type { Reply, Route } from "../../runtime/http/route.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import { dossierOf, findEntry, journalledVerdict, verdictIn } from "./dossier.ts";
import {
  type DecisionList,
  decisionList,
  type Explained,
  explained,
  type HostVerdict,
} from "./formats.ts";

const criteria = decisionSummary
  .pick({ workloadId: true, requestId: true, pipeline: true, outcome: true, host: true })
  .partial();

const searchQuery = z.strictObject({
  ...criteria.shape,
  before: z.string().optional().describe("A decision's id: only older ones."),
  after: z.string().optional().describe("A decision's id: only newer ones."),
  text: z.string().max(255).optional().describe("Part of the host, or of any of the three ids."),
  limit: queryCount.pipe(z.number().min(1).max(1000)).default(50),
  watch: queryFlag.describe("Stream new decisions, one a line, in place of listing old ones."),
});

const explainQuery = z.object({ host: z.string().optional().describe("Say why (not) this host.") });

export function decisionRoutes(
  journal: Journal,
  schedulers: readonly AnyScheduler[],
  reconstructor?: Reconstructor,
): Route[] {
  const schedulerOf = ({ domain }: Decision) => schedulers.find((it) => it.domain.name === domain);

  async function explain(entry: Entry, host: string | undefined): Promise<Explained> {
    const { claim, workloadId } = entry.decision;
    const scheduler = schedulerOf(entry.decision);
    const claimIsOpen = claim && scheduler?.ledger.claims.get(workloadId)?.host === claim.host;
    const hostVerdict = host === undefined ? undefined : verdictOn(entry, host, scheduler);
    return { ...(await dossierOf(journal, entry.decision)), claimIsOpen, hostVerdict };
  }

  function explainAnew(rebuilt: Reconstructed, host: string | undefined): Explained {
    const { decision, reconstruction } = rebuilt;
    const verdict =
      host === undefined ? undefined : verdictOn(rebuilt, host, schedulerOf(decision));
    const hostVerdict = verdict && ({ ...verdict, basis: "today" } as const);
    return { reconstruction, ...decision, earlier: [], batch: [], hostVerdict };
  }

  return [
    {
      method: "GET",
      path: "/v1/decisions",
      summary: "Search or stream the journal, newest first",
      allows: ["reader"],
      describes: { query: searchQuery, response: decisionList },
      async handle({ query, onClose }) {
        const { watch, ...search } = parse(searchQuery, query);
        if (watch && search.text !== undefined) {
          throw InvalidInput.at(["text"], "cannot be watched; ask again with after");
        }
        if (watch) return follow(schedulers, criteria.parse(search));
        const left = new AbortController();
        onClose(() => left.abort());
        const [newest] = await journal.search({ limit: 1 });
        const items = await journal.search({ ...search, signal: left.signal });
        return { json: { items, newest: newest?.id } satisfies DecisionList };
      },
    },
    {
      method: "GET",
      path: "/v1/decisions/:id",
      summary: "Explain a decision, by its id, its workload's or its request's, or a server's name",
      allows: ["reader", "scheduler"],
      describes: { query: explainQuery, response: explained },
      async handle({ params: { id = "" }, query, caller }) {
        const { host } = parse(explainQuery, query);
        const entry = await findEntry(journal, id);
        if (entry) return { json: await explain(entry, host) };
        // A scheduler's token is no leave to look through every project's servers.
        const lookUp = caller.role === "scheduler" ? undefined : reconstructor;
        const found = await lookUp?.(id);
        if (!found) {
          const message = `the journal has no decision, workload or request ${quote(id)}`;
          const ofNova = lookUp ? ", and Nova no server with that id or name" : "";
          throw new ApiError("NotFound", message + ofNova);
        }
        const real = await findEntry(journal, found.workloadId);
        if (real) return { json: await explain(real, host) };
        return { json: explainAnew(await found.reconstruct(), host) };
      },
    },
  ];
}

function verdictOn(entry: Entry, host: string, scheduler: AnyScheduler | undefined): HostVerdict {
  const journalled = journalledVerdict(entry, host);
  if (journalled) return journalled;
  if (scheduler?.ledger.view().indexOf(host) === undefined) {
    const message = `neither this decision nor today's fleet has a host ${quote(host)}`;
    throw new ApiError("NotFound", message);
  }
  const today = verdictIn(scheduler.reconsider(entry.decision, host), host, "today");
  return today ?? { name: host, basis: "today", accepted: false, findings: [] };
}

function follow(schedulers: readonly AnyScheduler[], wanted: z.output<typeof criteria>): Reply {
  return {
    async stream(send, signal) {
      const report = (decision: Decision) => {
        const summary: Readonly<Record<string, unknown>> = decisionSummary.parse(decision);
        if (Object.entries(wanted).every(([key, value]) => summary[key] === value)) send(summary);
      };
      for (const scheduler of schedulers) scheduler.on("decided", report);
      // Once another replica leads, the stream would be silent for good.
      const closings = schedulers.map((scheduler) => once(scheduler, "closed", { signal }));
      await Promise.race(closings).catch(() => {});
      for (const scheduler of schedulers) scheduler.off("decided", report);
    },
  };
}
