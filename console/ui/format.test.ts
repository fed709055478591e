import { expect, test } from "vitest";
import { sentence, size } from "./format.ts";

test.each([
  [
    { memory: 1.5 * 2 ** 40, "example.com/gpu": 1, cpu: 1200 },
    "1,200 CPU, 1.5 TiB, 1 example.com/gpu",
  ],
  [{ millicpu: 250, "hugepages-2Mi": 2 ** 30 }, "0.25 CPU, 1 GiB 2Mi pages"],
  [{ gigabytes: 2048 }, "2 TiB"],
  [{ cpu: 0 }, "–"],
])("%j is written %s", (amounts, want) => {
  expect(size(amounts).replaceAll("\u00a0", " ")).toBe(want);
});

test.each([
  ["memory is short", "Memory is short."],
  ["node-1 is closed", "node-1 is closed."],
  ['did you mean "a"?', 'Did you mean "a"?'],
])("%j as a sentence is %j", (text, want) => {
  expect(sentence(text)).toBe(want);
});
