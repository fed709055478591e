import type { Amounts } from "./amounts.ts";
import { outsider, type Viewpoint } from "./charge.ts";
import type { Fleet } from "./fleet.ts";
import {
  endHold,
  expireHolds,
  putHold,
  relocate,
  restoreHolds,
  rollBack,
  settle,
} from "./hold-life.ts";
import type { Claim, Closure, Hold, HoldChanges, Move, Slot, ZoneHold } from "./holds.ts";
import type { Host, HostReport } from "./host.ts";
import { Shelves } from "./shelves.ts";
import { succeeding } from "./succession.ts";
import { vacantSlots, viewOf } from "./view.ts";
import type { Standing } from "./zone-book.ts";

/**
 * Every host of one domain, and every promise made about them. Each change replaces only the
 * records of the hosts that it touches. It has no clock but the one that it is told.
 */
export class Ledger<Facts> {
  #kept = new Shelves<Facts>();

  constructor(now: number) {
    this.#kept.now = now;
  }

  /** A private copy to plan on. It shares all records, and neither sees the other's changes. */
  fork(): Ledger<Facts> {
    const copy = new Ledger<Facts>(this.#kept.now);
    copy.#kept = this.#kept.fork();
    return copy;
  }

  get now(): number {
    return this.#kept.now;
  }

  /** Gives a set that the name of every host is put in as it changes, until `unwatch`. */
  watch(): Set<string> {
    const changed = new Set(this.#kept.reports.keys());
    this.#kept.watchers.add(changed);
    return changed;
  }

  unwatch(changed: Set<string>): void {
    this.#kept.watchers.delete(changed);
  }

  get hosts(): readonly Host<Facts>[] {
    return this.#kept.roster.inOrder().hosts;
  }

  get hostCount(): number {
    return this.#kept.reports.size;
  }

  get staleCount(): number {
    return this.#kept.stale.size;
  }

  isStale(name: string): boolean {
    return this.#kept.stale.has(name);
  }

  get claims(): ReadonlyMap<string, Claim> {
    return this.#kept.holds.claims;
  }

  get moves(): ReadonlyMap<string, Move> {
    return this.#kept.holds.moves;
  }

  /** By host. */
  get closures(): ReadonlyMap<string, Closure> {
    return this.#kept.holds.closures;
  }

  get holds(): Hold[] {
    return this.#kept.holds.all;
  }

  reportOf(name: string): HostReport<Facts> | undefined {
    return this.#kept.reports.get(name);
  }

  /** All that is promised on one host. */
  promisesOn(name: string) {
    return { holds: this.#kept.holds.on(name), slots: this.#kept.slots.on(name) };
  }

  /** By slot, what no workload has taken or been promised. */
  vacanciesOn(name: string): ReadonlyMap<string, Amounts> {
    return vacantSlots(this.#kept, name, outsider);
  }

  /** One swap: no decision sees a workload both claimed and running, or neither. */
  putHost(report: HostReport<Facts>): void {
    relocate(this.#kept, report.name, report.workloads);
    this.#kept.reports.set(report.name, report);
    if (this.#kept.holds.claims.size > 0) {
      for (const id of report.workloads.keys()) settle(this.#kept, id);
    }
    rollBack(this.#kept, this.#kept.holds.on(report.name));
    this.#kept.recharge([report.name]);
  }

  deleteHost(name: string): void {
    relocate(this.#kept, name, undefined);
    this.#kept.forget(name);
  }

  /** A host is stale while any source of its data is silent, whatever its last report says. */
  setSilent(name: string, isSilent: boolean, source = "agent"): void {
    this.#kept.silent[isSilent ? "add" : "delete"](name, source);
    this.#kept.recharge([name]);
  }

  putSlot(slot: Slot): void {
    this.#kept.recharge(this.#kept.slots.put(slot, this.#kept.now));
  }

  deleteSlot(id: string): void {
    this.#kept.recharge(this.#kept.slots.delete(id));
  }

  putZoneHold(hold: ZoneHold): void {
    const wasCounting = this.#kept.zones.isCounting;
    this.#kept.zones.put(hold, this.#kept.now);
    if (!wasCounting) this.#kept.recharge(this.#kept.reports.keys());
  }

  deleteZoneHold(id: string): void {
    this.#kept.zones.delete(id);
  }

  zoneStandings(): Map<string, Standing> {
    return this.#kept.zones.standings();
  }

  /** Notes that this much was asked for, over so many cells. It holds nothing. */
  countRequest(charge: Amounts, cells: number): void {
    this.#kept.survey.countRequest(charge, cells);
  }

  /** Replaces the workload's earlier claim, if it has one. */
  claim(claim: Claim): void {
    putHold(this.#kept, succeeding(claim, this.claims.get(claim.workloadId)));
    settle(this.#kept, claim.workloadId);
  }

  release(workloadId: string): Claim | undefined {
    const claim = this.#kept.holds.claims.get(workloadId);
    if (claim) endHold(this.#kept, claim);
    return claim;
  }

  /** Replaces the workload's earlier move, or the host's earlier closure. */
  hold(planned: Move | Closure): void {
    putHold(this.#kept, planned);
  }

  endMove(workloadId: string): void {
    const move = this.#kept.holds.moves.get(workloadId);
    if (move) endHold(this.#kept, move);
  }

  reopen(host: string): void {
    const closure = this.#kept.holds.closures.get(host);
    if (closure) endHold(this.#kept, closure);
  }

  /** Replaces every hold by what the journal kept. Call it once the hosts are in. */
  restore(holds: readonly Hold[]): void {
    restoreHolds(this.#kept, holds);
  }

  /** Starts and ends the slots and zone holds that are due. It is cheap enough for each decision. */
  setClock(now: number): void {
    this.#kept.now = now;
    this.#kept.recharge(this.#kept.slots.advance(now));
    this.#kept.zones.advance(now);
  }

  /** The same, and ends the claims and tenancies that are due. Returns the claims that ran out. */
  advance(now: number): Claim[] {
    this.setClock(now);
    return expireHolds(this.#kept);
  }

  /** The holds that began or ended since the last call. */
  takeChanges(): HoldChanges {
    return this.#kept.holds.takeChanges();
  }

  view(viewpoint: Viewpoint = outsider): Fleet<Facts> {
    return viewOf(this.#kept, viewpoint);
  }
}
