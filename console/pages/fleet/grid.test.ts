import { expect, test } from "vitest";
import { gridFor, indexAfter, indexAt } from "./grid.ts";

test.each([1, 100, 3333, 100_000])(
  "%i tiles fill a width, and each is found under the pointer",
  (count) => {
    const grid = gridFor(333, count);
    const { columns, pitch, side } = grid;
    expect(side).toBeGreaterThanOrEqual(8);
    expect((columns - 1) * pitch + side).toBeGreaterThan(332);
    expect((columns - 1) * pitch + side).toBeLessThanOrEqual(333.001);
    expect(indexAt(grid, 332, pitch + side / 2)).toBe(2 * columns - 1);
  },
);

test.each([
  ["ArrowRight", 9, 10],
  ["ArrowLeft", 0, 0],
  ["ArrowUp", 3, 3],
  ["ArrowUp", 13, 3],
  ["ArrowDown", 18, 24],
  ["Home", 18, 0],
  ["Tab", 18, undefined],
])("among 25 tiles in rows of ten, %s leads from %i to %s", (key, from, want) => {
  expect(indexAfter(key, from, { columns: 10 }, 25)).toBe(want);
});
