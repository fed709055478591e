import { expect, test } from "vitest";
import { whyNotAgain } from "./cycle-breaker.ts";

const hour = 3_600_000;
const hop = ([source, target], hoursAgo, state = "done") => ({
  ...{ source, target, state, createdAt: -hoursAgo * hour },
});

test.each([
  ["has never moved", [], undefined],
  ["has moved on and on, listed newest first", [hop("bc", 2), hop("ab", 3)], undefined],
  ["has come back", [hop("ba", 2), hop("ab", 3)], "cycle"],
  ["has come back by a detour", [hop("bc", 3), hop("ab", 4), hop("cb", 2)], "cycle"],
  ["only tried to come back", [hop("ab", 3), hop("ba", 2, "failed")], undefined],
  ["left that host long ago", [hop("ab", 200), hop("ba", 2)], undefined],
  ["was resized in place", [hop("aa", 2)], undefined],
  ["has just moved", [hop("ab", 0.5)], "settling"],
])("a VM that %s", (_, migrations, want) => {
  expect(whyNotAgain(migrations, 0)).toBe(want);
});
