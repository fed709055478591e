import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toCsv, unguarded } from "./csv.ts";

test.each([
  { cell: "node-1", want: "node-1" },
  { cell: -3, want: "-3" },
  { cell: undefined, want: "" },
  { cell: 'a,"b"', want: '"a,""b"""' },
  { cell: "a;b", want: '"a;b"' },
  { cell: "=1+1", want: "'=1+1" },
  { cell: "@SUM(A1)", want: "'@SUM(A1)" },
  { cell: "\t-2", want: '"\'\t-2"' },
  { cell: "'=1", want: "''=1" },
  { cell: "'quoted'", want: "'quoted'" },
])("writes $cell as $want", ({ cell, want }) => {
  expect(toCsv(["a", "b"], [[cell, 1]])).toBe(`a,b\n${want},1\n`);
});

test("any text reads back the same, and none starts like a formula", () => {
  const text = fc.string({ unit: fc.constantFrom(..."a1'\"=+-@,; \t\r\nä") });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const [, row] = parse(toCsv(["a", "b"], [[a, b]]), { trim: true });
      expect(row.map(unguarded)).toEqual([a, b]);
      for (const cell of row) expect(cell).not.toMatch(/^\s*[=+\-@]/);
    }),
  );
});
