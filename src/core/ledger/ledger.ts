import type { Amounts } from "./amounts.ts";
import { outsider, type Viewpoint } from "./charge.ts";
import type { Fleet } from "./fleet.ts";
import type { Claim, Closure, Hold, HoldChanges, Move, Slot, ZoneHold } from "./holds.ts";
import type { Host, HostReport } from "./host.ts";
import { Shelves } from "./shelves.ts";
import {
  fulfils,
  isLasting,
  rolledBack,
  succeeding,
  tenancyOf,
  unreportedSlot,
  unreportedSlotId,
} from "./succession.ts";
import { vacantSlots, viewOf } from "./view.ts";
import type { Standing } from "./zone-book.ts";

/** How long a workload may be on no host and keep its group: two hosts never report at once. */
const absenceGraceMs = 300_000;

/**
 * Every host of one domain, and every promise made about them. Each change replaces only the
 * records of the hosts that it touches. Time passes only through `advance`.
 *
 *     claim ──a host reports the workload──► tenancy ──the workload is gone──► ended
 *       └────────released, replaced or expired─────────────────────────────────┘
 */
export class Ledger<Facts> {
  #kept = new Shelves<Facts>();
  readonly #watchers = new Set<Set<string>>();
  #now: number;

  constructor(now: number) {
    this.#now = now;
  }

