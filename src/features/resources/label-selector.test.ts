import { expect, test } from "vitest";
import { labelSelector } from "./label-selector.ts";

const object = { metadata: { labels: { rack: "r1", "example.com/spare": "" } } };

test.each([
  ["", true],
  ["rack=r1", true],
  ["rack == r1", true],
  ["rack=r2", false],
  ["rack!=r1", false],
  ["row!=r1", true],
  ["rack in (r0, r1)", true],
  ["rack notin (r0,r1)", false],
  ["row notin (r1)", true],
  ["example.com/spare", true],
  ["example.com/spare=", true],
  ["row=", false],
  ["!rack", false],
  ["constructor", false],
  ["rack in (r1,r2), !row", true],
  ["rack=r1,row", false],
])("%j gives %s", (selector, want) => {
  expect(labelSelector(selector)(object)).toBe(want);
});

test.each(["a b", "=b", "a=b=c", "!a=b", "a in b", "a in (b"])("%j is refused", (selector) => {
  expect(() => labelSelector(selector)).toThrow("cannot read");
});
