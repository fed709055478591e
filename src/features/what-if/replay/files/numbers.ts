import { MiB, parseQuantity } from "../../../../core/quantity.ts";
import { CellFault } from "./sheet.ts";

type Mark = "." | ",";

const spellings = {
  ".": /^[+-]?(?:\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+)(?:\.\d*)?(?:e[+-]?\d+)?$/i,
  ",": /^[+-]?(?:\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d*)?(?:e[+-]?\d+)?$/i,
};

/** The value of a number, if this is its decimal mark. */
function valueWith(mark: Mark, text: string): number | undefined {
  if (!spellings[mark].test(text)) return undefined;
  const value = Number(
    text
      .replace(mark, "_")
      .replace(/[.,'’\s]/g, "")
      .replace("_", "."),
  );
  return /\d/.test(text) && Number.isFinite(value) ? value : undefined;
}

/** In memory, KB to TB are powers of 1024, as they are in Nova and on the modules themselves. */
const binaryUnits = new Map(
  ["K", "M", "G", "T"].flatMap((letter) =>
    ["i", "ib", "b"].map((rest) => [letter.toLowerCase() + rest, `${letter}i`] as const),
  ),
);
export const memoryUnits = [...binaryUnits.keys(), "b", "bytes"];

const amountAndUnit = (text: string) => {
  const [unit = ""] = /(?<![a-z])[a-z]+$/i.exec(text) ?? [];
  return [text.slice(0, text.length - unit.length).trim(), unit] as const;
};

/** Reads the numbers of one file, whose decimal mark settles what `1,024` means. */
export class Numbers {
  readonly #marks = new Set<Mark>();
  readonly #usualMark: Mark | undefined;

  constructor(delimiter: string, cells: Iterable<string>) {
    this.#usualMark = delimiter === "," ? "." : delimiter === ";" ? "," : undefined;
    for (const cell of cells) {
      if (!/[.,]/.test(cell)) continue;
      for (const [amount] of cell.split("|").map(amountAndUnit)) {
        const [point, comma] = [valueWith(".", amount), valueWith(",", amount)];
        if (point === undefined && comma !== undefined) this.#marks.add(",");
        if (comma === undefined && point !== undefined) this.#marks.add(".");
      }
    }
  }

  /** Nothing for what is no number. */
  readonly maybe = (text: string): number | undefined => {
    if (/^\d+$/.test(text)) return Number(text);
    const [point, comma] = [valueWith(".", text), valueWith(",", text)];
    if (point === undefined || comma === undefined || point === comma) return point ?? comma;
    const isUsual = this.#usualMark !== undefined && text.includes(this.#usualMark);
    const [mark] = this.#marks.size === 0 && isUsual ? [this.#usualMark] : this.#marks;
    if (mark && this.#marks.size <= 1) return mark === "." ? point : comma;
    const [small, large] = [Math.min(point, comma), Math.max(point, comma)];
    throw new CellFault(`may be ${small} or ${large}; write ${text}0 or ${large}`);
  };

  readonly number = (text: string): number => {
    const value = this.maybe(text);
    if (value === undefined) throw new CellFault("is not a number");
    if (value < 0) throw new CellFault("is negative");
    return value;
  };

  readonly count = (text: string): number => {
    const value = this.number(text);
    if (!Number.isInteger(value)) throw new CellFault("is not a whole number");
    if (value > 1e9) throw new CellFault("is too large");
    return value;
  };

  /** A quantity such as `16Gi`, or a number in the unit that its heading names. */
  readonly bytes = (text: string, headingUnit: string): number => {
    const [amount, ownUnit] = amountAndUnit(text);
    const unit = ownUnit || headingUnit;
    const suffix = /^b(ytes)?$/i.test(unit) ? "" : (binaryUnits.get(unit.toLowerCase()) ?? unit);
    const value = amount === "" ? undefined : this.number(amount);
    const bytes = value === undefined ? undefined : parseQuantity(`${value}${suffix}`);
    if (bytes === undefined) throw new CellFault("is not an amount of memory such as 16Gi");
    if (bytes === 0 || bytes >= MiB) return bytes;
    const advice = "give a unit, as in 16Gi, or name one in the header, as in memory_gib";
    throw new CellFault(`is less than 1Mi; ${advice}`);
  };
}
