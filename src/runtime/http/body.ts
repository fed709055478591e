import { isObject, nestsDeeperThan } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { InvalidInput, messageOf } from "../../core/problems.ts";

const tooDeep = () =>
  InvalidInput.at([], `the body nests deeper than the limit of ${limits.nestingDepth} levels`);

/** Above this size, parsing a body of nothing but brackets would stall the server. */
const scanAboveCharacters = 2 * 2 ** 20;

/** Parses a request body, within the nesting limit. An empty one is undefined. */
export function parseBody(raw: string, flatKeys: readonly string[] = []): unknown {
  const json = raw.startsWith("\uFEFF") ? raw.slice(1) : raw;
  if (json === "") return undefined;
  if (json.length > scanAboveCharacters && bracketsNestTooDeep(json)) throw tooDeep();
  let body: unknown;
  try {
    body = JSON.parse(json);
  } catch (error) {
    // The parser quotes the text around the fault, which may be a secret.
    const where = /at position \d+|end of JSON input/.exec(messageOf(error))?.[0];
    throw InvalidInput.at([], `the body is not valid JSON${where ? ` (${where})` : ""}`);
  }
  const nested = isObject(body)
    ? Object.entries(body).flatMap(([key, value]) => (flatKeys.includes(key) ? [] : [value]))
    : body;
  if (nestsDeeperThan(limits.nestingDepth, nested)) throw tooDeep();
  return body;
}

const [quote, backslash] = [0x22, 0x5c];
const [opening, closing] = [0x7b, 0x7d];

function bracketsNestTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === quote) inString = !inString;
    else if (inString) at += code === backslash ? 1 : 0;
    // Square and curly brackets differ in one bit.
    else if ((code | 0x20) === closing) depth--;
    else if ((code | 0x20) === opening && ++depth > limits.nestingDepth) return true;
  }
  return false;
}
