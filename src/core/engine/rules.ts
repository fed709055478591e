import { own } from "../json.ts";
import { heldRemark } from "../ledger/shortfall.ts";
import {
  describeVerdict,
  type Facts,
  never,
  pass,
  type Reasons,
  type Rejection,
  type Unchecked,
  unchecked,
  type Verdict,
} from "../ledger/verdict.ts";
import { messageOf, quote } from "../problems.ts";
import type { Finding } from "./explanation.ts";
import type { BoundFilter, HostOf, Judge, StepContext, Terms } from "./step.ts";

/** A filter prepared for one request. */
export type Rule<T extends Terms> = Readonly<{
  label: string;
  role: "filter" | "guard";
  reasons: Reasons;
  byLikeness: boolean;
  judgeLive: Judge<T>;
  judgeOthers: Judge<T>;
}>;

/** A broken hard rule refuses the request: leaving it out could put a workload anywhere. */
export class RuleFailure extends Error {
  readonly label: string;

  constructor(label: string, cause: unknown) {
    super(messageOf(cause), { cause });
    this.label = label;
  }
}

const missingDataReasons: Reasons = {
  "unknown-host": "is a host that Berth has no figures for",
  "stale-host": "has figures that are out of date",
};

type Use<T extends Terms> = Readonly<{
  label: string;
  role: Rule<T>["role"];
  step: BoundFilter<T>;
  trustCaller: boolean;
}>;

/** Returns nothing when the filter does not apply. */
export function prepareRule<T extends Terms>(
  { label, role, step, trustCaller }: Use<T>,
  workload: T["workload"],
  context: StepContext<T>,
): Rule<T> | undefined {
  const noData = (code: string, facts?: Facts): Verdict =>
    trustCaller && workload.vetted ? unchecked(code, facts) : never(code, facts);
  let judge: Judge<T> | undefined;
  let byLikeness: boolean;
  try {
    byLikeness = step.byLikeness?.(workload) ?? false;
    judge = step.prepare(workload, { noData, ...context });
  } catch (error) {
    throw new RuleFailure(label, error);
  }
  if (!judge) return undefined;

  const [stale, unknown] = [noData("stale-host"), noData("unknown-host")];
  const fates: Record<string, Judge<T>> = {
    judge,
    drop: (host) => (host.state === "stale" ? stale : unknown),
  };
  const judgeOthers = fates[step.withoutData ?? "keep"] ?? (() => pass);
  return { label, role, reasons: step.reasons ?? {}, byLikeness, judgeLive: judge, judgeOthers };
}

const verdictKinds: ReadonlySet<unknown> = new Set(["pass", "unchecked", "never", "not-now"]);

/** Plugins are plain JavaScript, and `true` or a promise must not count as a pass. */
export function checkVerdict(verdict: Verdict): Verdict {
  if (verdictKinds.has(verdict?.kind) && (verdict.kind === "pass" || verdict.facts)) return verdict;
  throw new Error(`it returned ${quote(verdict)} in place of a verdict`);
}

export function verdictOf<T extends Terms>(rule: Rule<T>, host: HostOf<T>): Verdict {
  try {
    return checkVerdict(host.state === "live" ? rule.judgeLive(host) : rule.judgeOthers(host));
  } catch (error) {
    throw new RuleFailure(rule.label, error);
  }
}

export function toFinding<T extends Terms>(rule: Rule<T>, verdict: Rejection | Unchecked): Finding {
  const { kind, code, facts } = verdict;
  const text = describeVerdict(verdict, own(rule.reasons, code) ?? own(missingDataReasons, code));
  return { step: rule.label, kind, code, facts, text };
}

/** All that the rules have to say about a host, each thing once. */
export function findingsOf<T extends Terms>(rules: readonly Rule<T>[], host: HostOf<T>): Finding[] {
  const findings = new Map<string, Finding>();
  for (const rule of rules) {
    const verdict = verdictOf(rule, host);
    if (verdict.kind === "pass") continue;
    const finding = toFinding(rule, verdict);
    const text = finding.text + heldRemark(host, finding.code, finding.facts);
    if (!findings.has(text)) findings.set(text, { ...finding, text });
  }
  return [...findings.values()];
}
