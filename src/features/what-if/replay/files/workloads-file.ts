import { type Group, groupPolicy } from "../../../../core/ledger/workload.ts";
import { quote } from "../../../../core/problems.ts";
import type { Clock, TraceVm } from "../trace.ts";
import { asText, cellCountIn, commonColumns, distinct, sizeIn } from "./common-columns.ts";
import { type DateOrder, dateOrderIn, readDate } from "./dates.ts";
import { Numbers } from "./numbers.ts";
import { CellFault, type Column, type Row, Sheet, type Source } from "./sheet.ts";

const timeUnits = ["s", "sec", "seconds", "time", "date", "utc"];

const columns = [
  ["id", { isRequired: true }],
  ...commonColumns,
  ["start", { units: timeUnits }],
  ["end", { units: timeUnits }],
  ["group", {}],
  ["policy", {}],
  ["maxPerHost", {}],
  ["project", {}],
  // Where `berth export` found it. A replay decides afresh.
  ["host", {}],
] as const;

type Name = (typeof columns)[number][0];

/** How databases and spreadsheets say that there is no value. */
const noValue = /^(?:null|none|n\/?a|nan|nat|\\N|-)$/i;

/** About as far as a JavaScript date goes. */
const latestSeconds = 8e12;

export function readWorkloads(source: Source, dateOrder?: DateOrder) {
  const sheet = new Sheet(source, new Map<Name, Column>(columns));
  const numbers = new Numbers(sheet.delimiter, sheet.cellsOf("cpu", "memory", "start", "end"));
  const times = new Times(numbers, dateOrder ?? dateOrderIn(sheet.cellsOf("start", "end")));
  const once = distinct("id");
  const groupIn = groupReader(numbers);
  const rows = sheet.read((row) => {
    const id = once(row.required("id", asText), row.line);
    const size = sizeIn(row, numbers);
    if (size.cpu === 0 || size.memory === 0) throw new CellFault("cpu and memory must be above 0");
    const cells = cellCountIn(row, numbers) ?? 0;
    if (cells > 0 && (size.cpu % cells !== 0 || size.memory % cells !== 0)) {
      throw new CellFault(`${cells} cells do not divide the CPUs and memory evenly`);
    }
    const [start, end] = [row.optional("start", times.read), row.optional("end", times.read)];
    if (Math.abs(start ?? 0) > latestSeconds) throw new CellFault("start is too large for seconds");
    if (end !== undefined && (start === undefined || end < start)) {
      throw new CellFault(
        start === undefined ? "has an end, but no start" : "ends before it starts",
      );
    }
    const [project, zone] = [row.optional("project", asText), row.optional("zone", asText)];
    return { id, size, cells, start, end: end ?? Infinity, group: groupIn(row), project, zone };
  });
  const warnings = [...sheet.warnings];
  if (times.clock === "seconds" && areSerialDays([...sheet.cellsOf("start")])) {
    const advice = "if they are a spreadsheet's days, format the column as dates";
    warnings.push(`${source.file}: the times are read as seconds; ${advice}`);
  }
  return { vms: inOrderOfArrival(rows), clock: times.clock, warnings };
}

/** A spreadsheet keeps the dates of our time as numbers like 46083.3333. */
function areSerialDays(cells: readonly string[]): boolean {
  const isDay = (cell: string) => /^[45]\d{4}(?:[.,]\d+)?$/.test(cell);
  return cells.every(isDay) && cells.some((cell) => /[.,]\d\d/.test(cell));
}

/** Without times, each VM is a step of its own. Among others, one without a start is there first. */
function inOrderOfArrival(
  rows: readonly (Omit<TraceVm, "start"> & Readonly<{ start: number | undefined }>)[],
): TraceVm[] {
  const first = rows.reduce((least, { start = Infinity }) => Math.min(least, start), Infinity);
  if (first === Infinity) return rows.map((row, at) => ({ ...row, start: at + 1 }));
  return rows
    .toSorted((a, b) => (a.start ?? first - 1) - (b.start ?? first - 1))
    .map((row) => ({ ...row, start: row.start ?? first }));
}

/** A file's times are all seconds or all dates. */
class Times {
  clock: Clock = "requests";
  readonly #numbers: Numbers;
  readonly #order: DateOrder | undefined;

  constructor(numbers: Numbers, order: DateOrder | undefined) {
    this.#numbers = numbers;
    this.#order = order;
  }

  readonly read = (text: string): number | undefined => {
    const seconds = this.#numbers.maybe(text);
    if (seconds === undefined && noValue.test(text)) return undefined;
    const time = seconds ?? readDate(text, this.#order);
    if (time === undefined || !Number.isFinite(time)) {
      throw new CellFault("is neither seconds nor a date such as 2026-03-31 14:05:00");
    }
    const clock = seconds === undefined ? "dates" : "seconds";
    if (this.clock === "requests") this.clock = clock;
    if (clock === this.clock) return time;
    throw new CellFault(`is ${clock === "dates" ? "a date" : "a number"}, among ${this.clock}`);
  };
}

function policyIn(text: string): Group["policy"] {
  const policy = groupPolicy.safeParse(text.toLowerCase().replace(/[\s_]/g, "-")).data;
  if (!policy) throw new CellFault(`is not one of ${groupPolicy.options.join(", ")}`);
  return policy;
}

/** A group's first member gives its rule, which the others may repeat. */
function groupReader(numbers: Numbers): (row: Row<Name>) => Group | undefined {
  const known = new Map<string, Readonly<{ group: Group; line: number }>>();
  return (row) => {
    const id = row.optional("group", asText);
    const policy = row.optional("policy", policyIn);
    const maxPerHost = row.optional("maxPerHost", numbers.count);
    if (maxPerHost === 0) throw new CellFault("maxPerHost must be above 0");
    if (id === undefined) {
      if (policy) throw new CellFault("has a policy, but no group");
      return undefined;
    }
    const first = known.get(id);
    if (first) {
      const { group, line } = first;
      const agrees =
        (policy ?? group.policy) === group.policy &&
        (maxPerHost ?? group.maxPerHost) === group.maxPerHost;
      if (agrees) return group;
      throw new CellFault(`the group ${quote(id)} has another rule on line ${line}`);
    }
    if (!policy)
      throw new CellFault(`the group ${quote(id)} needs a policy, such as anti-affinity`);
    const group = { id, policy, maxPerHost: maxPerHost ?? 1, members: [], hosts: [] };
    known.set(id, { group, line: row.line });
    return group;
  };
}
