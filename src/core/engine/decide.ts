import { type Candidates, gatherCandidates } from "./candidates.ts";
import {
  type Explanation,
  explainedHosts,
  type Miss,
  type Refusals,
  type StepReport,
} from "./explanation.ts";
import { Hearing, type World } from "./hearing.ts";
import type { Pipeline } from "./pipeline.ts";
import { leader } from "./rank.ts";
import type { Request } from "./request.ts";
import { findingsOf, type Rule, RuleFailure } from "./rules.ts";
import { scratch } from "./scratch.ts";
import { sift } from "./sift.ts";
import { Standings } from "./standings.ts";
import type { HostOf, Terms } from "./step.ts";
import { RefusalList } from "./tally.ts";

export type Answer<T extends Terms> = Readonly<{
  outcome: "placed" | "refused" | "failed";
  /** Best first. */
  hosts: readonly string[];
  first: HostOf<T> | undefined;
  explanation: Explanation;
  refusals: Refusals | undefined;
  hearing: Pick<Hearing<T>, "fleet" | "keys" | "events" | "footprintOn">;
}>;

/**
 * Filters, scores and ranks. It changes nothing, and the same input gives the same answer.
 * An acceptable `favoured` host comes first whatever its score.
 */
export function decide<T extends Terms>(
  pipeline: Pipeline<T>,
  request: Request<T>,
  world: World<T>,
  favoured?: string,
): Answer<T> {
  return scratch.during(() => {
    const hearing = new Hearing(pipeline, request, world);
    const candidates = gatherCandidates(hearing.fleet, request.offer, world.domain.blankFacts);
    try {
      return judge(hearing, candidates, pipeline, request, favoured);
    } catch (error) {
      if (error instanceof RuleFailure) return failure(hearing, candidates, error);
      throw error;
    }
  });
}

function judge<T extends Terms>(
  hearing: Hearing<T>,
  candidates: Candidates<T["facts"]>,
  pipeline: Pipeline<T>,
  request: Request<T>,
  favoured: string | undefined,
): Answer<T> {
  const rules = hearing.rules();
  const sifted = sift(rules, candidates);
  const standings = new Standings(hearing, sifted, pipeline.spec.berth?.trustCaller ?? false);
  const isBrief = request.isBrief === true && standings.hosts.length > 0;
  const ranking = standings.best(
    Math.max(request.limit, request.shuffle?.count ?? 0, isBrief ? 0 : explainedHosts),
  );
  const [winner] = ranking;
  const order = settleOrder(ranking, standings.hosts, request, favoured, hearing.notes);

  const reasons = isBrief ? [] : sifted.tally.counts();
  const doubting = reasons.some(({ kind }) => kind === "unchecked") ? rules : [];
  const best = order
    .slice(0, isBrief ? 0 : explainedHosts)
    .flatMap((place) => standings.describe(place, doubting));
  const [firstScore, secondScore] = [best[0]?.score, best[1]?.score];
  const filterReports = rules.map((rule): StepReport => {
    const removed = sifted.tally.removedBy(rule);
    return { step: rule.label, role: rule.role, state: "applied", removed };
  });
  const wonByScore = !isBrief && winner !== undefined && winner === order[0];
  const explanation: Explanation = {
    candidates: candidates.hosts.length,
    accepted: standings.hosts.length,
    steps: [
      ...filterReports,
      ...hearing.trySandboxedFilters((rule) => standings.tryFilter(rule)),
      ...standings.weigherReports(winner),
      ...hearing.failures,
    ],
    reasons,
    best,
    gap:
      firstScore === undefined || secondScore === undefined ? undefined : firstScore - secondScore,
    decidedBy: wonByScore ? standings.decidingTerms(winner) : [],
    misses: isBrief ? [] : sifted.nearestMisses.map((host) => missOf(rules, host)),
    lostFavourite: request.offer && !isBrief ? lostFavourite(rules, candidates) : undefined,
    notes: hearing.notes,
  };

  if (order.length > request.limit) order.length = request.limit;
  const first = order[0] === undefined ? undefined : standings.hosts[order[0]];
  return {
    outcome: first ? "placed" : "refused",
    hosts: order.map((place) => standings.hosts[place]?.name ?? ""),
    first,
    explanation,
    refusals: first ? undefined : listRefusals(rules, candidates),
    hearing,
  };
}

/** The last word on the order, so that what is recorded and claimed is what is answered. */
function settleOrder<T extends Terms>(
  ranking: number[],
  hosts: readonly HostOf<T>[],
  { shuffle }: Request<T>,
  favoured: string | undefined,
  notes: string[],
): number[] {
  const kept = favoured === undefined ? -1 : hosts.findIndex((host) => host.name === favoured);
  if (kept >= 0) {
    if (ranking[0] !== kept) notes.push(`${favoured} comes first as the workload has room there.`);
    return [kept, ...ranking.filter((place) => place !== kept)];
  }
  if (!shuffle) return ranking;
  const leading = ranking.slice(0, shuffle.count).filter((place) => hosts[place]?.state === "live");
  if (leading.length < 2) return ranking;
  notes.push(`The first ${leading.length} hosts were shuffled.`);
  const drawn = leading.map((place) => ({ place, lot: shuffle.random() }));
  const shuffled = drawn.sort((a, b) => a.lot - b.lot).map(({ place }) => place);
  return [...shuffled, ...ranking.filter((place) => !leading.includes(place))];
}

function missOf<T extends Terms>(rules: readonly Rule<T>[], host: HostOf<T>): Miss {
  const findings = findingsOf(rules, host).filter((finding) => finding.kind !== "unchecked");
  return { host: host.name, findings };
}

function lostFavourite<T extends Terms>(
  rules: readonly Rule<T>[],
  { hosts, weights }: Candidates<T["facts"]>,
): Miss | undefined {
  const favourite = hosts[leader(weights, weights) ?? 0];
  const miss = favourite && missOf(rules, favourite);
  return miss?.findings.length ? miss : undefined;
}

/** A second pass, so that the far commoner success pays nothing for it. */
function listRefusals<T extends Terms>(
  rules: readonly Rule<T>[],
  candidates: Candidates<T["facts"]>,
): Refusals {
  const refusals = new RefusalList<T>();
  sift(rules, candidates, refusals);
  return refusals.done();
}

function failure<T extends Terms>(
  hearing: Hearing<T>,
  candidates: Candidates<T["facts"]>,
  { label, message }: RuleFailure,
): Answer<T> {
  const explanation: Explanation = {
    candidates: candidates.hosts.length,
    accepted: 0,
    steps: [{ step: label, role: "filter", state: "failed", failure: message }],
    reasons: [],
    best: [],
    decidedBy: [],
    misses: [],
    notes: hearing.notes,
  };
  return {
    outcome: "failed",
    hosts: [],
    first: undefined,
    explanation,
    refusals: undefined,
    hearing,
  };
}
