import { RE2JS } from "re2js";
import { messageOf, type Path, type Problem, problemAt } from "../problems.ts";
import { parseSelector } from "../selector.ts";
import type { MaintenanceConfigSpec } from "./maintenance-config.ts";
import type { NodeMaintenance } from "./node-maintenance.ts";

// Apart from the schemas, so that an object which got past admission can still be read and ended.

/** In Go's syntax, and in linear time, since whoever may write a request chooses the pattern. */
export function resourceNameMatcher(pattern: string): (name: string) => boolean {
  const compiled = RE2JS.compile(pattern);
  return (name) => compiled.matcher(name).find();
}

function unreadable(at: Path, text: string | undefined, read: (text: string) => unknown) {
  try {
    if (text !== undefined) read(text);
    return [];
  } catch (error) {
    return [problemAt(at, messageOf(error))];
  }
}

export function requestProblems(
  spec: Partial<NodeMaintenance["spec"]>,
  root: Path = ["spec"],
): Problem[] {
  const selectors = (["waitForPodCompletion", "drainSpec"] as const).flatMap((field) =>
    unreadable([...root, field, "podSelector"], spec[field]?.podSelector, parseSelector),
  );
  const filters = (spec.drainSpec?.podEvictionFilters ?? []).flatMap((filter, index) => {
    const at = [...root, "drainSpec", "podEvictionFilters", index, "byResourceNameRegex"];
    const pattern = filter.byResourceNameRegex;
    return pattern ? unreadable(at, pattern, resourceNameMatcher) : problemAt(at, "is required");
  });
  return [...selectors, ...filters];
}

export function configProblems({ berth }: MaintenanceConfigSpec): Problem[] {
  return (berth?.budgets ?? []).flatMap(({ selector, oneAtATime, perLabel }, index) => {
    const at = ["spec", "berth", "budgets", index];
    const problems = unreadable([...at, "selector"], selector, parseSelector);
    if (oneAtATime && !perLabel) problems.push(problemAt([...at, "oneAtATime"], "needs perLabel"));
    return problems;
  });
}
