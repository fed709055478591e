import { type Amounts, amountOf } from "../amounts.ts";
import type { Host, HostReport } from "../host.ts";
import { LossBook } from "./loss-book.ts";
import { type Size, SizeMix } from "./size-mix.ts";
import { type Gaps, Yardstick } from "./yardstick.ts";

/** More would slow every decision, for sizes that hardly matter. */
const mostClasses = 24;

/** One size: the demand for it, and how many more the open hosts would take. */
export type Supply = Readonly<{ size: Size; asked: number; running: number; places: number }>;

/** Which sizes are in demand, and how much room is left for each. */
export type Scarcity = Readonly<{
  supplies: readonly Supply[];
  openHosts: number;
  /** The share of their CPU or of their memory that is used or held, whichever is larger. */
  fullness: number;
  /** How many have been seen. This is the clock of `occupiedSince`. */
  requests: number;
  /** When the host's oldest workload came, or `requests` if it has none. */
  occupiedSince(host: Host): number;
  /** What a host loses by taking this size, given the worth of one place of each supply. */
  appraiser(taken: Size, worthOfPlaces: readonly number[]): (host: Host) => number;
  /** The same loss in places, by supply. */
  placesLost(taken: Size): (host: Host) => Float64Array;
}>;

type Listing = Pick<HostReport<unknown>, "workloads" | "seats">;

/** With the time at which each workload came, oldest first. */
type Residents = Listing & Readonly<{ arrivals: readonly Readonly<{ id: string; at: number }>[] }>;

type Entry = Readonly<{
  gaps: Gaps;
  capacity: Amounts;
  free: Amounts;
  cells: Host["cells"];
  isOpen: boolean;
  residents: Residents;
}>;

type Records = Readonly<{
  reports: ReadonlyMap<string, HostReport<unknown>>;
  hostNamed(name: string): Host | undefined;
}>;

const noHosts = { count: 0, cpus: 0, freeCpus: 0, bytes: 0, freeBytes: 0 };
const nobody: Residents = { workloads: new Map(), arrivals: [] };

function isAlike(a: Listing, b: Listing, id: string): boolean {
  const use = a.workloads.get(id);
  return use !== undefined && use === b.workloads.get(id) && a.seats?.get(id) === b.seats?.get(id);
}

/** Follows the ledger's hosts when asked, and measures again only those that have changed. */
export class Survey {
  #mix = new SizeMix();
  #yardstick = new Yardstick([]);
  #losses = new LossBook(this.#yardstick);
  #entries = new Map<string, Entry>();
  /** The first arrival of each entry, by its host's ordinal, where a decision reads it soonest. */
  #firstArrivals: number[] = [];
  #places: number[] = [];
  #open = noHosts;
  /** Nothing is noted until somebody first asks. */
  #changed: Set<string> | undefined;

  fork(): Survey {
    const copy = new Survey();
    copy.#mix = this.#mix.fork();
    copy.#yardstick = this.#yardstick;
    copy.#losses = this.#losses;
    copy.#firstArrivals = [...this.#firstArrivals];
    copy.#entries = new Map(this.#entries);
    copy.#places = [...this.#places];
    copy.#open = this.#open;
    copy.#changed = this.#changed && new Set(this.#changed);
    return copy;
  }

  noteChange(host: string): void {
    this.#changed?.add(host);
  }

  countRequest(charge: Amounts, cells: number): void {
    this.#mix.countRequest(charge, cells);
  }

