import { CsvError, type Options, parse } from "csv-parse/sync";
import { nearest, quote } from "../../../../core/problems.ts";
import { Refusal } from "../../../../runtime/cli/command.ts";
import { unguarded } from "../../../../runtime/cli/csv.ts";

export type Source = Readonly<{ file: string; text: string }>;

export type Column = Readonly<{
  isRequired?: boolean;
  /** Other headings for it, in lower case and without punctuation. */
  aliases?: readonly string[];
  /** What may follow its heading to name the unit of its numbers. */
  units?: readonly string[];
}>;

type Line = Readonly<{ line: number; cells: readonly string[] }>;
type Heading = Readonly<{ at: number; text: string; unit: string }>;

/** What is wrong with a cell. The sheet adds where it is. */
export class CellFault extends Error {}

export type Row<Name extends string> = Readonly<{
  line: number;
  /** Nothing for an empty cell, or for a column that the file does not have. */
  optional<T>(column: Name, read: (text: string, unit: string) => T): T | undefined;
  required<T>(column: Name, read: (text: string, unit: string) => T): T;
}>;

const delimiters = [",", ";", "\t", "|"];
/** The header may follow a title and some notes. */
const headerWithinLines = 50;
const shownFaults = 10;

/** A CSV file as people save it: its header is looked for, and its columns are found by name. */
export class Sheet<Name extends string> {
  readonly delimiter: string;
  readonly warnings: string[] = [];
  readonly #file: string;
  readonly #headings = new Map<Name, Heading>();
  readonly #width: number;
  readonly #lines: readonly Line[];

  constructor(source: Source, columns: ReadonlyMap<Name, Column>) {
    const { delimiter, line, cells } = findHeader(source, columns);
    this.#file = source.file;
    this.delimiter = delimiter;
    this.#width = cells.findLastIndex(Boolean) + 1;
    const where = `${source.file}:${line}`;
    for (const [at, text] of cells.entries()) {
      const { name, unit = "" } = columnFor(text, columns) ?? {};
      const twin = name && this.#headings.get(name);
      if (twin)
        throw new Error(`${where}: ${quote(twin.text)} and ${quote(text)} are both ${name}`);
      if (name) this.#headings.set(name, { at, text, unit });
      else if (text) this.warnings.push(`${where}: ${ignored(text, columns)}`);
    }
    const missing = [...columns].filter(([name, it]) => it.isRequired && !this.#headings.has(name));
    if (missing.length > 0) {
      const names = missing.map(([name]) => name).join(", ");
      throw new Error(`${where}: the header lacks ${names}; it has ${cells.map(quote).join(", ")}`);
    }
    const text = source.text.replace(new RegExp(`^(?:[^\\r\\n]*(?:\\r\\n?|\\n|$)){${line}}`), "");
    this.#lines = linesOf({ file: source.file, text }, { delimiter }, line);
    if (this.#lines.length === 0) throw new Error(`${where}: no row follows the header`);
  }

  /** Every cell of these columns that is not empty. */
  *cellsOf(...names: readonly Name[]): Iterable<string> {
    for (const { at } of names.flatMap((name) => this.#headings.get(name) ?? [])) {
      for (const { cells } of this.#lines) if (cells[at]) yield cells[at];
    }
  }

  /** Reads every row, or throws with the faults of all. */
  read<T>(readRow: (row: Row<Name>) => T): T[] {
    const faults: string[] = [];
    const rows = this.#lines.flatMap((line) => {
      try {
        return [readRow(this.#rowOf(line))];
      } catch (error) {
        if (!(error instanceof CellFault)) throw error;
        faults.push(`${this.#file}:${line.line}: ${error.message}`);
        return [];
      }
    });
    const more = faults.splice(shownFaults).length;
    if (more > 0) faults.push(`${this.#file}: ${more} more rows have faults`);
    if (faults.length > 0) throw new Refusal(faults);
    return rows;
  }

  #rowOf({ line, cells }: Line): Row<Name> {
    const width = cells.findLastIndex(Boolean) + 1;
    if (width > this.#width) {
      const advice = `put a value that holds ${quote(this.delimiter)} in quotes`;
      throw new CellFault(`has ${width} values, and the header ${this.#width}; ${advice}`);
    }
    const optional: Row<Name>["optional"] = (column, read) => {
      const heading = this.#headings.get(column);
      const text = heading && cells[heading.at];
      if (!text) return undefined;
      try {
        return read(unguarded(text), heading.unit);
      } catch (error) {
        if (!(error instanceof CellFault)) throw error;
        throw new CellFault(`${heading.text}: ${quote(text)} ${error.message}`);
      }
    };
    const required: Row<Name>["required"] = (column, read) => {
      const value = optional(column, read);
      if (value === undefined) throw new CellFault(`${column} is empty`);
      return value;
    };
    return { line, optional, required };
  }
}

const keyOf = (heading: string) => heading.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

function columnFor<Name extends string>(heading: string, columns: ReadonlyMap<Name, Column>) {
  const key = keyOf(heading);
  for (const [name, { aliases = [], units = [] }] of columns) {
    for (const stem of [keyOf(name), ...aliases]) {
      const unit = ["", ...units].find((it) => key === stem + it);
      if (unit !== undefined) return { name, unit };
    }
  }
  return undefined;
}

function ignored(heading: string, columns: ReadonlyMap<string, Column>): string {
  const names = [...columns.keys()];
  const meant = nearest(heading, names, 2) ?? names.find((it) => keyOf(heading).startsWith(it));
  return `the column ${quote(heading)} is ignored${meant ? `; did you mean "${meant}"?` : ""}`;
}

/** The line and delimiter that give the most known columns. */
function findHeader({ file, text }: Source, columns: ReadonlyMap<string, Column>) {
  const lines = text.split(/\r\n|\n|\r/, headerWithinLines);
  const tries = lines.flatMap((content, at) =>
    delimiters.map((delimiter) => {
      const options = { delimiter, skip_records_with_error: true };
      const cells = linesOf({ file, text: content }, options)[0]?.cells ?? [];
      const known = new Set(cells.flatMap((cell) => columnFor(cell, columns)?.name ?? []));
      return { delimiter, line: at + 1, cells, known: known.size };
    }),
  );
  const [best] = tries.sort((a, b) => b.known - a.known);
  if (best?.known) return best;
  const wanted = [...columns].flatMap(([name, { isRequired }]) => (isRequired ? name : []));
  throw new Error(`${file} has no header row; start it with ${wanted.join(",")}`);
}

function linesOf({ file, text }: Source, options: Options, afterLine = 0): Line[] {
  const lines: Line[] = [];
  try {
    parse(text, {
      ...options,
      bom: true,
      trim: true,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      skip_records_with_empty_values: true,
      on_record: (cells, { lines: count }) => void lines.push({ line: afterLine + count, cells }),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const line = (lines.at(-1)?.line ?? afterLine) + 1;
    const cause =
      error.code === "CSV_QUOTE_NOT_CLOSED"
        ? "a quote is not closed"
        : "text follows a closing quote";
    throw new Error(`${file}:${line}: ${cause}`);
  }
  return lines;
}
