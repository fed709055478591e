import { expect, test } from "vitest";
import { requirementTest } from "./extra-spec-operators.ts";

test.each([
  ["QEMU", "QEMU", "qemu"],
  ["two words", "two words", "two"],
  ["= 4", "4", "3.9"],
  ["= 4", "5", "many"],
  ["== 4", "4.0", "5"],
  ["!= 4", "5", "4.0"],
  ["!= 4", "3", "many"],
  [">= 9", "10", "8"],
  ["  >=   9 ", "9", "8.9"],
  ["<= 9", "9", "10"],
  ["<= 9", "0", ""],
  ["s== 4", "4", "4.0"],
  ["s== a b", "a", "a b"],
  ["s!= a", "b", "a"],
  ["s< 9", "10", "9"],
  ["s<= b", "b", "c"],
  ["s> b", "c", "b"],
  ["s>= b", "b", "a"],
  ["<in> avx", "sse avx2", "sse"],
  ["<all-in> avx sse", "sse4 avx2", "avx2"],
  ["<or> a <or> b", "b", "<or>"],
  ["<or> a <or> b", "a", "ab"],
  [">=4", ">=4", "5"],
  ["> 4", "> 4", "5"],
])("'%s' accepts '%s' and not '%s'", (requirement, good, bad) => {
  expect([good, bad].map(requirementTest(requirement))).toEqual([true, false]);
});

test.each(["=", "!=", "s!=", "<in>", "<all-in>", "<or>", ">= many"])(
  "'%s' accepts nothing",
  (requirement) => {
    expect(["4", "", requirement].some(requirementTest(requirement))).toBe(false);
  },
);
