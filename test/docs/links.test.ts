import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/berth.ts";
import { allIn, pageNames, textOf } from "./pages.ts";

const proseOf = (page: string) => textOf(page).replace(/^```.*?^```/gms, "");

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  const slugs = allIn(proseOf(page), /^#+ (.*)/gm).map((title) =>
    title
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, at) => {
    const earlier = slugs.slice(0, at).filter((it) => it === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

const linksOf = (page: string) =>
  allIn(proseOf(page).replace(/`[^`\n]*`/g, ""), /\]\((?![a-z]+:)([^)\s]+)/g);

test.each(pageNames)("each link of %s leads somewhere", (page) => {
  const broken = linksOf(page).filter((link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const linked = ["README.md", ...linksOf("README.md")];
  expect(pageNames.filter((page) => !linked.includes(page))).toEqual([]);
});