  /** A private copy to plan on. It shares all records, and neither sees the other's changes. */
  fork(): Ledger<Facts> {
    const copy = new Ledger<Facts>(this.#now);
    copy.#kept = this.#kept.fork();
    return copy;
  }

  get now(): number {
    return this.#now;
  }

  /** Gives a set that the name of every host is put in as it changes, until `unwatch`. */
  watch(): Set<string> {
    const changed = new Set(this.#kept.reports.keys());
    this.#watchers.add(changed);
    return changed;
  }

  unwatch(changed: Set<string>): void {
    this.#watchers.delete(changed);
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
    this.#relocate(report.name, report.workloads);
    this.#kept.reports.set(report.name, report);
    if (this.#kept.holds.claims.size > 0) {
      for (const id of report.workloads.keys()) this.#settle(id);
    }
    this.#rollBack(this.#kept.holds.on(report.name));
    this.#recharge([report.name]);
  }

  deleteHost(name: string): void {
    this.#relocate(name, undefined);
    this.#kept.reports.delete(name);
    this.#kept.stale.delete(name);
    this.#kept.vacancies.delete(name);
    this.#kept.roster.delete(name);
    this.#kept.zones.setShare(name, undefined);
    this.#announce(name);
  }

  /** A host is stale while any source of its data is silent, whatever its last report says. */
  setSilent(name: string, isSilent: boolean, source = "agent"): void {
    this.#kept.silent[isSilent ? "add" : "delete"](name, source);
    this.#recharge([name]);
  }

  putSlot(slot: Slot): void {
    this.#recharge(this.#kept.slots.put(slot, this.#now));
  }

  deleteSlot(id: string): void {
    this.#recharge(this.#kept.slots.delete(id));
  }

  putZoneHold(hold: ZoneHold): void {
    const wasCounting = this.#kept.zones.isCounting;
    this.#kept.zones.put(hold, this.#now);
    if (!wasCounting) this.#recharge(this.#kept.reports.keys());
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
    this.#put(succeeding(claim, this.claims.get(claim.workloadId)));
    this.#settle(claim.workloadId);
  }

  release(workloadId: string): Claim | undefined {
    const claim = this.#kept.holds.claims.get(workloadId);
    if (claim) this.#end(claim);
    return claim;
  }

  /** Replaces the workload's earlier move, or the host's earlier closure. */
  hold(planned: Move | Closure): void {
    this.#put(planned);
  }

  endMove(workloadId: string): void {
    const move = this.#kept.holds.moves.get(workloadId);
    if (move) this.#end(move);
  }

  reopen(host: string): void {
    const closure = this.#kept.holds.closures.get(host);
    if (closure) this.#end(closure);
  }

  /** Replaces every hold by what the journal kept. Call it once the hosts are in. */
  restore(holds: readonly Hold[]): void {
    const before = this.holds;
    for (const hold of before) this.#kept.holds.delete(hold);
    for (const hold of holds) this.#kept.holds.put(hold);
    this.#kept.holds.takeChanges();
    for (const hold of [...before, ...holds]) this.#aimSlot(hold);
    for (const workloadId of [...this.#kept.holds.claims.keys()]) this.#settle(workloadId);
    this.#rollBack(this.holds);
    this.#recharge(new Set([...before, ...holds].map((hold) => hold.host)));
  }

  /** Starts and ends whatever is due. Returns the claims that ran out. */
  advance(now: number): Claim[] {
    this.#now = now;
    this.#recharge(this.#kept.slots.advance(now));
    this.#kept.zones.advance(now);
    const expired: Claim[] = [];
    for (const claim of this.#kept.holds.claims.values()) {
      if (claim.expiresAt <= now) expired.push(claim);
    }
    for (const claim of expired) this.#end(claim);
    for (const tenancy of this.#kept.holds.tenancies.values()) {
      if (tenancy.expiresAt > now) continue;
      if (
        !isLasting(tenancy, this.#kept.zones) ||
        !this.#kept.whereabouts.of(tenancy.workloadId)[0]
      )
        this.#end(tenancy);
    }
    return expired;
  }

  /** The holds that began or ended since the last call. */
  takeChanges(): HoldChanges {
    return this.#kept.holds.takeChanges();
  }

  view(viewpoint: Viewpoint = outsider): Fleet<Facts> {
    return viewOf(this.#kept, viewpoint);
  }

  #relocate(name: string, workloads: ReadonlyMap<string, unknown> | undefined): void {
    const { whereabouts, reports, holds } = this.#kept;
    for (const id of whereabouts.update(name, reports.get(name)?.workloads, workloads)) {
      const tenancy = holds.tenancies.get(id);
      if (tenancy && isLasting(tenancy, this.#kept.zones)) {
        this.#kept.holds.put({ ...tenancy, expiresAt: this.#now + absenceGraceMs });
      }
    }
  }

  /** Ends the workload's claim if a host now charges for it. */
  #settle(workloadId: string): void {
    const claim = this.#kept.holds.claims.get(workloadId);
    if (!claim) return;
    const host = this.#kept.whereabouts
      .of(workloadId)
      .find((name) => fulfils(claim, this.#kept.reports.get(name)));
    if (host === undefined) return;
    this.#end(claim);
    // From now on the host reports the footprint, which is all that such a workload needs kept.
    if (claim.footprint !== undefined) return;
    this.#put(tenancyOf(claim, host, this.#kept.holds.tenancies.get(workloadId)));
  }

  #rollBack(holds: readonly Hold[]): void {
    for (const hold of holds) {
      if (hold.kind !== "tenancy" || !hold.former) continue;
      const back = rolledBack(hold, this.#kept.whereabouts.of(hold.workloadId));
      if (back) this.#put(back);
    }
  }

  #put(hold: Hold): void {
    const replaced = this.#kept.holds.put(hold);
    this.#aimSlot(replaced?.kind === "claim" && replaced.unreported ? replaced : hold);
    this.#recharge(replaced ? [replaced.host, hold.host] : [hold.host]);
  }

  #end(hold: Hold): void {
    this.#kept.holds.delete(hold);
    this.#aimSlot(hold);
    this.#recharge([hold.host]);
  }

  #aimSlot(changed: Hold): void {
    if (changed.kind === "claim" && changed.unreported) {
      const claim = this.claims.get(changed.workloadId);
      const slot = claim && unreportedSlot(claim);
      if (slot) this.putSlot(slot);
      else this.deleteSlot(unreportedSlotId(changed.workloadId));
    }
    if (changed.kind !== "move" || changed.subject !== "slot") return;
    const id = changed.workloadId;
    this.#recharge(this.#kept.slots.aim(id, this.moves.get(id)?.host, this.#now));
  }

  #recharge(names: Iterable<string>): void {
    const { roster, stale, zones, vacancies } = this.#kept;
    for (const name of names) {
      const host = this.#kept.charge(name, outsider);
      if (!host) continue;
      roster.put(host);
      vacancies.delete(name);
      stale[host.state === "stale" ? "add" : "delete"](name);
      if (zones.isCounting) zones.setShare(name, this.#kept.zoneShareOf(host, outsider));
      this.#announce(name);
    }
  }

  #announce(changedHost: string): void {
    this.#kept.survey.noteChange(changedHost);
    for (const changed of this.#watchers) changed.add(changedHost);
  }
}
