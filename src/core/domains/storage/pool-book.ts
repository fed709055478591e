import { amountOf, nothing } from "../../ledger/amounts.ts";
import { type HostReport, unknownHostReport } from "../../ledger/host.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { numberIn, type Pool } from "./pool.ts";
import type { StorageService } from "./service.ts";
import { gigabytes } from "./volume.ts";

/** One pool, as one listing showed it. */
export type Sighting = Readonly<{ pool: Pool; fetchedAt: number }>;

export type PoolTimes = Readonly<{
  /** How long a volume may take to show in its pool's figures. */
  graceMs: number;
  staleMs: number;
}>;

type Entry = Sighting & Readonly<{ isStale: boolean }>;

/**
 * Keeps a ledger in step with listings of pools. No listing names volumes, so a claim ends with
 * the first that is fetched a grace period after it. Until then, a pool's growth is put down to
 * its claims, so that a volume is not charged twice.
 */
export class PoolBook {
  readonly #ledger: Ledger<Pool>;
  readonly #service: StorageService;
  readonly #times: PoolTimes;
  readonly #entries = new Map<string, Entry>();

  constructor(ledger: Ledger<Pool>, service: StorageService, times: PoolTimes) {
    this.#ledger = ledger;
    this.#service = service;
    this.#times = times;
  }

  fetchedAt(name: string): number | undefined {
    return this.#entries.get(name)?.fetchedAt;
  }

  /** Takes all the pools that there are. */
  update(sightings: ReadonlyMap<string, Sighting>, now: number): void {
    const { open, ended } = this.#endClaims(sightings);
    for (const name of this.#entries.keys()) {
      if (sightings.has(name)) continue;
      this.#entries.delete(name);
      this.#ledger.deleteHost(name);
    }
    for (const [name, { pool, fetchedAt }] of sightings) {
      const before = this.#entries.get(name)?.pool;
      const grownGiB = before ? before.shownGiB + growthGiB(before, pool) : 0;
      const unexplainedGiB = Math.max(grownGiB - (ended.get(name) ?? 0), 0);
      const shownGiB = Math.min(unexplainedGiB, open.get(name) ?? 0);
      this.#put(name, { pool: { ...pool, shownGiB }, fetchedAt }, now);
    }
  }

  /** Marks the pools whose figures have grown too old. */
  advance(now: number): void {
    for (const [name, entry] of this.#entries) {
      if (!entry.isStale && now - entry.fetchedAt > this.#times.staleMs)
        this.#put(name, entry, now);
    }
  }

  /** Gives the GiB of the claims that ended and of those that stay, by pool. */
  #endClaims(sightings: ReadonlyMap<string, Sighting>) {
    const [open, ended] = [new Map<string, number>(), new Map<string, number>()];
    for (const { workloadId, host, size, madeAt = 0 } of [...this.#ledger.claims.values()]) {
      const isOver = (sightings.get(host)?.fetchedAt ?? 0) >= madeAt + this.#times.graceMs;
      if (isOver) this.#ledger.release(workloadId);
      const sums = isOver ? ended : open;
      sums.set(host, (sums.get(host) ?? 0) + amountOf(size, gigabytes));
    }
    return { open, ended };
  }

  #put(name: string, { pool, fetchedAt }: Sighting, now: number): void {
    const isStale = now - fetchedAt > this.#times.staleMs;
    this.#entries.set(name, { pool, fetchedAt, isStale });
    this.#ledger.putHost({
      ...unknownHostReport(name, pool),
      ...this.#extentOf(pool),
      state: isStale ? "stale" : "live",
    });
  }

  /** The pool's room for a thin volume that is made from no snapshot. */
  #extentOf(pool: Pool): Pick<HostReport<Pool>, "physical" | "capacity" | "used"> {
    const room = this.#service.roomIn(pool, { mayBeThin: true, isFromSnapshot: false });
    if (room.kind !== "measured") return { physical: nothing, capacity: nothing, used: nothing };
    // What its figures show of the claims is held, and so must not be used as well.
    const freeGiB = room.freeGiB + pool.shownGiB;
    const capacityGiB = Math.max(Number.isFinite(room.capacityGiB) ? room.capacityGiB : 0, freeGiB);
    return {
      physical: { [gigabytes]: Math.floor(numberIn(pool.totalGiB) ?? capacityGiB) },
      capacity: { [gigabytes]: capacityGiB },
      used: { [gigabytes]: capacityGiB - freeGiB },
    };
  }
}

function growthGiB(before: Pool, after: Pool): number {
  if (before.provisionedGiB !== undefined && after.provisionedGiB !== undefined) {
    return Math.floor(after.provisionedGiB - before.provisionedGiB);
  }
  const [was, is] = [numberIn(before.freeGiB), numberIn(after.freeGiB)];
  return was === undefined || is === undefined ? 0 : Math.floor(was - is);
}
