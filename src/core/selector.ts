import { z } from "zod";
import { own } from "./json.ts";
import { quote } from "./problems.ts";
import { splitCommas } from "./text.ts";

export const requirement = z.object({
  key: z.string(),
  operator: z.string(),
  values: z.array(z.string()).optional(),
});
export type Requirement = z.output<typeof requirement>;

export const labelSelector = z.object({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: z.array(requirement).optional(),
});
export type LabelSelector = z.output<typeof labelSelector>;

export const nodeSelectorTerm = z.object({
  matchExpressions: z.array(requirement).optional(),
  matchFields: z.array(requirement).optional(),
});
export type NodeSelectorTerm = z.output<typeof nodeSelectorTerm>;

export const nodeSelector = z.object({ nodeSelectorTerms: z.array(nodeSelectorTerm) });
export type NodeSelector = z.output<typeof nodeSelector>;

export type Labels = Readonly<Record<string, string>>;

const integerIn = (text: string | undefined) =>
  text !== undefined && /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN;

/** Whether a label's value, or its absence, meets a requirement. An unknown operator never does. */
export function meets({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case "In":
      return value !== undefined && values.includes(value);
    case "NotIn":
      return value === undefined || !values.includes(value);
    case "Exists":
      return value !== undefined;
    case "DoesNotExist":
      return value === undefined;
    case "Gt":
      return integerIn(value) > integerIn(values[0]);
    case "Lt":
      return integerIn(value) < integerIn(values[0]);
    default:
      return false;
  }
}

/** All that a selector asks, in one form. */
export function requirementsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector) {
  const equalities = Object.entries(matchLabels).map(
    ([key, value]): Requirement => ({ key, operator: "In", values: [value] }),
  );
  return [...equalities, ...matchExpressions];
}

/** As in Kubernetes, an empty selector selects everything, and an absent one nothing. */
export function selects(selector: LabelSelector | undefined, labels: Labels = {}): boolean {
  if (!selector) return false;
  const { matchLabels, matchExpressions } = selector;
  for (const key in matchLabels) if (own(labels, key) !== matchLabels[key]) return false;
  return matchExpressions?.every((it) => meets(it, own(labels, it.key))) ?? true;
}

export type Labelled = Readonly<{ name: string; labels: ReadonlyMap<string, string> }>;

/** Unlike an empty label selector, an empty term selects no node. */
export function termSelects(term: NodeSelectorTerm, { name, labels }: Labelled): boolean {
  const { matchExpressions = [], matchFields = [] } = term;
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((it) => meets(it, labels.get(it.key))) &&
    matchFields.every((it) => meets(it, it.key === "metadata.name" ? name : undefined))
  );
}

export function selectsNode({ nodeSelectorTerms }: NodeSelector, node: Labelled): boolean {
  return nodeSelectorTerms.some((term) => termSelects(term, node));
}

function describeRequirement({ key, operator, values = [] }: Requirement): string {
  if (operator === "Exists") return key;
  if (operator === "DoesNotExist") return `!${key}`;
  const sign = own({ In: "=", NotIn: "!=", Gt: ">", Lt: "<" }, operator);
  if (sign && values.length === 1) return `${key}${sign}${values[0]}`;
  return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
}

/** In kubectl's syntax: `app=web,tier in (a,b)`. */
export function describeRequirements(requirements: readonly Requirement[]): string {
  return requirements.map(describeRequirement).join(",");
}

const requirementSyntax =
  /^(?<absent>!)?\s*(?<key>[\w./-]+)\s*(?:(?<sign>==?|!=)\s*(?<one>[\w.-]*)|\s(?<word>in|notin)\s*\((?<many>[^()]*)\))?$/;

function readRequirement(text: string): Requirement {
  const parts = requirementSyntax.exec(text.trim())?.groups ?? {};
  const { absent, key, sign, one = "", word, many } = parts;
  if (!key || (absent && (sign || word))) {
    throw new SyntaxError(`cannot read ${quote(text)}; write it as key=value`);
  }
  if (!sign && !word) return { key, operator: absent ? "DoesNotExist" : "Exists" };
  const values = many === undefined ? [one] : splitCommas(many);
  return { key, operator: sign === "!=" || word === "notin" ? "NotIn" : "In", values };
}

/** Kubernetes' syntax: `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` and `!a`, joined by commas. */
export function parseSelector(text = ""): LabelSelector {
  return { matchExpressions: (text.match(/(?:\([^()]*\)|[^,])+/g) ?? []).map(readRequirement) };
}

/** Like `selects`, for the labels of a host. */
export function selectsHost(selector: LabelSelector, { labels }: Pick<Labelled, "labels">) {
  return requirementsOf(selector).every((it) => meets(it, labels.get(it.key)));
}
