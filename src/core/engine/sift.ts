import { pass, type Rejection, type Unchecked } from "../ledger/verdict.ts";
import { CandidateList, type Candidates } from "./candidates.ts";
import { explainedHosts } from "./explanation.ts";
import { Shortlist } from "./rank.ts";
import { checkVerdict, type Rule, RuleFailure } from "./rules.ts";
import type { HostOf, Terms } from "./step.ts";
import { type RefusalList, Tally } from "./tally.ts";

export type Sifted<T extends Terms> = Readonly<{
  survivors: Candidates<T["facts"]>;
  /** How many of the survivors are not live. */
  blindCount: number;
  tally: Tally<T>;
  nearestMisses: readonly HostOf<T>[];
}>;

/** Judges one host at a time, and keeps what it found in fields: a pass allocates nothing. */
class Examiner<T extends Terms> {
  rule: Rule<T> | undefined;
  rejection: Rejection | undefined;
  /** The lower, the nearer the host came to passing. */
  distance = 0;
  readonly caveats: (readonly [Rule<T>, Unchecked])[] = [];
  readonly #rules: readonly Rule<T>[];

  constructor(rules: readonly Rule<T>[]) {
    this.#rules = rules;
  }

  /** Goes on after a `not-now`, since a host that fails a later rule for good is a `never`. */
  examine(host: HostOf<T>): void {
    const rules = this.#rules;
    const isLive = host.state === "live";
    this.rejection = undefined;
    if (this.caveats.length > 0) this.caveats.length = 0;
    let at = 0;
    try {
      for (; at < rules.length; at++) {
        const rule = rules[at];
        if (!rule) continue;
        const answer = isLive ? rule.judgeLive(host) : rule.judgeOthers(host);
        if (answer === pass) continue;
        const verdict = checkVerdict(answer);
        if (verdict.kind === "unchecked") this.caveats.push([rule, verdict]);
        else if (verdict.kind !== "pass" && this.#reject(rule, verdict, at)) return;
      }
    } catch (error) {
      throw new RuleFailure(rules[at]?.label ?? "", error);
    }
  }

  /** Returns whether that settles it. */
  #reject(rule: Rule<T>, rejection: Rejection, at: number): boolean {
    const isFinal = rejection.kind === "never";
    if (isFinal || !this.rejection) {
      this.rule = rule;
      this.rejection = rejection;
      this.distance = rejection.gap + (isFinal ? 2 * (2 * this.#rules.length - at) : 0);
    } else {
      this.distance += 1;
    }
    return isFinal;
  }
}

export function sift<T extends Terms>(
  rules: readonly Rule<T>[],
  { hosts, weights }: Candidates<T["facts"]>,
  refusals?: RefusalList<T>,
): Sifted<T> {
  const examiner = new Examiner(rules);
  const survivors = new CandidateList<T["facts"]>(hosts.length);
  const tally = new Tally<T>();
  const misses = new Shortlist<{ host: HostOf<T>; distance: number }>(
    explainedHosts,
    (a, b) => a.distance - b.distance,
  );
  let missBar = Number.POSITIVE_INFINITY;
  let blindCount = 0;

  for (let index = 0; index < hosts.length; index++) {
    const host = hosts[index];
    if (!host) continue;
    examiner.examine(host);
    const { rule, rejection, caveats } = examiner;
    if (rule && rejection) {
      tally.add(rule, rejection);
      refusals?.add(host.name, rule, rejection);
      if (examiner.distance >= missBar) continue;
      misses.offer({ host, distance: examiner.distance });
      missBar = misses.bar?.distance ?? missBar;
      continue;
    }
    survivors.add(host, weights[index] ?? 0);
    const isLive = host.state === "live";
    if (!isLive) blindCount++;
    if (caveats.length === 0) continue;
    // Every rule says the same about a host without figures.
    for (const [by, caveat] of isLive ? caveats : caveats.slice(0, 1)) tally.add(by, caveat);
  }
  const nearestMisses = misses.items.map(({ host }) => host);
  return { survivors: survivors.done(), blindCount, tally, nearestMisses };
}
