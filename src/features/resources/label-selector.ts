import { InvalidInput, quote } from "../../core/problems.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { type Requirement, selects } from "../../core/selector.ts";
import { splitCommas } from "../../core/text.ts";

const requirement =
  /^(?<absent>!)?\s*(?<key>[\w./-]+)\s*(?:(?<sign>==?|!=)\s*(?<one>[\w.-]*)|\s(?<word>in|notin)\s*\((?<many>[^()]*)\))?$/;

function readRequirement(text: string): Requirement {
  const { absent, key, sign, one = "", word, many } = requirement.exec(text.trim())?.groups ?? {};
  if (!key || (absent && (sign || word))) {
    throw InvalidInput.at(["labelSelector"], `cannot read ${quote(text)}; write it as key=value`);
  }
  if (!sign && !word) return { key, operator: absent ? "DoesNotExist" : "Exists" };
  const values = many === undefined ? [one] : splitCommas(many);
  return { key, operator: sign === "!=" || word === "notin" ? "NotIn" : "In", values };
}

/** Kubernetes' syntax: `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` and `!a`, joined by commas. */
export function labelSelector(selector: string): (object: Resource) => boolean {
  const matchExpressions = (selector.match(/(?:\([^()]*\)|[^,])+/g) ?? []).map(readRequirement);
  return ({ metadata }) => selects({ matchExpressions }, metadata.labels);
}
