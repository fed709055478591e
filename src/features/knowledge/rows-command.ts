import type { Command } from "commander";
import { isObject } from "../../core/json.ts";
import { unknownName } from "../../core/problems.ts";
import { countOf, splitCommas } from "../../core/text.ts";
import { show, UsageError } from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { formatAge, type Line, styled, table } from "../../runtime/cli/terminal.ts";
import { type RowPage, rowPage, rowsPath } from "./rows-format.ts";

type Options = ClientOptions & Readonly<{ limit: string; offset: string; columns?: string }>;

const shownColumns = 6;

export function rowsCommand(): Command {
  return clientCommand(
    "rows",
    "show what a Datasource has fetched",
    "berth rows nova-servers",
    "berth rows nova-servers --columns name,flavor.original_name",
  )
    .argument("<datasource>", "its name")
    .option("--limit <count>", "the most rows to show, up to 1000", "50")
    .option("--offset <count>", "rows to skip", "0")
    .option("--columns <fields>", "for the table, joined by commas")
    .action(async (name: string, options: Options) => {
      const query = { limit: options.limit, offset: options.offset };
      const path = rowsPath(encodeURIComponent(name));
      const page = rowPage.parse(await connect(options).json({ path, query }));
      show(options, page, () => tell(page, options.columns));
    });
}

/** `{ a: { b: 1 } }` has the cell `a.b`. */
function cellsOf(value: unknown, path: readonly string[] = []): [string, string][] {
  if (!isObject(value)) return [[path.join("."), value === null ? "" : String(value)]];
  return Object.entries(value).flatMap(([key, inner]) => cellsOf(inner, [...path, key]));
}

function tell({ items, total, syncedAt, problem }: RowPage, wanted: string | undefined): Line[] {
  const rows = items.map((item) => new Map(cellsOf(item)));
  const fields = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  const columns = wanted ? splitCommas(wanted) : fields.slice(0, shownColumns);
  const stray = rows.length > 0 && columns.find((column) => !fields.includes(column));
  if (stray) throw new UsageError(`--columns: ${unknownName("field", stray, fields)}`);
  const cells = rows.map((row) => columns.map((column) => row.get(column) ?? ""));
  const more = columns.length < fields.length ? " -o json shows every field." : "";
  return [
    ...(rows.length > 0 ? [...table(columns, cells), ""] : []),
    `${items.length} of ${countOf(total, "row")}, synced ${formatAge(syncedAt)} ago.${more}`,
    ...(problem ? [[styled("yellow", "The last sync failed"), `: ${problem}`]] : []),
  ];
}
