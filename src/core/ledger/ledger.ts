import { MultiMap } from "../multimap.ts";
import { type Amounts, amountOf, beyond, dedicatedCpu, nothing, plus } from "./amounts.ts";
import { chargeHost, countsFor, fillSlots, outsider, type Viewpoint } from "./charge.ts";
import type { Fleet, Member, Vacancy } from "./fleet.ts";
import { HoldBook } from "./hold-book.ts";
import type { Claim, Closure, Hold, HoldChanges, Move, Slot, Tenancy, ZoneHold } from "./holds.ts";
import type { Host, HostReport } from "./host.ts";
import { Roster } from "./roster.ts";
import { SlotBook } from "./slot-book.ts";
import { Whereabouts } from "./whereabouts.ts";
import { type Standing, ZoneBook, type ZoneShare } from "./zone-book.ts";
import { type ZoneTest, zoneShareOf, zoneTest } from "./zone-room.ts";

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
  #reports = new Map<string, HostReport<Facts>>();
  #roster = new Roster<Facts>();
  #whereabouts = new Whereabouts();
  #holds = new HoldBook();
  #slots = new SlotBook();
  #zones = new ZoneBook();
  #stale = new Set<string>();
  #silent = new MultiMap<string>();
  readonly #watchers = new Set<Set<string>>();
  #now: number;

  constructor(now: number) {
    this.#now = now;
  }

  /** A private copy to plan on. It shares all records, and neither sees the other's changes. */
  fork(): Ledger<Facts> {
    const copy = new Ledger<Facts>(this.#now);
    copy.#reports = new Map(this.#reports);
    copy.#roster = this.#roster.fork();
    copy.#whereabouts = this.#whereabouts.fork();
    copy.#holds = this.#holds.fork();
    copy.#slots = this.#slots.fork();
    copy.#zones = this.#zones.fork();
    copy.#stale = new Set(this.#stale);
    copy.#silent = this.#silent.fork();
    return copy;
  }

  get now(): number {
    return this.#now;
  }

  /** Gives a set that the name of every host is put in as it changes, until `unwatch`. */
  watch(): Set<string> {
    const changed = new Set(this.#reports.keys());
    this.#watchers.add(changed);
    return changed;
  }

  unwatch(changed: Set<string>): void {
    this.#watchers.delete(changed);
  }

  get hosts(): readonly Host<Facts>[] {
    return this.#roster.inOrder().hosts;
  }

  get hostCount(): number {
    return this.#reports.size;
  }

  get staleCount(): number {
    return this.#stale.size;
  }

  isStale(name: string): boolean {
    return this.#stale.has(name);
  }

  get claims(): ReadonlyMap<string, Claim> {
    return this.#holds.claims;
  }

  get moves(): ReadonlyMap<string, Move> {
    return this.#holds.moves;
  }

  /** By host. */
  get closures(): ReadonlyMap<string, Closure> {
    return this.#holds.closures;
  }

  get holds(): Hold[] {
    return this.#holds.all;
  }

  reportOf(name: string): HostReport<Facts> | undefined {
    return this.#reports.get(name);
  }

  /** All that is promised on one host. */
  promisesOn(name: string) {
    return { holds: this.#holds.on(name), slots: this.#slots.on(name) };
  }

  /** One swap: no decision sees a workload both claimed and running, or neither. */
  putHost(report: HostReport<Facts>): void {
    this.#relocate(report.name, report.workloads);
    this.#reports.set(report.name, report);
    if (this.#holds.claims.size > 0) {
      for (const id of report.workloads.keys()) this.#settle(id);
    }
    this.#recharge([report.name]);
  }

  deleteHost(name: string): void {
    this.#relocate(name, undefined);
    this.#reports.delete(name);
    this.#stale.delete(name);
    this.#roster.delete(name);
    this.#zones.setShare(name, undefined);
    for (const changed of this.#watchers) changed.add(name);
  }

  /** A host is stale while any source of its data is silent, whatever its last report says. */
  setSilent(name: string, isSilent: boolean, source = "agent"): void {
    this.#silent[isSilent ? "add" : "delete"](name, source);
    this.#recharge([name]);
  }

  putSlot(slot: Slot): void {
    this.#recharge(this.#slots.put(slot, this.#now));
  }

  deleteSlot(id: string): void {
    this.#recharge(this.#slots.delete(id));
  }

  putZoneHold(hold: ZoneHold): void {
    const wasCounting = this.#zones.isCounting;
    this.#zones.put(hold, this.#now);
    if (!wasCounting) this.#recharge(this.#reports.keys());
  }

  deleteZoneHold(id: string): void {
    this.#zones.delete(id);
  }

  zoneStandings(): Map<string, Standing> {
    return this.#zones.standings();
  }

  /** Replaces the workload's earlier claim, if it has one. */
  claim(claim: Claim): void {
    this.#put(claim);
    this.#settle(claim.workloadId);
  }

  release(workloadId: string): Claim | undefined {
    const claim = this.#holds.claims.get(workloadId);
    if (claim) this.#end(claim);
    return claim;
  }

  /** Replaces the workload's earlier move, or the host's earlier closure. */
  hold(planned: Move | Closure): void {
    this.#put(planned);
  }

  endMove(workloadId: string): void {
    const move = this.#holds.moves.get(workloadId);
    if (move) this.#end(move);
  }

  reopen(host: string): void {
    const closure = this.#holds.closures.get(host);
    if (closure) this.#end(closure);
  }

  /** Replaces every hold by what the journal kept. Call it once the hosts are in. */
  restore(holds: readonly Hold[]): void {
    const before = this.holds;
    for (const hold of before) this.#holds.delete(hold);
    for (const hold of holds) this.#holds.put(hold);
    this.#holds.takeChanges();
    for (const hold of [...before, ...holds]) this.#aimSlot(hold);
    for (const workloadId of [...this.#holds.claims.keys()]) this.#settle(workloadId);
    this.#recharge(new Set([...before, ...holds].map((hold) => hold.host)));
  }

  /** Starts and ends whatever is due. Returns the claims that ran out. */
  advance(now: number): Claim[] {
    this.#now = now;
    this.#recharge(this.#slots.advance(now));
    this.#zones.advance(now);
    const expired: Claim[] = [];
    for (const claim of this.#holds.claims.values()) {
      if (claim.expiresAt <= now) expired.push(claim);
    }
    for (const claim of expired) this.#end(claim);
    for (const tenancy of this.#holds.tenancies.values()) {
      if (tenancy.expiresAt > now) continue;
      if (!isLasting(tenancy) || !this.#whereabouts.of(tenancy.workloadId)[0]) this.#end(tenancy);
    }
    return expired;
  }

  /** The holds that began or ended since the last call. */
  takeChanges(): HoldChanges {
    return this.#holds.takeChanges();
  }

  /** The fleet from one viewpoint. Only the hosts that look different from there are rebuilt. */
  view(viewpoint: Viewpoint = outsider): Fleet<Facts> {
    const { hosts: shared, indexes, edition } = this.#roster.inOrder();
    let ownCopy: Host<Facts>[] | undefined;
    for (const name of this.#hostsAffectedBy(viewpoint)) {
      const index = indexes.get(name);
      const host = this.#charge(name, viewpoint);
      if (index === undefined || !host) continue;
      ownCopy ??= [...shared];
      ownCopy[index] = host;
    }
    return {
      hosts: ownCopy ?? shared,
      edition,
      indexOf: (name) => indexes.get(name),
      membersOf: (groupId, listed) => this.#membersOf(groupId, listed, viewpoint),
      vacanciesFor: (key, host) => this.#vacanciesFor(key, host, viewpoint),
      zoneTest: (size) => this.#zoneTest(size, viewpoint),
      accountIn: (zone) => this.#zones.accountIn(zone, viewpoint.keys),
      hostsRunning: (id) => this.#whereabouts.of(id),
      holdsOf: (id) => this.#holds.of(id),
    };
  }

  #hostsAffectedBy(viewpoint: Viewpoint): Iterable<string> {
    const { workload, keys, ignoredSlotTypes, emptyHosts, overridesPlans } = viewpoint;
    if (emptyHosts) return this.#reports.keys();
    const slots = keys.flatMap((key) => [...this.#slots.withKey(key)]);
    const names = ignoredSlotTypes.length > 0 ? [...this.#slots.heldHosts] : [];
    if (overridesPlans) for (const move of this.#holds.moves.values()) names.push(move.host);
    if (workload) {
      slots.push(...this.#slots.naming(workload.id));
      names.push(...this.#whereabouts.of(workload.id));
      names.push(...this.#holds.of(workload.id).map((hold) => hold.host));
    }
    return new Set([...names, ...slots.flatMap((slot) => slot.hosts)]);
  }

  #membersOf(groupId: string, listed: readonly string[], viewpoint: Viewpoint): Member[] {
    const { claims, moves } = this.#holds;
    const targetOf = (move: Move | undefined) =>
      move && countsFor(viewpoint, move) ? move.host : undefined;
    const placed = this.#holds.inGroup(groupId).map((hold) => hold.workloadId);
    return [...new Set([...listed, ...placed])].map((id) => ({
      id,
      runsOn: this.#whereabouts.of(id),
      claimedOn: claims.get(id)?.host ?? targetOf(moves.get(id)),
      requestId: this.#holds.of(id)[0]?.requestId,
    }));
  }

  #vacanciesFor(key: string, only: string | undefined, viewpoint: Viewpoint): Vacancy[] {
    const matching = this.#slots.withKey(key);
    if (matching.size === 0) return [];
    const hosts = only === undefined ? [...matching].flatMap((slot) => slot.hosts) : [only];
    return [...new Set(hosts)].flatMap((host) => {
      const report = this.#reports.get(host);
      const slots = this.#slots.on(host);
      if (!report || !slots.some((slot) => matching.has(slot))) return [];
      const holds = this.#holds.on(host).filter((it) => countsFor(viewpoint, it));
      const { unused, awaited } = fillSlots({ report, holds, slots }, viewpoint);
      const vacant = ({ id }: Slot) =>
        beyond(unused.get(id) ?? nothing, awaited.get(id) ?? nothing);
      return slots
        .filter((slot) => matching.has(slot))
        .map((slot) => ({ slot, host, vacant: vacant(slot) }));
    });
  }

  #zoneTest(size: Amounts, viewpoint: Viewpoint): ZoneTest | undefined {
    const { keys, emptyHosts, ignoredSlotTypes } = viewpoint;
    if (!this.#zones.isHolding || emptyHosts) return undefined;
    if (ignoredSlotTypes.some((type) => this.#zones.holdsAny(type))) return undefined;
    const keyless = { ...viewpoint, keys: [], ignoredSlotTypes: [] };
    const own = [...this.#hostsAffectedBy(keyless)].flatMap((name) => {
      const share = this.#zones.shareOf(name);
      const without = this.#zoneShare(this.#charge(name, keyless), keyless);
      return share && without ? [[share, without] as const] : [];
    });
    const ownSlotsOn = (host: string) => {
      const vacancies = keys.flatMap((key) => this.#vacanciesFor(key, host, viewpoint));
      const bySlot = new Map(vacancies.map(({ slot, vacant }) => [slot, vacant]));
      return [...bySlot.values()].reduce(plus, nothing);
    };
    return zoneTest(size, this.#zones.roomFor(keys, own), ownSlotsOn);
  }

  #zoneShare(host: Host<Facts> | undefined, viewpoint: Viewpoint): ZoneShare | undefined {
    const report = host && this.#reports.get(host.name);
    if (!report) return undefined;
    const holds = this.#holds.on(host.name).filter((it) => countsFor(viewpoint, it));
    return zoneShareOf(host, { report, holds, slots: this.#slots.on(host.name) }, viewpoint);
  }

  #relocate(name: string, workloads: ReadonlyMap<string, unknown> | undefined): void {
    for (const id of this.#whereabouts.update(
      name,
      this.#reports.get(name)?.workloads,
      workloads,
    )) {
      const tenancy = this.#holds.tenancies.get(id);
      if (tenancy && isLasting(tenancy)) {
        this.#holds.put({ ...tenancy, expiresAt: this.#now + absenceGraceMs });
      }
    }
  }

  /** Ends the workload's claim if a host now charges for it. */
  #settle(workloadId: string): void {
    const claim = this.#holds.claims.get(workloadId);
    if (!claim) return;
    const host = this.#whereabouts
      .of(workloadId)
      .find((name) => fulfils(claim, this.#reports.get(name)));
    if (host === undefined) return;
    const { requestId, size, groupId, account, expiresAt } = claim;
    const slots = host === claim.host ? claim.slots : [];
    this.#end(claim);
    // From now on the host reports the footprint, which is all that such a workload needs kept.
    if (claim.footprint !== undefined) return;
    this.#put({
      kind: "tenancy",
      workloadId,
      requestId,
      host,
      size,
      groupId,
      account,
      slots,
      expiresAt,
    });
  }

  #put(hold: Hold): void {
    const replaced = this.#holds.put(hold);
    this.#aimSlot(hold);
    this.#recharge(replaced ? [replaced.host, hold.host] : [hold.host]);
  }

  #end(hold: Hold): void {
    this.#holds.delete(hold);
    this.#aimSlot(hold);
    this.#recharge([hold.host]);
  }

  #aimSlot(changed: Hold): void {
    if (changed.kind !== "move" || changed.subject !== "slot") return;
    const id = changed.workloadId;
    this.#recharge(this.#slots.aim(id, this.moves.get(id)?.host, this.#now));
  }

  #recharge(names: Iterable<string>): void {
    for (const name of names) {
      const host = this.#charge(name, outsider);
      if (!host) continue;
      this.#roster.put(host);
      this.#stale[host.state === "stale" ? "add" : "delete"](name);
      if (this.#zones.isCounting) this.#zones.setShare(name, this.#zoneShare(host, outsider));
      for (const changed of this.#watchers) changed.add(name);
    }
  }

  #charge(name: string, viewpoint: Viewpoint): Host<Facts> | undefined {
    let report = this.#reports.get(name);
    if (!report) return undefined;
    if (this.#silent.get(name).size > 0) report = { ...report, state: "stale" };
    const closed = this.#holds.closures.get(name)?.why;
    // Only hosts that agree in `closed` may share their facts.
    if (closed) report = { ...report, closed, facts: { ...report.facts } };
    return chargeHost(report, this.#holds.on(name), this.#slots.on(name), viewpoint);
  }
}

const isLasting = ({ groupId, account, slots }: Tenancy) =>
  (groupId ?? account ?? slots[0]) !== undefined;

/** Any host will do, since the caller may fall back on its next choice. */
function fulfils(claim: Claim, report: HostReport<unknown> | undefined): boolean {
  if (!report) return false;
  const { workloadId, sources, host, size } = claim;
  const wasThere = sources.includes(report.name);
  const use = report.workloads.get(workloadId);
  if (!use) return !wasThere;
  // Where no CPUs are set aside, the pinned ones are among `cpu` already.
  const pinned = dedicatedCpu in report.capacity ? amountOf(use, dedicatedCpu) : 0;
  const isFullSize =
    amountOf(use, "cpu") + pinned >= amountOf(size, "cpu") &&
    amountOf(use, "memory") >= amountOf(size, "memory");
  return isFullSize && (!wasThere || report.name === host);
}
