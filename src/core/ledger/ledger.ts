import { MultiMap } from "../multimap.ts";
import { compareText } from "../text.ts";
import { amountOf, beyond, dedicatedCpu, nothing } from "./amounts.ts";
import { chargeHost, fillSlots, outsider, type Viewpoint } from "./charge.ts";
import type { Fleet, Member, Vacancy } from "./fleet.ts";
import { HoldBook } from "./hold-book.ts";
import type { Claim, Hold, HoldChanges, Slot, Tenancy } from "./holds.ts";
import type { Host, HostReport } from "./host.ts";
import { Roster } from "./roster.ts";
import { SlotBook } from "./slot-book.ts";

/** How long a workload may be on no host and keep its group: two hosts never report at once. */
const absenceGraceMs = 300_000;

const nowhere: readonly string[] = [];

/**
 * Every host of one domain, and every promise made about them. Each change replaces only the
 * records of the hosts that it touches. Time passes only through `advance`.
 *
 *     claim ──a host reports the workload──► tenancy ──the workload is gone──► ended
 *       └────────released, replaced or expired─────────────────────────────────┘
 */
export class Ledger<Facts> {
  readonly #reports = new Map<string, HostReport<Facts>>();
  readonly #roster = new Roster<Facts>();
  readonly #locations = new Map<string, readonly string[]>();
  readonly #holds = new HoldBook();
  readonly #slots = new SlotBook();
  readonly #stale = new Set<string>();
  readonly #silent = new MultiMap<string>();
  #now: number;

