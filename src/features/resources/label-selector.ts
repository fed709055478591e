import { own } from "../../core/json.ts";
import { InvalidInput, quote } from "../../core/problems.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { splitCommas } from "../../core/text.ts";

const requirement =
  /^(?<absent>!)?\s*(?<key>[\w./-]+)\s*(?:(?<sign>==?|!=)\s*(?<one>[\w.-]*)|\s(?<word>in|notin)\s*\((?<many>[^()]*)\))?$/;

/** Kubernetes' syntax: `a=b`, `a!=b`, `a in (b,c)`, `a notin (b)`, `a` and `!a`, joined by commas. */
export function labelSelector(selector: string): (object: Resource) => boolean {
  const tests = (selector.match(/(?:\([^()]*\)|[^,])+/g) ?? []).map((text) => {
    const { absent, key, sign, one = "", word, many } = requirement.exec(text.trim())?.groups ?? {};
    if (!key || (absent && (sign || word))) {
      throw InvalidInput.at(["labelSelector"], `cannot read ${quote(text)}; write it as key=value`);
    }
    const values = many === undefined ? [one] : splitCommas(many);
    const isNegated = absent !== undefined || sign === "!=" || word === "notin";
    return ({ metadata }: Resource) => {
      const value = own(metadata.labels ?? {}, key);
      const matches = value !== undefined && (!(sign || word) || values.includes(value));
      return matches !== isNegated;
    };
  });
  return (object) => tests.every((test) => test(object));
}
