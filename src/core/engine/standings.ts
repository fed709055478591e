import { CandidateList, type Candidates } from "./candidates.ts";
import type { Explanation, RankedHost, StepReport } from "./explanation.ts";
import type { Hearing } from "./hearing.ts";
import { leader, rank } from "./rank.ts";
import { findingsOf, type Rule, verdictOf } from "./rules.ts";
import { type Column, sharesAt, total } from "./score.ts";
import type { Sifted } from "./sift.ts";
import type { HostOf, Terms } from "./step.ts";

/** The hosts that passed the filters, scored. A place is an index into `hosts`. */
export class Standings<T extends Terms> {
  readonly hosts: readonly HostOf<T>[];
  readonly #scored: Candidates<T["facts"]>;
  /** Hosts without figures, which follow all the others in a pipeline that trusts its caller. */
  readonly #trailing: Candidates<T["facts"]> | undefined;
  readonly #columns: readonly Column<T>[];
  /** Those that have something to say of some host, and those of them that count. */
  readonly #telling: readonly Column<T>[];
  readonly #applied: readonly Column<T>[];
  readonly #scores: Float64Array;

  constructor(hearing: Hearing<T>, sifted: Sifted<T>, blindLast: boolean) {
    const { survivors, blindCount, sizes } = sifted;
    const isLive = (host: HostOf<T>) => host.state === "live";
    const live = blindCount > 0 ? only(survivors, isLive) : survivors;
    this.#scored = blindLast ? live : survivors;
    this.#trailing =
      blindLast && blindCount > 0 ? only(survivors, (host) => !isLive(host)) : undefined;
    this.hosts = this.#trailing ? [...live.hosts, ...this.#trailing.hosts] : survivors.hosts;
    this.#columns = hearing.columns(this.#scored, { survivors: live.hosts, sizes });
    this.#telling = this.#columns.filter((column) => !column.isSilent);
    this.#applied = this.#telling.filter((column) => !column.sandboxed);
    this.#scores = total(this.#applied, this.#scored.hosts.length);
  }

  /** The places of the best hosts, best first. */
  best(count: number): number[] {
    const places = rank(this.#scores, this.#scored.weights, count);
    if (!this.#trailing || places.length === count) return places;
    const { weights } = this.#trailing;
    const rest = rank(weights, weights, count - places.length);
    return [...places, ...rest.map((index) => index + this.#scores.length)];
  }

  describe(place: number, rules: readonly Rule<T>[]): RankedHost[] {
    const host = this.hosts[place];
    if (!host) return [];
    const weight =
      this.#scored.weights[place] ?? this.#trailing?.weights[place - this.#scores.length];
    return [
      {
        host: host.name,
        score: this.#scores[place],
        callerWeight: weight ?? 0,
        shares: sharesAt(this.#telling, this.#scored, place),
        unchecked: findingsOf(rules, host).map((finding) => finding.text),
      },
    ];
  }

  /** Scores again without each term in turn, by the very arithmetic that chose the winner. */
  decidingTerms(winner: number): Explanation["decidedBy"] {
    return this.#applied.flatMap((column) => {
      const rival = this.#winnerBy(this.#applied.filter((other) => other !== column));
      const otherwise = rival === undefined || rival === winner ? undefined : this.hosts[rival];
      return otherwise
        ? [{ step: column.label, otherwise: otherwise.name, readings: column.read?.(otherwise) }]
        : [];
    });
  }

  weigherReports(winner: number | undefined): StepReport[] {
    return this.#columns.map((column) => {
      if (!column.sandboxed) return { step: column.label, role: "weigher", state: "applied" };
      const rival = this.#winnerBy(this.#columns.filter((it) => it === column || !it.sandboxed));
      const wouldChoose = rival === undefined || rival === winner ? undefined : this.hosts[rival];
      return {
        step: column.label,
        role: "weigher",
        state: "sandboxed",
        wouldChoose: wouldChoose?.name,
      };
    });
  }

  /** What a sandboxed filter would have done, with the scores as they are. */
  tryFilter(rule: Rule<T>): StepReport {
    const ranking = this.best(this.hosts.length).flatMap((place) => this.hosts[place] ?? []);
    const kept = ranking.filter((host) =>
      ["pass", "unchecked"].includes(verdictOf(rule, host).kind),
    );
    return {
      step: rule.label,
      role: "filter",
      state: "sandboxed",
      removed: ranking.length - kept.length,
      wouldChoose: kept[0] === ranking[0] ? undefined : (kept[0]?.name ?? null),
    };
  }

  #winnerBy(columns: readonly Column<T>[]): number | undefined {
    return leader(total(columns, this.#scores.length), this.#scored.weights);
  }
}

function only<Facts>(
  { hosts, weights }: Candidates<Facts>,
  keeps: (host: Candidates<Facts>["hosts"][number]) => boolean,
): Candidates<Facts> {
  const kept = new CandidateList<Facts>(hosts.length);
  for (const [index, host] of hosts.entries()) if (keeps(host)) kept.add(host, weights[index] ?? 0);
  return kept.done();
}
