import type { Host } from "../host.ts";
import type { Size } from "./size-mix.ts";
import type { Gaps, Yardstick } from "./yardstick.ts";

/** One bit of an integer stands for each page. */
const mostPages = 31;
/** On all pages together, which bounds the book to about 40 MB. */
const mostRows = 400_000;

/** For one size: a row for each host, of the places that each class loses if it takes that size. */
type Page = Readonly<{ bit: number; lost: Float32Array }>;

/** Every ordinal is below `hostCount`. */
type Surveyed = Readonly<{ hostCount: number; gapsOf(host: Host): Gaps }>;

/**
 * Remembers what hosts lose by taking the sizes that were last asked for. A cloud has few flavors
 * and a decision changes one host, so nearly every row serves again. A row depends only on its
 * host's free room, and so forks can share one book.
 */
export class LossBook {
  readonly #yardstick: Yardstick;
  /** The one that was used longest ago comes first. */
  readonly #pages = new Map<string, Page>();
  // By a host's ordinal: the room that its rows are about, and the pages that have one.
  #free: (Host["free"] | undefined)[] = [];
  #cells: (Host["cells"] | undefined)[] = [];
  #written = new Int32Array(0);

  constructor(yardstick: Yardstick) {
    this.#yardstick = yardstick;
  }

  /** What a host loses by taking this size, given the worth of a place of each class. It serves one decision. */
  appraiser(
    taken: Size,
    worthOfPlaces: readonly number[],
    { hostCount, gapsOf }: Surveyed,
  ): (host: Host) => number {
    const { bit, lost } = this.#pageFor(taken, hostCount);
    const worth = Float64Array.from(worthOfPlaces);
    const placesLost = this.#yardstick.placesLost(taken);
    // It serves all the records that are not the ledger's own.
    const spareRow = this.#written.length;
    return (host) => {
      const row = host.ordinal < 0 ? spareRow : host.ordinal;
      const start = row * worth.length;
      if (row === spareRow || this.#takeRow(host, bit)) lost.set(placesLost(gapsOf(host)), start);
      return weighRow(lost, start, worth);
    };
  }

  /** Notes that the host has a row on this page, and says whether that is still to be written. */
  #takeRow({ ordinal, free, cells }: Host, bit: number): boolean {
    // `===` would wait for both objects to come from memory, to learn their types.
    const isSame = Object.is(this.#free[ordinal], free) && Object.is(this.#cells[ordinal], cells);
    const written = isSame ? (this.#written[ordinal] ?? 0) : 0;
    if (written & bit) return false;
    this.#free[ordinal] = free;
    this.#cells[ordinal] = cells;
    this.#written[ordinal] = written | bit;
    return true;
  }

  #pageFor(taken: Size, hostCount: number): Page {
    if (hostCount > this.#written.length) {
      const length = Math.ceil(1.1 * hostCount);
      this.#pages.clear();
      this.#free = new Array(length).fill(undefined);
      this.#cells = new Array(length).fill(undefined);
      this.#written = new Int32Array(length);
    }
    const key = JSON.stringify(taken);
    const page = this.#pages.get(key) ?? this.#blankPage();
    this.#pages.delete(key);
    this.#pages.set(key, page);
    return page;
  }

  #blankPage(): Page {
    const rows = this.#written.length + 1;
    const [oldest] = this.#pages;
    if (!oldest || this.#pages.size < Math.min(mostPages, Math.floor(mostRows / rows))) {
      const lost = new Float32Array(rows * this.#yardstick.classes.length);
      return { bit: 1 << this.#pages.size, lost };
    }
    const [key, page] = oldest;
    this.#pages.delete(key);
    this.#written = this.#written.map((written) => written & ~page.bit);
    return page;
  }
}

function weighRow(lost: Float32Array, start: number, worth: Float64Array): number {
  let loss = 0;
  for (let at = 0; at < worth.length; at++) loss += (worth[at] ?? 0) * (lost[start + at] ?? 0);
  return loss;
}
