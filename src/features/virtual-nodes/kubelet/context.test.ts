import { expect, test } from "vitest";
import { aVirtualNode } from "../../../../test/support/virtual-nodes.ts";
import { isLeaving } from "./context.ts";

test.each([
  [undefined, true, false],
  [undefined, false, true],
  [false, true, true],
  [true, false, false],
])("with createNode %s in the spec and %s as a flag, it is leaving: %s", (spec, flag, want) => {
  const virtualNode = () => aVirtualNode("east", { createNode: spec });
  expect(isLeaving({ settings: { createNode: flag }, virtualNode })).toBe(want);
});
