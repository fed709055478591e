import { MultiMap } from "../multimap.ts";
import { compareText } from "../text.ts";
import { type Amounts, beyond, largest, minus, nothing, plus, within } from "./amounts.ts";
import type { ZoneHold } from "./holds.ts";
import { isActive } from "./slot-book.ts";

/** What one host adds to its zone: room that anyone may take, and use by account. */
export type ZoneShare = Readonly<{
  zone: string;
  free: Amounts;
  use: ReadonlyMap<string, Amounts>;
}>;

/** The three parts add up to the size of a hold. `unplaced` is what there is no room for. */
export type Standing = Readonly<{ used: Amounts; held: Amounts; unplaced: Amounts }>;

type Account = Readonly<{ holds: readonly ZoneHold[]; size: Amounts; use: Amounts }>;

type Zone = {
  free: Amounts;
  /** The sum of what each account has yet to use. */
  owed: Amounts;
  accounts: Map<string, Account>;
};

const blank: Account = { holds: [], size: nothing, use: nothing };

const owedTo = ({ size, use }: Account) => beyond(size, within(size, use));

/**
 * Holds on no particular host, and the running totals of each zone that they are judged by. A
 * change costs what that host or hold contributes, never a sum over the zone.
 */
export class ZoneBook {
  #holds = new Map<string, ZoneHold>();
  #byAccount = new MultiMap<ZoneHold>();
  #active = new Set<ZoneHold>();
  #shares = new Map<string, ZoneShare>();
  #zones = new Map<string, Zone>();
  #isCounting = false;

  fork(): ZoneBook {
    const copy = new ZoneBook();
    copy.#holds = new Map(this.#holds);
    copy.#byAccount = this.#byAccount.fork();
    copy.#active = new Set(this.#active);
    copy.#shares = new Map(this.#shares);
    copy.#isCounting = this.#isCounting;
    for (const [name, zone] of this.#zones) {
      copy.#zones.set(name, { ...zone, accounts: new Map(zone.accounts) });
    }
    return copy;
  }

  /** From its first hold on it needs every host's share. Until then it costs nothing. */
  get isCounting(): boolean {
    return this.#isCounting;
  }

  get isHolding(): boolean {
    return this.#active.size > 0;
  }

  holdsAny(type: string): boolean {
    return [...this.#active].some((hold) => hold.type === type);
  }

  /** In any zone, and whether or not it is in force. */
  hasHoldOf(account: string): boolean {
    return this.#byAccount.get(account).size > 0;
  }

  put(hold: ZoneHold, now: number): void {
    this.delete(hold.id);
    this.#isCounting = true;
    this.#holds.set(hold.id, hold);
    this.#byAccount.add(hold.account, hold);
    this.#switch(hold, isActive(hold, now));
  }

  delete(id: string): void {
    const hold = this.#holds.get(id);
    if (!hold) return;
    this.#switch(hold, false);
    this.#byAccount.delete(hold.account, hold);
    this.#holds.delete(id);
  }

  advance(now: number): void {
    for (const hold of this.#holds.values()) this.#switch(hold, isActive(hold, now));
  }

  shareOf(host: string): ZoneShare | undefined {
    return this.#shares.get(host);
  }

  setShare(host: string, share: ZoneShare | undefined): void {
    const before = this.#shares.get(host);
    if (before) this.#count(before, minus);
    if (share) {
      this.#count(share, plus);
      this.#shares.set(host, share);
    } else this.#shares.delete(host);
  }

  /**
   * By zone, how much of each resource that is owed there a workload with these keys may take:
   * what is owed to itself, and what is owed to nobody. `own` has the shares of the hosts that
   * charge for the workload, as they are and as they would be without it.
   */
  roomFor(keys: readonly string[], own: readonly (readonly [ZoneShare, ZoneShare])[]) {
    const rooms = new Map<string, Amounts>();
    for (const [name, { free, owed, accounts }] of this.#zones) {
      const key = keys.find((it) => accounts.get(it)?.holds.length) ?? "";
      const account = accounts.get(key) ?? blank;
      let [freed, use] = [nothing, account.use];
      for (const [share, without] of own) {
        if (share.zone !== name) continue;
        freed = plus(freed, minus(without.free, share.free));
        use = plus(minus(use, share.use.get(key) ?? nothing), without.use.get(key) ?? nothing);
      }
      const credit = largest(plus(owedTo(account), freed), owedTo({ ...account, use }));
      const room = plus(credit, beyond(free, owed));
      const limited = Object.keys(owed).filter((resource) => owed[resource]);
      if (limited.length === 0) continue;
      rooms.set(name, Object.fromEntries(limited.map((it) => [it, room[it] ?? 0])));
    }
    return rooms;
  }

  /** Of each hold that is in force. Use and room go to the holds in the order of their ids. */
  standings(): Map<string, Standing> {
    const standings = new Map<string, Standing>();
    for (const zone of this.#zones.values()) {
      let { free } = zone;
      const useLeft = new Map<string, Amounts>();
      const holds = [...zone.accounts.values()].flatMap((account) => account.holds);
      for (const { id, account, size } of holds.sort((a, b) => compareText(a.id, b.id))) {
        const use = useLeft.get(account) ?? zone.accounts.get(account)?.use ?? nothing;
        const used = within(size, use);
        const held = within(minus(size, used), free);
        useLeft.set(account, minus(use, used));
        free = minus(free, held);
        standings.set(id, { used, held, unplaced: minus(minus(size, used), held) });
      }
    }
    return standings;
  }

  #switch(hold: ZoneHold, active: boolean): void {
    if (this.#active.has(hold) === active) return;
    this.#active[active ? "add" : "delete"](hold);
    this.#change(hold.zone, hold.account, ({ holds, size, use }) => ({
      holds: active ? [...holds, hold] : holds.filter((it) => it !== hold),
      size: (active ? plus : minus)(size, hold.size),
      use,
    }));
  }

  #count({ zone, free, use }: ZoneShare, sign: typeof plus): void {
    const totals = this.#zone(zone);
    totals.free = sign(totals.free, free);
    for (const [key, amounts] of use) {
      this.#change(zone, key, (account) => ({ ...account, use: sign(account.use, amounts) }));
    }
  }

  #change(name: string, key: string, change: (account: Account) => Account): void {
    const zone = this.#zone(name);
    const before = zone.accounts.get(key) ?? blank;
    const after = change(before);
    if (before.holds.length + after.holds.length > 0) {
      zone.owed = plus(minus(zone.owed, owedTo(before)), owedTo(after));
    }
    const isEmpty = after.holds.length === 0 && !Object.values(after.use).some(Boolean);
    if (isEmpty) zone.accounts.delete(key);
    else zone.accounts.set(key, after);
  }

  #zone(name: string): Zone {
    const zone = this.#zones.get(name) ?? { free: nothing, owed: nothing, accounts: new Map() };
    this.#zones.set(name, zone);
    return zone;
  }
}
