import { InvalidInput, messageOf } from "../../core/problems.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { parseSelector, selects } from "../../core/selector.ts";

export function labelSelector(text: string): (object: Resource) => boolean {
  try {
    const selector = parseSelector(text);
    return ({ metadata }) => selects(selector, metadata.labels);
  } catch (error) {
    throw InvalidInput.at(["labelSelector"], messageOf(error));
  }
}
