import { amountOf, dedicatedCpu, ordinaryMemory } from "../amounts.ts";
import type { Host, Room } from "../host.ts";
import { emptiestFirst } from "../plain-cells.ts";
import type { Size, SizeClass } from "./size-mix.ts";

/** One host's free room as plain numbers: a row for the whole, then one for each cell. */
type Rows = number[];

/** A host's free room, and how many workloads of each size it would take. */
export type Gaps = Readonly<{ rows: Readonly<Rows>; copies: readonly number[] }>;

/** A size as the columns that it takes from, and how much. */
type Gauge = Readonly<{ cells: number; columns: readonly number[]; amounts: readonly number[] }>;

/**
 * Measures hosts by how many workloads of some sizes they would take. It is asked about every
 * host in every decision, so it is an estimate in plain arithmetic; what fits is up to `fitting`.
 */
export class Yardstick {
  readonly classes: readonly SizeClass[];
  readonly #resources: readonly string[];
  readonly #gauges: readonly Gauge[];

  constructor(classes: readonly SizeClass[]) {
    this.classes = classes;
    const named = classes.flatMap(({ size }) => Object.keys(size.amounts));
    this.#resources = [...new Set(["cpu", "memory", ...named])];
    this.#gauges = classes.map(({ size }) => this.#gauge(size));
  }

  gapsOf(host: Host): Gaps {
    const rows: Rows = [];
    for (const name of this.#resources) {
      // Where no CPUs are set aside, the pinned ones are among `cpu` already.
      rows.push(freeIn(host, name) ?? (name === dedicatedCpu ? unlimited : 0));
    }
    for (const cell of emptiestFirst(host.cells)) {
      for (const name of this.#resources) rows.push(freeIn(cell, name) ?? unlimited);
    }
    const width = this.#resources.length;
    return { rows, copies: this.#gauges.map((gauge) => copiesIn(rows, rows.length, width, gauge)) };
  }

  /** What a host loses by taking this size, given the worth of one place for each class. */
  appraiser(taken: Size, worth: readonly number[]): (gaps: Gaps) => number {
    const gauges = this.#gauges;
    const width = this.#resources.length;
    const taking = this.#gauge(taken);
    const left: Rows = [];
    return ({ rows, copies }) => {
      for (let at = 0; at < rows.length; at++) left[at] = rows[at] ?? 0;
      take(left, rows.length, width, taking);
      let loss = 0;
      for (let at = 0; at < gauges.length; at++) {
        const before = copies[at] ?? 0;
        const gauge = gauges[at];
        if (before === 0 || !gauge) continue;
        loss += (worth[at] ?? 0) * (before - copiesIn(left, rows.length, width, gauge));
      }
      return loss;
    };
  }

  /** The same loss, by class. */
  placesLost(taken: Size, { rows, copies }: Gaps): number[] {
    const width = this.#resources.length;
    const left = [...rows];
    take(left, left.length, width, this.#gauge(taken));
    return this.#gauges.map((it, at) => (copies[at] ?? 0) - copiesIn(left, left.length, width, it));
  }

  #gauge({ amounts, cells }: Size): Gauge {
    const names = this.#resources.filter((name) => amountOf(amounts, name) > 0);
    return {
      cells,
      columns: names.map((name) => this.#resources.indexOf(name)),
      amounts: names.map((name) => amountOf(amounts, name)),
    };
  }
}

/** Finite, so that differences stay numbers. */
const unlimited = 2 ** 70;
const mostCopies = 1e6;

function freeIn({ capacity, free }: Room, resource: string): number | undefined {
  if (!Object.hasOwn(capacity, resource)) return undefined;
  return resource === "memory" ? ordinaryMemory(free) : amountOf(free, resource);
}

/** How often one of `parts` equal parts of the size goes into the row that starts here. */
function timesIn(rows: Readonly<Rows>, row: number, { columns, amounts }: Gauge, parts: number) {
  let times = mostCopies;
  for (let at = 0; at < columns.length; at++) {
    const these = ((rows[row + (columns[at] ?? 0)] ?? 0) * parts) / (amounts[at] ?? 1);
    if (these < times) times = these;
  }
  return times > 0 ? times | 0 : 0;
}

function copiesIn(rows: Readonly<Rows>, end: number, width: number, gauge: Gauge): number {
  const { cells } = gauge;
  let copies = timesIn(rows, 0, gauge, 1);
  if (cells === 0 || end === width) return copies;
  // A workload puts one part on a cell at most, so no cell counts for more parts than there are copies.
  while (copies > 0) {
    let parts = 0;
    let fewest = copies;
    for (let row = width; row < end; row += width) {
      const here = Math.min(timesIn(rows, row, gauge, cells), copies);
      parts += here;
      if (here < fewest) fewest = here;
    }
    if (cells === 1) return Math.min(parts, copies);
    if (end === width * (cells + 1)) return fewest;
    if (parts >= copies * cells) return copies;
    copies = Math.floor(parts / cells);
  }
  return 0;
}

/** Like a claim, it takes the emptiest cells that will do. */
function take(rows: Rows, end: number, width: number, gauge: Gauge): void {
  subtract(rows, 0, gauge, 1);
  for (let row = width, unseated = gauge.cells; row < end && unseated > 0; row += width) {
    if (timesIn(rows, row, gauge, gauge.cells) === 0) continue;
    subtract(rows, row, gauge, gauge.cells);
    unseated--;
  }
}

function subtract(rows: Rows, row: number, { columns, amounts }: Gauge, parts: number): void {
  for (let at = 0; at < columns.length; at++) {
    const cell = row + (columns[at] ?? 0);
    rows[cell] = (rows[cell] ?? 0) - (amounts[at] ?? 0) / parts;
  }
}
