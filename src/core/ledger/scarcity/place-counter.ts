import { amountOf } from "../amounts.ts";
import type { Size } from "./size-mix.ts";

/** Stands for nothing left, so that a size that takes none of a resource still fits. */
const crumb = 2 ** -10;
const none = 2 ** -26;
/** Makes up for a reciprocal that was rounded down, so that an exact fit counts. */
const roundingAllowance = 1 + 2 ** -45;

/**
 * Counts how many workloads of each of some sizes fit into a host's free room. That comes as a
 * row for the whole and one for each cell, with a column for each resource.
 *
 * A size that is new runs it for every host: hence the reciprocals, and the loops over typed arrays.
 */
export class PlaceCounter {
  readonly #width: number;
  readonly #cells: Int32Array;
  readonly #hasCells: boolean;
  /** By resource and then by size: one over what it takes of the host, and of each of its cells. */
  readonly #perWhole: Float64Array;
  readonly #perPart: Float64Array;
  /** By row and then by size. */
  #times = new Float64Array(0);

  /** There are at least two resources. */
  constructor(sizes: readonly Size[], resources: readonly string[]) {
    const reciprocals = (partsOf: (size: Size) => number) =>
      Float64Array.from(
        resources.flatMap((name) =>
          sizes.map(
            (it) => (roundingAllowance * partsOf(it)) / (amountOf(it.amounts, name) || none),
          ),
        ),
      );
    this.#width = resources.length;
    this.#cells = Int32Array.from(sizes, ({ cells }) => cells);
    this.#hasCells = sizes.some(({ cells }) => cells > 0);
    this.#perWhole = reciprocals(() => 1);
    this.#perPart = reciprocals(({ cells }) => cells || 1);
  }

  /** The counts are the first numbers of the result, which is good until the next call. */
  count(room: Float64Array, rowCount: number): Float64Array {
    const sizeCount = this.#cells.length;
    if (this.#times.length < rowCount * sizeCount) {
      this.#times = new Float64Array(rowCount * sizeCount);
    }
    this.#divide(room, 0, this.#perWhole);
    if (!this.#hasCells || rowCount === 1) return this.#times;
    for (let row = 1; row < rowCount; row++) this.#divide(room, row, this.#perPart);
    for (let size = 0; size < sizeCount; size++) this.#limitToCells(size, rowCount - 1);
    return this.#times;
  }

  #divide(room: Float64Array, row: number, per: Float64Array): void {
    const times = this.#times;
    const sizeCount = this.#cells.length;
    const from = row * this.#width;
    const to = row * sizeCount;
    const first = Math.max(room[from] ?? 0, crumb);
    const second = Math.max(room[from + 1] ?? 0, crumb);
    for (let size = 0; size < sizeCount; size++) {
      const byFirst = first * (per[size] ?? 0);
      const bySecond = second * (per[sizeCount + size] ?? 0);
      times[to + size] = Math.floor(Math.min(byFirst, bySecond));
    }
    for (let column = 2; column < this.#width; column++) {
      const free = Math.max(room[from + column] ?? 0, crumb);
      for (let size = 0; size < sizeCount; size++) {
        const byThis = Math.floor(free * (per[column * sizeCount + size] ?? 0));
        times[to + size] = Math.min(times[to + size] ?? 0, byThis);
      }
    }
  }

  /** A workload has one part on a cell at most, so a cell counts for no more parts than there are workloads. */
  #limitToCells(size: number, hostCells: number): void {
    const times = this.#times;
    const sizeCount = this.#cells.length;
    const cells = this.#cells[size] ?? 0;
    let count = cells > hostCells ? 0 : (times[size] ?? 0);
    while (cells > 0 && count > 0) {
      let parts = 0;
      let fewest = count;
      for (let row = 1; row <= hostCells; row++) {
        const here = Math.min(times[row * sizeCount + size] ?? 0, count);
        parts += here;
        fewest = Math.min(fewest, here);
      }
      if (parts >= count * cells) break;
      count = cells === hostCells ? fewest : Math.floor(parts / cells);
      if (cells === 1 || cells === hostCells) break;
    }
    times[size] = count;
  }
}
