import { type Amounts, amountOf, beyond, nothing } from "../../core/ledger/amounts.ts";
import { countsFor, fillSlots, outsider } from "../../core/ledger/charge.ts";
import type { Owner } from "../../core/ledger/host.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { asRequested } from "../../core/ledger/slot-draws.ts";

/** A running VM that no slot covers in full, with the part that none does. */
export type Stray = Owner &
  Readonly<{ id: string; host: string; zone: string | undefined; rest: Amounts; isWhole: boolean }>;

/** A slot is spent once no VM could take anything from it: once its memory is, if it has any. */
export function isSpent(size: Amounts, vacant: Amounts): boolean {
  if (amountOf(size, "memory") > 0) return amountOf(vacant, "memory") === 0;
  return !Object.values(vacant).some(Boolean);
}

/** How each host's slots are filled, worked out once for every change to that host. */
export class Occupancy {
  readonly #ledger: Ledger<unknown>;
  readonly #watched: Set<string>;
  readonly #fillings = new Map<string, ReturnType<typeof fillSlots>>();
  #changed = new Set<string>();

  constructor(ledger: Ledger<unknown>, signal: AbortSignal) {
    this.#ledger = ledger;
    this.#watched = ledger.watch();
    signal.addEventListener("abort", () => ledger.unwatch(this.#watched), { once: true });
  }

  /** The hosts that have changed since the last call. */
  takeChanged(): ReadonlySet<string> {
    this.#catchUp();
    const changed = this.#changed;
    this.#changed = new Set();
    return changed;
  }

  /** Undefined unless the slot holds room on that host. */
  vacantIn(slot: string, host: string | undefined): Amounts | undefined {
    return host === undefined ? undefined : this.#fillingOf(host)?.unused.get(slot);
  }

  /** A VM that is on the move is left out: it has a slot on one side or the other. */
  straysOn(host: string): Stray[] {
    const report = this.#ledger.reportOf(host);
    if (!report?.owners) return [];
    const covered = this.#fillingOf(host)?.covered;
    const isOnTheMove = this.#moveTest();
    return [...report.owners].flatMap(([id, owner]) => {
      const use = report.workloads.get(id);
      if (!use || isOnTheMove(id)) return [];
      const rest = beyond(asRequested(use), covered?.get(id) ?? nothing);
      if (amountOf(rest, "memory") === 0) return [];
      const isWhole = amountOf(rest, "memory") === amountOf(use, "memory");
      return [{ ...owner, id, host, zone: report.zone, rest, isWhole }];
    });
  }

  /** Whether a VM of the project is on its way to the host or from it. */
  hasTraveller(host: string, project: string | undefined): boolean {
    const owners = [...(this.#ledger.reportOf(host)?.owners ?? [])];
    const isOnTheMove = this.#moveTest();
    return owners.some(([id, owner]) => owner.project === project && isOnTheMove(id));
  }

  #moveTest(): (vm: string) => boolean {
    const fleet = this.#ledger.view();
    return (vm) => fleet.hostsRunning(vm).length > 1 || this.#ledger.claims.has(vm);
  }

  #fillingOf(host: string) {
    this.#catchUp();
    const known = this.#fillings.get(host);
    const report = this.#ledger.reportOf(host);
    if (known || !report) return known;
    const promises = this.#ledger.promisesOn(host);
    if (promises.slots.length === 0) return undefined;
    const holds = promises.holds.filter((hold) => countsFor(outsider, hold));
    const filling = fillSlots({ report, holds, slots: promises.slots }, outsider);
    this.#fillings.set(host, filling);
    return filling;
  }

  #catchUp(): void {
    for (const host of this.#watched) {
      this.#fillings.delete(host);
      this.#changed.add(host);
    }
    this.#watched.clear();
  }
}
