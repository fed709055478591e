import { expect, test } from "vitest";
import { describeRequirements, meets, requirementsOf, selects, selectsNode } from "./selector.ts";

test.each([
  ["In", ["a"], "a", true],
  ["In", ["a"], "b", false],
  ["In", [""], undefined, false],
  ["NotIn", ["a"], "a", false],
  ["NotIn", ["a"], undefined, true],
  ["Exists", undefined, "", true],
  ["Exists", undefined, undefined, false],
  ["DoesNotExist", undefined, undefined, true],
  ["Gt", ["9"], "10", true],
  ["Gt", ["10"], "10", false],
  ["Lt", ["10"], "-3", true],
  ["Lt", ["10"], "", false],
  ["Lt", ["10"], "1.5", false],
  ["Lt", ["10"], undefined, false],
  ["Near", ["a"], "a", false],
])("%s %j of %j is %s", (operator, values, value, want) => {
  expect(meets({ key: "k", operator, values }, value)).toBe(want);
});

test("an empty selector selects everything, and an absent one nothing", () => {
  expect([selects({}, {}), selects(undefined, { a: "b" })]).toEqual([true, false]);
});

test("labels and expressions must all hold", () => {
  const matchExpressions = [{ key: "constructor", operator: "DoesNotExist" }];
  const selector = { matchLabels: { app: "web" }, matchExpressions };
  expect(selects(selector, { app: "web" })).toBe(true);
  expect(selects(selector, { app: "db" })).toBe(false);
  expect(selects(selector, { app: "web", constructor: "x" })).toBe(false);
  expect(describeRequirements(requirementsOf(selector))).toBe("app=web,!constructor");
});

test("any one term selects a node, but not an empty one", () => {
  const node = { name: "n1", labels: new Map([["disk", "ssd"]]) };
  const named = (name) => [{ key: "metadata.name", operator: "In", values: [name] }];
  const matchExpressions = [{ key: "disk", operator: "Exists" }];
  const by = (...nodeSelectorTerms) => selectsNode({ nodeSelectorTerms }, node);
  expect(by({})).toBe(false);
  expect(by({}, { matchExpressions, matchFields: named("n1") })).toBe(true);
  expect(by({ matchExpressions, matchFields: named("n2") })).toBe(false);
});
