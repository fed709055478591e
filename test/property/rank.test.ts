import fc from "fast-check";
import { expect, test } from "vitest";
import { rank } from "../../src/core/engine/rank.ts";
import { runs } from "./runs.ts";

const scoreKinds = [
  fc.constant(1),
  fc.integer({ min: -3, max: 3 }),
  fc.double({ min: -10, max: 10, noNaN: true }),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  // One heavy penalty stretches the range, so that the other scores all round alike.
  fc.oneof(
    fc.constant(-1e7),
    fc.integer({ min: 0, max: 50 }).map((it) => 0.5 + it * 1e-12),
  ),
];

const hosts = fc.oneof(
  ...scoreKinds.map((score) =>
    fc.array(fc.tuple(score, fc.integer({ min: -1, max: 1 })), { maxLength: 200, size: "max" }),
  ),
);

test("ranking equals a stable sort by score and weight, cut to length", () => {
  const counts = fc.constantFrom(1, 2, 10, 64, 65, 100, Number.POSITIVE_INFINITY);
  const descending = (a, b) => Number(a < b) - Number(a > b);
  fc.assert(
    fc.property(hosts, counts, (rows, count) => {
      const [scores, weights] = [0, 1].map((at) => Float64Array.from(rows, (row) => row[at]));
      const expected = [...rows.keys()]
        .sort((a, b) => descending(scores[a], scores[b]) || descending(weights[a], weights[b]))
        .slice(0, count);
      expect(Array.from(rank(scores, weights, count))).toEqual(expected);
    }),
    runs(300),
  );
});
