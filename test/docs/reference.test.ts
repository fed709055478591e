import { afterAll, expect, test } from "vitest";
import { loadCommands } from "../../src/app/commands.ts";
import { loadDomains } from "../../src/app/domains.ts";
import { flags } from "../../src/app/settings/flags.ts";
import { settingsSchema } from "../../src/app/settings/schema.ts";
import { controllerNames } from "../../src/app/settings/server.ts";
import { kinds } from "../../src/core/resources/kinds.ts";
import { impls } from "../../src/features/kpis/impls/catalog.ts";
import { served } from "../compat/served.ts";
import { cleanUp } from "../support/berth.ts";
import { allIn, codeIn, pageNames, rowsOf, textOf } from "./pages.ts";

afterAll(cleanUp);

const setOf = (names) => [...new Set(names)].sort();
const firstColumnOf = (page, header) => rowsOf(page, header).flatMap(([cell]) => codeIn(cell));
const commands = await loadCommands();
/** A cell may go on with further flags of its command. */
const usages = rowsOf("docs/cli.md", /^Command\|/).flatMap(([cell]) =>
  codeIn(cell.replaceAll("`, `-", " -")),
);
const domains = await loadDomains([]);

test("the table of commands is the program's", () => {
  const listed = usages.map((usage) => usage.split(" ")[0]);
  expect(setOf(listed)).toEqual(setOf(commands.map((it) => it.name())));
});

test("every command line in the manual has only flags that its command takes", () => {
  const lines = pageNames.flatMap((page) =>
    allIn(textOf(page).replaceAll("\\\n", ""), /(?:^|`)(berth [a-z][^`|#\n]*)/gm),
  );
  expect(lines.length).toBeGreaterThan(50);
  const wrong = [...usages.map((usage) => `berth ${usage}`), ...lines].filter((line) => {
    const command = commands.find((it) => it.name() === line.split(" ")[1]);
    const taken = ["--help", ...(command?.options.flatMap((it) => [it.long, it.short]) ?? [])];
    return !command || allIn(line, /[ [](--?[a-z][\w-]*)/g).some((flag) => !taken.includes(flag));
  });
  expect(wrong).toEqual([]);
});

test("the table of settings is the server's, with its numbers", () => {
  const rows = rowsOf("docs/operating.md", /^Flag\|Key/);
  const listed = rows.flatMap(([names, keys]) =>
    codeIn(keys).map((key, at) => `${key} ${codeIn(names)[at]}`),
  );
  const settings = Object.entries(settingsSchema.shape);
  const actual = settings.map(([key, it]) => `${key} ${flags.get(it).flag.split(" ")[0]}`);
  expect(setOf(listed)).toEqual(setOf(actual));

  const rowOf = (key) => rows.find(([, keys]) => codeIn(keys).includes(key));
  for (const [key, { def }] of settings.filter(
    ([, it]) => typeof it.def.defaultValue === "number",
  )) {
    expect(rowOf(key)[2], key).toBe(def.defaultValue.toLocaleString("en"));
  }
  expect(setOf(codeIn(rowOf("disable")[3]))).toEqual(setOf(controllerNames));
});

test("the table of kinds is the API's", () => {
  const listed = rowsOf("docs/resources.md", /^Kind\|/).flatMap(([names, apiVersion]) =>
    allIn(names.replace(/\(.*?\)/g, ""), /(\w+)/g).map((name) => `${name} ${codeIn(apiVersion)}`),
  );
  expect(setOf(listed)).toEqual(setOf(kinds.map((it) => `${it.kind} ${it.apiVersion}`)));
});

test.each([
  ["docs/pipelines.md", [domains.vms]],
  ["docs/storage.md", [domains.cinder, domains.manila]],
  ["docs/pods.md", [domains.pods]],
  ["docs/machines.md", [domains.machines]],
])("the steps of %s are its domain's", (page, covered) => {
  const steps = covered.flatMap((it) => [...it.filters, ...it.weighers, ...(it.detectors ?? [])]);
  const listed = firstColumnOf(page, /^(Name\|Params|Filter\||Weigher\||Step\|)/);
  expect(setOf(listed)).toEqual(setOf(steps.map(({ name }) => name)));
});

test("the KPIs' impls are the catalog's", () => {
  expect(setOf(firstColumnOf("docs/kpis.md", /^`impl`\|/))).toEqual(setOf(impls.keys()));
});

test("the metrics in the manual are the server's, with their labels", async () => {
  const { metrics } = await served();
  const listed = pageNames.flatMap((page) =>
    rowsOf(page, /^Metric\b/).flatMap(([cell]) => codeIn(cell)),
  );
  const names = metrics.map(({ name }) => name);
  const manual = pageNames.map(textOf).join();
  expect(listed.filter((name) => !names.includes(name))).toEqual([]);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);

  for (const [cell, labels] of pageNames.flatMap((page) =>
    rowsOf(page, /^Metric\b[^|]*\|Labels/),
  )) {
    for (const family of metrics.filter(({ name }) => codeIn(cell).includes(name))) {
      expect(codeIn(labels), family.name).toEqual(expect.arrayContaining([...family.labels]));
    }
  }
});
