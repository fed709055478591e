import { amountOf, dedicatedCpu, ordinaryMemory } from "../amounts.ts";
import type { Host, Room } from "../host.ts";
import { emptiestFirst } from "../plain-cells.ts";
import { PlaceCounter } from "./place-counter.ts";
import type { Size, SizeClass } from "./size-mix.ts";

/**
 * One host in one array, so that reading it costs one wait for memory: how many workloads of each
 * class it would take, and then its free room as the counter reads it, with the emptiest cell first.
 */
export type Gaps = readonly number[];

/** Measures hosts by the workloads that they would take. It estimates; what fits is up to `fitting`. */
export class Yardstick {
  readonly classes: readonly SizeClass[];
  readonly #resources: readonly string[];
  readonly #counter: PlaceCounter;

  constructor(classes: readonly SizeClass[]) {
    const sizes = classes.map(({ size }) => size);
    const named = sizes.flatMap(({ amounts }) => Object.keys(amounts));
    this.classes = classes;
    this.#resources = [...new Set(["cpu", "memory", ...named])];
    this.#counter = new PlaceCounter(sizes, this.#resources);
  }

  gapsOf(host: Host): Gaps {
    // Where no CPUs are set aside, the pinned ones are among `cpu` already.
    const whole = this.#resources.map(
      (name) => freeIn(host, name) ?? (name === dedicatedCpu ? host.freeCpuCount : 0),
    );
    const room = [...whole];
    for (const cell of emptiestFirst(host.cells)) {
      room.push(...this.#resources.map((name, at) => freeIn(cell, name) ?? whole[at] ?? 0));
    }
    const counts = this.#counter.count(Float64Array.from(room), 1 + host.cells.length);
    return this.classes.map((_, at) => counts[at] ?? 0).concat(room);
  }

  /** By class, the places that a host loses by taking this size. Each result is good until the next. */
  placesLost(taken: Size): (gaps: Gaps) => Float64Array {
    const countsAfter = this.#taking(taken);
    const lost = new Float64Array(this.classes.length);
    return (gaps) => {
      const after = countsAfter(gaps);
      for (let at = 0; at < lost.length; at++) lost[at] = (gaps[at] ?? 0) - (after[at] ?? 0);
      return lost;
    };
  }

  #taking({ amounts, cells }: Size): (gaps: Gaps) => Float64Array {
    const start = this.classes.length;
    const width = this.#resources.length;
    const whole = Float64Array.from(this.#resources, (name) => amountOf(amounts, name));
    const part = whole.map((amount) => amount / cells);
    let room = new Float64Array(0);
    return (gaps) => {
      const end = gaps.length - start;
      if (room.length < end) room = new Float64Array(end);
      for (let at = 0; at < end; at++) room[at] = gaps[start + at] ?? 0;
      subtract(room, 0, whole);
      // Like a claim, it takes the emptiest cells that will do.
      for (let row = width, unseated = cells; row < end && unseated > 0; row += width) {
        if (!holds(room, row, part)) continue;
        subtract(room, row, part);
        unseated--;
      }
      return this.#counter.count(room, end / width);
    };
  }
}

function freeIn({ capacity, free }: Room, resource: string): number | undefined {
  if (!Object.hasOwn(capacity, resource)) return undefined;
  return Math.max(resource === "memory" ? ordinaryMemory(free) : amountOf(free, resource), 0);
}

function holds(room: Float64Array, row: number, amounts: Float64Array): boolean {
  for (let at = 0; at < amounts.length; at++) {
    if ((amounts[at] ?? 0) > (room[row + at] ?? 0)) return false;
  }
  return true;
}

function subtract(room: Float64Array, row: number, amounts: Float64Array): void {
  for (let at = 0; at < amounts.length; at++) {
    room[row + at] = (room[row + at] ?? 0) - (amounts[at] ?? 0);
  }
}