  current(records: Records): Scarcity {
    this.#catchUp(records);
    const yardstick = this.#yardstick;
    const [entries, firstArrivals] = [this.#entries, this.#firstArrivals];
    const { requests } = this.#mix;
    const gapsOf = (host: Host) => {
      const entry = entries.get(host.name);
      // A decision may see a host in its own way, as with a slot that it may use.
      const isAsSurveyed = entry?.free === host.free && entry.cells === host.cells;
      return isAsSurveyed ? entry.gaps : yardstick.gapsOf(host);
    };
    const { count, cpus, freeCpus, bytes, freeBytes } = this.#open;
    return {
      supplies: yardstick.classes.map(({ key, size }, at) => {
        const { asked = 0, running = 0 } = this.#mix.demandFor(key) ?? {};
        return { size, asked, running, places: this.#places[at] ?? 0 };
      }),
      openHosts: count,
      fullness: Math.max(1 - freeCpus / cpus || 0, 1 - freeBytes / bytes || 0),
      requests,
      occupiedSince({ ordinal, name }) {
        const at =
          ordinal < 0 ? entries.get(name)?.residents.arrivals[0]?.at : firstArrivals[ordinal];
        return Math.min(at ?? requests, requests);
      },
      appraiser: (taken, worth) =>
        this.#losses.appraiser(taken, worth, {
          hostCount: firstArrivals.length,
          gapsOf,
        }),
      placesLost(taken) {
        const lostOf = yardstick.placesLost(taken);
        return (host) => lostOf(gapsOf(host));
      },
    };
  }

  #catchUp({ reports, hostNamed }: Records): void {
    const due = new Map<string, Residents>();
    for (const name of this.#changed ?? reports.keys()) {
      due.set(name, this.#recount(this.#entries.get(name)?.residents ?? nobody, reports.get(name)));
    }
    this.#changed = new Set();

    const classes = this.#mix.leading(this.#yardstick.classes, mostClasses);
    if (classes !== this.#yardstick.classes) {
      for (const [name, { residents }] of this.#entries)
        if (!due.has(name)) due.set(name, residents);
      this.#yardstick = new Yardstick(classes);
      this.#losses = new LossBook(this.#yardstick);
      this.#entries = new Map();
      this.#places = classes.map(() => 0);
      this.#open = noHosts;
    }
    for (const [name, residents] of due) this.#measure(name, hostNamed(name), residents);
  }

  #recount(before: Residents, report: Listing = nobody): Residents {
    const { workloads, seats } = report;
    if (workloads === before.workloads) return before;
    const arrivals = before.arrivals.filter(({ id }) => workloads.has(id));
    for (const { id } of before.arrivals) {
      if (!isAlike(before, report, id)) this.#count(before, id, -1);
    }
    for (const id of workloads.keys()) {
      if (isAlike(before, report, id)) continue;
      this.#count(report, id, 1);
      if (!before.workloads.has(id)) arrivals.push({ id, at: this.#mix.requests });
    }
    return { workloads, seats, arrivals };
  }

  #count({ workloads, seats }: Listing, id: string, change: 1 | -1): void {
    const use = workloads.get(id);
    if (use) this.#mix.countRunning(use, seats?.get(id)?.size ?? 0, change);
  }

  #measure(name: string, host: Host | undefined, residents: Residents): void {
    const before = this.#entries.get(name);
    if (before) this.#tally(before, -1);
    if (!host) return void this.#entries.delete(name);
    const gaps = this.#yardstick.gapsOf(host);
    this.#firstArrivals[host.ordinal] = residents.arrivals[0]?.at ?? Number.POSITIVE_INFINITY;
    const { capacity, free, cells, state, closed } = host;
    const isOpen = state === "live" && closed === undefined;
    const entry = { gaps, capacity, free, cells, isOpen, residents };
    this.#entries.set(name, entry);
    this.#tally(entry, 1);
  }

  #tally({ isOpen, gaps, capacity, free }: Entry, sign: 1 | -1): void {
    if (!isOpen) return;
    const { count, cpus, freeCpus, bytes, freeBytes } = this.#open;
    const part = (from: Amounts, resource: string) => sign * Math.max(amountOf(from, resource), 0);
    this.#open = {
      count: count + sign,
      cpus: cpus + part(capacity, "cpu"),
      freeCpus: freeCpus + part(free, "cpu"),
      bytes: bytes + part(capacity, "memory"),
      freeBytes: freeBytes + part(free, "memory"),
    };
    for (let at = 0; at < this.#places.length; at++) {
      this.#places[at] = (this.#places[at] ?? 0) + sign * (gaps[at] ?? 0);
    }
  }
}
