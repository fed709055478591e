import { own } from "../json.ts";
import { formatBytes } from "../quantity.ts";
import { formatAmount } from "./amounts.ts";

/** The names and numbers behind a verdict. A `resource` gives the unit of the amounts beside it. */
export type Facts = Readonly<Record<string, string | number>>;

export type Pass = Readonly<{ kind: "pass" }>;

/** A pass, with the admission that Berth lacks the data to check. */
export type Unchecked = Readonly<{ kind: "unchecked"; code: string; facts: Facts }>;

/**
 * `not-now` may go away by itself, as workloads leave or a host reopens. `never` stays
 * until someone changes the request or the host.
 */
export type Rejection = Readonly<{
  kind: "never" | "not-now";
  code: string;
  facts: Facts;
  /** The share of the need that is missing, from 0 to 1. It orders the nearest misses. */
  gap: number;
}>;

export type Verdict = Pass | Unchecked | Rejection;

const noFacts: Facts = Object.freeze({});

export const pass: Pass = Object.freeze({ kind: "pass" });

export function unchecked(code: string, facts = noFacts): Unchecked {
  return { kind: "unchecked", code, facts };
}

export function never(code: string, facts = noFacts, gap = 1): Rejection {
  return { kind: "never", code, facts, gap };
}

export function notNow(code: string, facts = noFacts, gap = 1): Rejection {
  return { kind: "not-now", code, facts, gap };
}

/** A sentence about the host for each code, with `{name}` where a fact goes. */
export type Reasons = Readonly<Record<string, string>>;

const amountNames = new Set(["need", "free", "short", "capacity"]);

function formatFact(name: string, facts: Facts): string {
  const value = own(facts, name);
  if (typeof value !== "number") return value ?? "?";
  if (name.endsWith("Bytes")) return formatBytes(value);
  return amountNames.has(name) ? formatAmount(String(facts.resource), value) : String(value);
}

/** Words a verdict. A code without a template is shown with its facts. */
export function describeVerdict(
  { code, facts }: Readonly<{ code: string; facts: Facts }>,
  template: string | undefined,
): string {
  if (template) return template.replace(/\{(\w+)\}/g, (_, name: string) => formatFact(name, facts));
  const shown = Object.keys(facts).map((name) => `${name} ${formatFact(name, facts)}`);
  return shown.length > 0 ? `${code} (${shown.join(", ")})` : code;
}
