import type { Command } from "commander";
import { isObject } from "../../core/json.ts";
import { unknownName } from "../../core/problems.ts";
import { countOf, splitCommas } from "../../core/text.ts";
import { show, UsageError } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { formatAge, type Line, styled, table } from "../../runtime/cli/terminal.ts";
import { featurePage, featuresPath, rowPage, rowsPath } from "./rows-format.ts";

type Options = ClientOptions & Readonly<{ limit: string; offset: string; columns?: string }>;

const shownColumns = 6;

const paged = (command: Command, noun: string) =>
  command
    .option("--limit <count>", `the most ${noun} to show, up to 1000`, "50")
    .option("--offset <count>", `${noun} to skip`, "0")
    .option("--columns <fields>", "for the table, joined by commas");

const fetchPage = (path: string, options: Options) =>
  connect(options).json({ path, query: { limit: options.limit, offset: options.offset } });

export function rowsCommand(): Command {
  const command = clientCommand(
    "rows",
    "show what a Datasource has fetched",
    "berth rows nova-servers",
    "berth rows nova-servers --columns name,flavor.original_name",
  );
  return paged(command, "rows")
    .argument("<datasource>", "its name")
    .action(async (name: string, options: Options) => {
      const page = rowPage.parse(await fetchPage(rowsPath(encodeURIComponent(name)), options));
      const summary = `${countOf(page.total, "row")}, synced ${formatAge(page.syncedAt)} ago`;
      show(options, page, () => [
        ...tell(page.items, summary, options.columns),
        ...warning("The last sync failed", page.problem),
      ]);
    });
}

export function featuresCommand(): Command {
  const command = clientCommand(
    "features",
    "show what a Knowledge holds for steps",
    "berth features host-load",
  );
  return paged(command, "features")
    .argument("<knowledge>", "its name")
    .action(async (name: string, options: Options) => {
      const path = featuresPath(encodeURIComponent(name));
      const page = featurePage.parse(await fetchPage(path, options));
      const summary = `${countOf(page.total, "feature")}, from data ${formatAge(page.dataAsOf)} old`;
      show(options, page, () => [
        ...tell(page.items, summary, options.columns),
        ...warning("Stale", page.isStale ? "steps do without it" : undefined),
        ...warning("The last extraction failed", page.problem),
      ]);
    });
}

const warning = (title: string, text: string | undefined): Line[] =>
  text ? [[styled("yellow", title), `: ${text}`]] : [];

/** `{ a: { b: 1 } }` has the cell `a.b`. */
function cellsOf(value: unknown, path: readonly string[] = []): [string, string][] {
  if (Array.isArray(value) && value.some(isObject)) return [[path.join("."), `(${value.length})`]];
  if (!isObject(value)) return [[path.join("."), value === null ? "" : String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => cellsOf(inner, [...path, key]));
}

function tell(items: readonly unknown[], summary: string, wanted: string | undefined): Line[] {
  const rows = items.map((item) => new Map(cellsOf(item)));
  const fields = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const columns = wanted ? splitCommas(wanted) : fields.slice(0, shownColumns);
  const stray = rows.length > 0 && columns.find((column) => !fields.includes(column));
  if (stray) throw new UsageError(`--columns: ${unknownName("field", stray, fields)}`);
  const cells = rows.map((row) => columns.map((column) => row.get(column) ?? ""));
  const more = columns.length < fields.length ? " -o json shows every field." : "";
  return [
    ...(rows.length > 0 ? [...table(columns, cells), ""] : []),
    `${items.length} of ${summary}.${more}`,
  ];
}
