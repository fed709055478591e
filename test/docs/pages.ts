import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../support/berth.ts";

export const pageNames = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const textOf = (page: string) => readFileSync(join(root, page), "utf8");

export const allIn = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map(([, found]) => found);

export const codeIn = (text: string) => allIn(text, /`([^`]+)`/g);

/** The rows, as cells, of a page's tables whose header starts like this. */
export function rowsOf(page: string, header: RegExp): string[][] {
  const cellsOf = (line: string) =>
    line
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((it) => it.trim());
  return allIn(textOf(page), /((?:^\|.*\n)+)/gm)
    .map((table) => table.trim().split("\n").map(cellsOf))
    .filter(([titles]) => header.test(titles.join("|")))
    .flatMap((table) => table.slice(2));
}
