export type CsvCell = string | number | undefined;

/** A spreadsheet runs such text as a formula. Leading apostrophes count, so that `unguarded` is exact. */
const formula = /^['\s]*[=+\-@]/;

/** Text as it was before `toCsv` put an apostrophe in front. */
export function unguarded(text: string): string {
  return text.startsWith("'") && formula.test(text) ? text.slice(1) : text;
}

function field(cell: CsvCell = ""): string {
  if (typeof cell === "number") return String(cell);
  const text = formula.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** CSV in which no text can act as a formula. */
export function toCsv(header: readonly string[], rows: readonly (readonly CsvCell[])[]): string {
  return [header, ...rows].map((row) => `${row.map(field).join(",")}\n`).join("");
}
