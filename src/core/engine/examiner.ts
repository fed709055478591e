import { pass, type Rejection, type Unchecked, type Verdict } from "../ledger/verdict.ts";
import { checkVerdict, type Rule, RuleFailure, verdictOf } from "./rules.ts";
import type { HostOf, Terms } from "./step.ts";

/** A rule to go through, with its verdict if that is known already. */
type Item<T extends Terms> = Readonly<{ rule: Rule<T>; at: number; verdict: Verdict | undefined }>;

/** Judges one host at a time, and keeps what it found in fields: a pass allocates nothing. */
export class Examiner<T extends Terms> {
  rule: Rule<T> | undefined;
  rejection: Rejection | undefined;
  /** The lower, the nearer the host came to passing. */
  distance = 0;
  readonly caveats: (readonly [Rule<T>, Unchecked])[] = [];
  readonly #everything: readonly Item<T>[];
  readonly #perHost: readonly Item<T>[];
  readonly #byLikeness: readonly Item<T>[];
  readonly #agendas = new Map<unknown, readonly Item<T>[]>();

  constructor(rules: readonly Rule<T>[]) {
    this.#everything = rules.map((rule, at) => ({ rule, at, verdict: undefined }));
    this.#perHost = this.#everything.filter(({ rule }) => !rule.byLikeness);
    this.#byLikeness = this.#everything.filter(({ rule }) => rule.byLikeness);
  }

  /** Goes on after a `not-now`, since a host that fails a later rule for good is a `never`. */
  examine(host: HostOf<T>): void {
    const isLive = host.state === "live";
    const agenda =
      isLive && this.#byLikeness.length > 0
        ? (this.#agendas.get(host.facts) ?? this.#plan(host))
        : this.#everything;
    this.rejection = undefined;
    if (this.caveats.length > 0) this.caveats.length = 0;
    let index = 0;
    try {
      for (; index < agenda.length; index++) {
        const item = agenda[index];
        if (!item) continue;
        const { rule } = item;
        const answer = item.verdict ?? (isLive ? rule.judgeLive(host) : rule.judgeOthers(host));
        if (answer === pass) continue;
        const verdict = item.verdict ?? checkVerdict(answer);
        if (verdict.kind === "unchecked") this.caveats.push([rule, verdict]);
        else if (verdict.kind !== "pass" && this.#reject(item, verdict)) return;
      }
    } catch (error) {
      throw new RuleFailure(agenda[index]?.rule.label ?? "", error);
    }
  }

  /** What is left to go through for all the hosts that are like this one. */
  #plan(host: HostOf<T>): readonly Item<T>[] {
    let agenda = this.#perHost;
    for (const { rule, at } of this.#byLikeness) {
      const verdict = verdictOf(rule, host);
      if (verdict === pass) continue;
      const place = agenda.findLastIndex((item) => item.at < at) + 1;
      agenda = agenda.toSpliced(place, 0, { rule, at, verdict });
      if (verdict.kind === "never") break;
    }
    this.#agendas.set(host.facts, agenda);
    return agenda;
  }

  /** Returns whether that settles it. */
  #reject({ rule, at }: Item<T>, rejection: Rejection): boolean {
    const isFinal = rejection.kind === "never";
    if (isFinal || !this.rejection) {
      this.rule = rule;
      this.rejection = rejection;
      this.distance = rejection.gap + (isFinal ? 2 * (2 * this.#everything.length - at) : 0);
    } else {
      this.distance += 1;
    }
    return isFinal;
  }
}