  constructor(now: number) {
    this.#now = now;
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

  get claims(): ReadonlyMap<string, Claim> {
    return this.#holds.claims;
  }

  get holds(): Hold[] {
    return [...this.#holds.claims.values(), ...this.#holds.tenancies.values()];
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
    this.#relocate(name, new Map());
    this.#reports.delete(name);
    this.#stale.delete(name);
    this.#roster.delete(name);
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

  /** Replaces every hold by what the journal kept. Call it once the hosts are in. */
  restore(holds: readonly Hold[]): void {
    const before = this.holds;
    for (const hold of before) this.#holds.delete(hold);
    for (const hold of holds) this.#holds.put(hold);
    this.#holds.takeChanges();
    for (const { workloadId } of holds) this.#settle(workloadId);
    this.#recharge(new Set([...before, ...holds].map((hold) => hold.host)));
  }

  /** Starts and ends whatever is due. Returns the claims that ran out. */
  advance(now: number): Claim[] {
    this.#now = now;
    this.#recharge(this.#slots.advance(now));
    const expired: Claim[] = [];
    for (const claim of this.#holds.claims.values()) {
      if (claim.expiresAt <= now) expired.push(claim);
    }
    for (const claim of expired) this.#end(claim);
    for (const tenancy of this.#holds.tenancies.values()) {
      if (tenancy.expiresAt > now) continue;
      if (!isLasting(tenancy) || !this.#locations.has(tenancy.workloadId)) this.#end(tenancy);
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
      membersOf: (groupId, listed) => this.#membersOf(groupId, listed),
      vacanciesFor: (key, host) => this.#vacanciesFor(key, host, viewpoint),
      hostsRunning: (id) => this.#hostsRunning(id),
      holdsOf: (id) => this.#holds.of(id),
    };
  }

  #hostsAffectedBy({ workload, keys, ignoredSlotTypes, emptyHosts }: Viewpoint): Iterable<string> {
    if (emptyHosts) return this.#reports.keys();
    const slots = keys.flatMap((key) => [...this.#slots.withKey(key)]);
    const names = ignoredSlotTypes.length > 0 ? [...this.#slots.heldHosts] : [];
    if (workload) {
      slots.push(...this.#slots.naming(workload.id));
      names.push(...this.#hostsRunning(workload.id));
      names.push(...this.#holds.of(workload.id).map((hold) => hold.host));
    }
    return new Set([...names, ...slots.flatMap((slot) => slot.hosts)]);
  }

  #membersOf(groupId: string, listed: readonly string[]): Member[] {
    const placed = this.#holds.inGroup(groupId).map((hold) => hold.workloadId);
    return [...new Set([...listed, ...placed])].map((id) => ({
      id,
      runsOn: this.#hostsRunning(id),
      claimedOn: this.#holds.claims.get(id)?.host,
      requestId: this.#holds.of(id)[0]?.requestId,
    }));
  }

  #vacanciesFor(key: string, only: string | undefined, viewpoint: Viewpoint): Vacancy[] {
    const matching = this.#slots.withKey(key);
    if (matching.size === 0) return [];
    const hosts = only === undefined ? [...matching].flatMap((slot) => slot.hosts) : [only];
    return [...new Set(hosts)].flatMap((host) => {
      const report = this.#reports.get(host);
      if (!report) return [];
      const slots = this.#slots.on(host);
      const holds = this.#holds.on(host).filter((it) => it.workloadId !== viewpoint.workload?.id);
      const { unused, awaited } = fillSlots({ report, holds, slots }, viewpoint);
      const vacant = ({ id }: Slot) =>
        beyond(unused.get(id) ?? nothing, awaited.get(id) ?? nothing);
      return slots
        .filter((slot) => matching.has(slot))
        .map((slot) => ({ slot, host, vacant: vacant(slot) }));
    });
  }

  #hostsRunning(workloadId: string): readonly string[] {
    return this.#locations.get(workloadId) ?? nowhere;
  }

  #relocate(name: string, workloads: ReadonlyMap<string, unknown>): void {
    const before = this.#reports.get(name)?.workloads;
    // Shared by all that run only here, which is nearly all.
    const onlyHere = [name];
    for (const id of workloads.keys()) {
      if (before?.has(id)) continue;
      const others = this.#locations.get(id);
      this.#locations.set(id, others ? [...others, name].sort(compareText) : onlyHere);
    }
    for (const id of before?.keys() ?? []) {
      if (workloads.has(id)) continue;
      const others = this.#hostsRunning(id).filter((host) => host !== name);
      if (others.length > 0) this.#locations.set(id, others);
      else this.#lose(id);
    }
  }

  #lose(workloadId: string): void {
    this.#locations.delete(workloadId);
    const tenancy = this.#holds.tenancies.get(workloadId);
    if (tenancy && isLasting(tenancy)) {
      this.#holds.put({ ...tenancy, expiresAt: this.#now + absenceGraceMs });
    }
  }

  /** Ends the workload's claim if a host now charges for it. */
  #settle(workloadId: string): void {
    const claim = this.#holds.claims.get(workloadId);
    if (!claim) return;
    const host = this.#hostsRunning(workloadId).find((name) =>
      fulfils(claim, this.#reports.get(name)),
    );
    if (host === undefined) return;
    const { requestId, size, groupId, expiresAt } = claim;
    const slots = host === claim.host ? claim.slots : [];
    this.#end(claim);
    this.#put({ kind: "tenancy", workloadId, requestId, host, size, groupId, slots, expiresAt });
  }

  #put(hold: Hold): void {
    const replaced = this.#holds.put(hold);
    this.#recharge(replaced ? [replaced.host, hold.host] : [hold.host]);
  }

  #end(hold: Hold): void {
    this.#holds.delete(hold);
    this.#recharge([hold.host]);
  }

  #recharge(names: Iterable<string>): void {
    for (const name of names) {
      const host = this.#charge(name, outsider);
      if (!host) continue;
      this.#roster.put(host);
      this.#stale[host.state === "stale" ? "add" : "delete"](name);
    }
  }

  #charge(name: string, viewpoint: Viewpoint): Host<Facts> | undefined {
    const last = this.#reports.get(name);
    if (!last) return undefined;
    const report: HostReport<Facts> =
      this.#silent.get(name).size > 0 ? { ...last, state: "stale" } : last;
    return chargeHost(report, this.#holds.on(name), this.#slots.on(name), viewpoint);
  }
}

const isLasting = ({ groupId, slots }: Tenancy) => groupId !== undefined || slots.length > 0;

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
