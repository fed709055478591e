import { expect, test } from "vitest";
import { parseDuration, parseTypedDuration } from "./duration.ts";

test.each([
  ["600s", 600_000],
  ["1h30m0s", 5_400_000],
  ["1.5m", 90_000],
  ["250ms", 250],
  ...["", "10", "1d", "-5s", "5s ", "s"].map((text) => [text, undefined]),
])("%j is %s ms", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test("a flag may have days, and a resource may not", () => {
  expect([parseTypedDuration("1d12h"), parseDuration("1d12h")]).toEqual([129_600_000, undefined]);
});
