import { type Amounts, dedicatedCpu, isPool } from "../../../../core/ledger/amounts.ts";
import { limits } from "../../../../core/limits.ts";
import { quote } from "../../../../core/problems.ts";
import { parseQuantity } from "../../../../core/quantity.ts";
import { resourceName } from "../../../../core/resources/fields.ts";
import { memoryUnits, type Numbers } from "./numbers.ts";
import { CellFault, type Row } from "./sheet.ts";

/** Those that hosts and workloads both have. */
export const commonColumns = [
  ["cpu", { isRequired: true, aliases: ["cpus", "vcpu", "vcpus", "cores"] }],
  ["memory", { isRequired: true, aliases: ["mem", "ram"], units: memoryUnits }],
  ["resources", {}],
  ["cells", {}],
  ["zone", { aliases: ["az", "availabilityzone"] }],
] as const;

type CommonRow = Row<(typeof commonColumns)[number][0]>;

export const asText = (text: string) => text;

/** Whether a resource can stand in the column `resources`. */
export const isFurtherResource = (name: string) =>
  !["cpu", "memory", dedicatedCpu].includes(name) && !isPool(name);

export function sizeIn(row: CommonRow, numbers: Numbers) {
  return {
    cpu: row.required("cpu", numbers.count),
    memory: row.required("memory", numbers.bytes),
    ...row.optional("resources", furtherResources),
  };
}

function furtherResources(text: string): Amounts {
  const entries = text.split("|").map((entry) => {
    const [name = "", amount = "", ...rest] = entry.split("=").map((part) => part.trim());
    const units = parseQuantity(amount);
    if (units === undefined || rest.length > 0 || !resourceName.safeParse(name).success) {
      throw new CellFault("is not a list such as nvidia.com/gpu=2|storage=1Ti");
    }
    if (!isFurtherResource(name)) throw new CellFault(`cannot hold ${name}`);
    return [name, units] as const;
  });
  return Object.fromEntries(entries);
}

export function cellCountIn(row: CommonRow, numbers: Numbers): number | undefined {
  const count = row.optional("cells", numbers.count);
  if (count === undefined || count <= limits.guestCells) return count;
  throw new CellFault(`has ${count} cells, and the limit is ${limits.guestCells}`);
}

const totals = /^(?:(?:grand |sub)?totals?|sum|summe|gesamt):?$/i;

/** Gives a check that each row names a thing of its own. */
export function distinct(what: string): (name: string, line: number) => string {
  const lines = new Map<string, number>();
  return (name, line) => {
    if (totals.test(name)) throw new CellFault(`${quote(name)} is a row of totals; remove it`);
    const earlier = lines.get(name);
    if (earlier) throw new CellFault(`the ${what} ${quote(name)} is on line ${earlier} already`);
    lines.set(name, line);
    return name;
  };
}
