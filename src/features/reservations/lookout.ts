import { sameJson } from "../../core/json.ts";
import { nothing } from "../../core/ledger/amounts.ts";
import { hostNamed } from "../../core/ledger/fleet.ts";
import { deficitOf } from "../../core/ledger/host.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import type { Standing } from "../../core/ledger/zone-book.ts";
import type { Occupancy } from "./occupancy.ts";
import type { WaitingRoom } from "./waiting-room.ts";

/** Tells which reservations a change in the ledger may concern, and how each zone hold stands. */
export class Lookout {
  readonly #ledger: Ledger<unknown>;
  readonly #occupancy: Occupancy;
  readonly #waiting: WaitingRoom;
  #standings = new Map<string, Standing>();
  #areZonesStale = true;

  constructor(ledger: Ledger<unknown>, occupancy: Occupancy, waiting: WaitingRoom) {
    this.#ledger = ledger;
    this.#occupancy = occupancy;
    this.#waiting = waiting;
  }

  look(mark: (name: string) => void): void {
    for (const name of this.#occupancy.takeChanged()) {
      this.#areZonesStale = true;
      this.#waiting.notice(name, hostNamed(this.#ledger.view(), name));
      for (const { id } of this.#ledger.promisesOn(name).slots) mark(id);
    }
    for (const name of this.#waiting.call(performance.now())) mark(name);
    if (!this.#areZonesStale) return;
    const before = this.#standings;
    this.#standings = this.#ledger.zoneStandings();
    this.#areZonesStale = false;
    for (const [name, it] of this.#standings) if (!sameJson(it, before.get(name))) mark(name);
  }

  /** If it is not known, the next look works it out and marks the hold. */
  standingOf(name: string): Standing | undefined {
    const standing = this.#standings.get(name);
    this.#areZonesStale ||= !standing;
    return standing;
  }

  /** Which slots give way on an overfull host depends on the statuses of all that are there. */
  rivalsOn(name: string | undefined): string[] {
    const host = name === undefined ? undefined : hostNamed(this.#ledger.view(), name);
    if (!host || deficitOf(host) === nothing) return [];
    return this.#ledger.promisesOn(host.name).slots.map(({ id }) => id);
  }

  /** Its spec may have changed. */
  doubt(name: string): void {
    this.#standings.delete(name);
  }
}
