import { expect, test } from "vitest";
import { each, finish, sorted } from "./work.ts";

test.each([0, 1, 512, 513, 5000])("sorts %i items as the built-in stable sort does", (length) => {
  const items = Array.from({ length }, (_, at) => ({ at, key: (at * 7919) % 97 }));
  const byKey = (a, b) => a.key - b.key;
  expect(finish(sorted(items, byKey))).toEqual(items.toSorted(byKey));
});

test("no stretch between two yields grows with the input", () => {
  const items = Array.from({ length: 20_000 }, (_, at) => ({ key: (at * 7919) % 10_007 }));
  let calls = 0;
  const compare = (a, b = a) => ++calls && a.key - b.key;
  for (const work of [sorted(items, compare), each(items, compare)]) {
    for (let isDone = false; !isDone; calls = 0) {
      isDone = work.next().done;
      expect(calls).toBeLessThan(6000);
    }
  }
});
