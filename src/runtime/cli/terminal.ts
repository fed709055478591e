import { stripVTControlCharacters, styleText } from "node:util";

const isColourful = process.stdout.isTTY && process.stdout.hasColors();

type Style = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";

/** Text with its style apart, so that no value can pass for a control sequence. */
export type Span = string | Readonly<{ text: string; style: Style }>;
export type Line = Span | readonly Span[];

export const styled = (style: Style, text: string): Span => ({ text, style });

const textOf = (span: Span) =>
  (typeof span === "string" ? span : span.text).replace(/\p{Cc}/gu, (char) =>
    char === "\n" ? "\\n" : `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );

function render(line: Line, withColour: boolean): string {
  const paint = (span: Span) =>
    withColour && typeof span !== "string" ? styleText(span.style, textOf(span)) : textOf(span);
  return [line].flat().map(paint).join("").trimEnd();
}

export function print(...lines: readonly Line[]): void {
  process.stdout.write(lines.map((line) => `${render(line, isColourful)}\n`).join(""));
}

export function plainText(lines: readonly Line[]): string {
  return lines.map((line) => render(line, false)).join("\n");
}

/** On standard error, so that it never mixes with a result. */
export function complain(...lines: readonly Line[]): void {
  process.stderr.write(lines.map((line) => `${render(line, false)}\n`).join(""));
}

export function table(
  header: readonly string[],
  rows: readonly (readonly Span[])[],
  indent = "",
): Line[] {
  const all = [header.map((title) => styled("dim", title)), ...rows];
  const widths = header.map((_, column) =>
    all.reduce((width, row) => Math.max(width, textOf(row[column] ?? "").length), 0),
  );
  const padding = (cell: Span, column: number) =>
    " ".repeat((widths[column] ?? 0) - textOf(cell).length + 3);
  return all.map((row) => [
    indent,
    ...row.flatMap((cell, column) => [cell, padding(cell, column)]),
  ]);
}

/** Rewrites one line of a terminal's standard error. Without text, it clears the line. */
export function showProgress(text = ""): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${stripVTControlCharacters(text)}`);
}

export function formatAge(since: string | undefined): string {
  if (!since) return "";
  const seconds = Math.max(Math.round((Date.now() - Date.parse(since)) / 1000), 0);
  for (const [unit, size] of [
    ["d", 86_400],
    ["h", 3600],
    ["m", 60],
  ] as const) {
    if (seconds >= 2 * size) return `${Math.floor(seconds / size)}${unit}`;
  }
  return `${seconds}s`;
}
