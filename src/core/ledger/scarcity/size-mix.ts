import { compareText } from "../../text.ts";
import { type Amounts, amountOf, ordinaryMemory } from "../amounts.ts";

/** What a workload takes, with `memory` outside the page pools, and over how many cells. */
export type Size = Readonly<{ amounts: Amounts; cells: number }>;

/** Disk is left out: VMs of one flavor differ in it, and most hosts draw on a shared pool. */
const isDisk = (resource: string) => resource === "DISK_GB" || resource.endsWith("storage");

export function sizeOf(charge: Amounts, cells: number): Size {
  const taken = Object.entries({ ...charge, memory: ordinaryMemory(charge) })
    .filter(([resource, amount]) => amount > 0 && !isDisk(resource))
    .sort(([a], [b]) => compareText(a, b));
  return { amounts: Object.fromEntries(taken), cells };
}

/** Sizes within about a tenth of each other are one class, for which the first one seen stands. */
export type SizeClass = Readonly<{ key: string; size: Size }>;

function classify(charge: Amounts, cells: number): SizeClass {
  const size = sizeOf(charge, cells);
  const rough = Object.entries(size.amounts).map(([name, it]) => [
    name,
    Math.round(4 * Math.log2(it)),
  ]);
  return { key: JSON.stringify([cells, rough]), size };
}

/** Like workloads share one record of amounts, so a fleet needs few of these made. */
const classes = new WeakMap<Amounts, SizeClass[]>();

function classOf(charge: Amounts, cells: number): SizeClass {
  const byCells = classes.get(charge) ?? [];
  classes.set(charge, byCells);
  byCells[cells] ??= classify(charge, cells);
  return byCells[cells];
}

export type Demand = SizeClass & { asked: number; running: number };

/** After this many requests, those before count half. */
const halfLife = 500;
/** A class that nothing runs in is forgotten once its requests have faded to this. */
const faintest = 1 / 64;
/** A class keeps its place among the leading ones unless another beats it by this factor. */
const tenure = 1.5;

/** How much of each size is asked for, and how much of it runs. */
export class SizeMix {
  #demands = new Map<string, Demand>();
  #requests = 0;
  #running = 0;
  #news = 0;

  fork(): SizeMix {
    const copy = new SizeMix();
    copy.#demands = new Map([...this.#demands].map(([key, demand]) => [key, { ...demand }]));
    copy.#requests = this.#requests;
    copy.#running = this.#running;
    copy.#news = this.#news;
    return copy;
  }

  /** How many it has seen in all. */
  get requests(): number {
    return this.#requests;
  }

  demandFor(key: string): Readonly<Demand> | undefined {
    return this.#demands.get(key);
  }

  countRequest(charge: Amounts, cells: number): void {
    this.#demand(charge, cells).asked++;
    if (++this.#requests % halfLife !== 0) return;
    for (const demand of this.#demands.values()) {
      demand.asked /= 2;
      if (demand.asked < faintest && demand.running === 0) this.#demands.delete(demand.key);
    }
  }

  countRunning(charge: Amounts, cells: number, change: 1 | -1): void {
    this.#demand(charge, cells).running += change;
    this.#running += change;
  }

  /** The classes that take the most memory. It gives `current` back unless they have changed. */
  leading(current: readonly SizeClass[], most: number): readonly SizeClass[] {
    const hasVacancy = current.length < Math.min(most, this.#demands.size);
    if (!hasVacancy && this.#news * 16 <= this.#running) return current;
    this.#news = 0;
    const incumbents = new Set(current.map(({ key }) => key));
    const bulk = ({ key, size, asked, running }: Demand) =>
      (asked + running) * bytesOf(size) * (incumbents.has(key) ? tenure : 1);
    const ranked = [...this.#demands.values()];
    if (ranked.length > most) ranked.sort((a, b) => bulk(b) - bulk(a) || compareText(a.key, b.key));
    const next = ranked.slice(0, most);
    const isSame = next.length === current.length && next.every(({ key }) => incumbents.has(key));
    return isSame ? current : next.map(({ key, size }) => ({ key, size }));
  }

  #demand(charge: Amounts, cells: number): Demand {
    this.#news++;
    const { key, size } = classOf(charge, cells);
    const known = this.#demands.get(key);
    if (known) return known;
    const demand = { key, size, asked: 0, running: 0 };
    this.#demands.set(key, demand);
    return demand;
  }
}

/** Ordinary memory and pages together. */
const bytesOf = ({ amounts }: Size) => 2 * amountOf(amounts, "memory") - ordinaryMemory(amounts);
