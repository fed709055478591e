import { MultiMap } from "../multimap.ts";
import type { Amounts } from "./amounts.ts";
import { type Books, chargeHost, countsFor, outsider, type Viewpoint } from "./charge.ts";
import { HoldBook } from "./hold-book.ts";
import type { Host, HostReport } from "./host.ts";
import { Roster } from "./roster.ts";
import { Survey } from "./scarcity/survey.ts";
import { SlotBook } from "./slot-book.ts";
import { Whereabouts } from "./whereabouts.ts";
import { ZoneBook, type ZoneShare } from "./zone-book.ts";
import { zoneShareOf } from "./zone-room.ts";

/** All that one ledger keeps. The ledger writes it, and its views read it. */
export class Shelves<Facts> {
  now = 0;
  reports = new Map<string, HostReport<Facts>>();
  roster = new Roster<Facts>();
  whereabouts = new Whereabouts();
  holds = new HoldBook();
  slots = new SlotBook();
  zones = new ZoneBook();
  survey = new Survey();
  stale = new Set<string>();
  silent = new MultiMap<string>();
  /** By host and slot, what an outsider sees vacant. Filled when asked, dropped with any change. */
  readonly vacancies = new Map<string, ReadonlyMap<string, Amounts>>();
  /** Each gets the name of every host that changes. A fork has none. */
  readonly watchers = new Set<Set<string>>();

  fork(): Shelves<Facts> {
    const copy = new Shelves<Facts>();
    copy.now = this.now;
    copy.reports = new Map(this.reports);
    copy.roster = this.roster.fork();
    copy.whereabouts = this.whereabouts.fork();
    copy.holds = this.holds.fork();
    copy.slots = this.slots.fork();
    copy.zones = this.zones.fork();
    copy.survey = this.survey.fork();
    copy.stale = new Set(this.stale);
    copy.silent = this.silent.fork();
    return copy;
  }

  booksOf(name: string, viewpoint: Viewpoint): Books | undefined {
    const report = this.reports.get(name);
    const holds = this.holds.on(name).filter((it) => countsFor(viewpoint, it));
    return report && { report, holds, slots: this.slots.on(name) };
  }

  charge(name: string, viewpoint: Viewpoint): Host<Facts> | undefined {
    let report = this.reports.get(name);
    if (!report) return undefined;
    if (this.silent.get(name).size > 0) report = { ...report, state: "stale" };
    const closed = this.holds.closures.get(name)?.why;
    // Only hosts that agree in `closed` may share their facts.
    if (closed) report = { ...report, closed, facts: { ...report.facts } };
    return chargeHost(report, this.holds.on(name), this.slots.on(name), viewpoint);
  }

  zoneShareOf(host: Host<Facts> | undefined, viewpoint: Viewpoint): ZoneShare | undefined {
    const books = host && this.booksOf(host.name, viewpoint);
    return books && zoneShareOf(host, books, viewpoint);
  }

  /** Works out these hosts' records again, and all that follows from them. */
  recharge(names: Iterable<string>): void {
    const { roster, stale, zones, vacancies } = this;
    for (const name of names) {
      const host = this.charge(name, outsider);
      if (!host) continue;
      roster.put(host);
      vacancies.delete(name);
      stale[host.state === "stale" ? "add" : "delete"](name);
      if (zones.isCounting) zones.setShare(name, this.zoneShareOf(host, outsider));
      this.#announce(name);
    }
  }

  /** Drops a host's report and all that followed from it. Its holds stay. */
  forget(name: string): void {
    this.reports.delete(name);
    this.stale.delete(name);
    this.vacancies.delete(name);
    this.roster.delete(name);
    this.zones.setShare(name, undefined);
    this.#announce(name);
  }

  #announce(changedHost: string): void {
    this.survey.noteChange(changedHost);
    for (const changed of this.watchers) changed.add(changedHost);
  }
}
