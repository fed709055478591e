/** Code-unit order, which is the same on every machine and in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `"a, b,"` gives `a` and `b`. */
export function splitCommas(text: string): string[] {
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

/** Marks that pasted text brings along, for which a YAML parser's own words point elsewhere. */
export function pastingFault(fromLine: string): string | undefined {
  if (/^ *```/.test(fromLine)) return "this is a Markdown fence; remove the line";
  if (/^\s*\/[/*]/.test(fromLine)) return "a comment starts with #, not with /";
  if (/^.*\u00a0/.test(fromLine)) return "this line has a no-break space; type a plain one";
  return undefined;
}

/** To six digits, which is all that a reader wants of a measurement. */
export const formatNumber = (value: number) => `${Number(value.toPrecision(6))}`;

const itemsShown = 3;

/** `a, b, c and 4 more`. */
export function someOf(items: readonly string[], separator = ", "): string {
  const shown = items.slice(0, itemsShown).join(separator);
  return items.length > itemsShown ? `${shown} and ${items.length - itemsShown} more` : shown;
}

/** `5 pods (a, b, c and 2 more)`. */
export function tally(items: readonly string[], noun: string): string {
  return `${countOf(items.length, noun)} (${someOf(items)})`;
}
