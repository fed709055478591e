import { MultiMap } from "../multimap.ts";
import { compareText } from "../text.ts";
import type { Slot } from "./holds.ts";

/** Slots with their indexes. Only those between their start and their end can be looked up. */
export class SlotBook {
  #all = new Map<string, Slot>();
  #timed = new Set<Slot>();
  #active = new Set<Slot>();
  #byHost = new MultiMap<Slot>();
  #byKey = new MultiMap<Slot>();
  #byWorkload = new MultiMap<Slot>();
  /** No slot starts or ends within this time. */
  #quiet = { startsAt: 0, endsAt: 0 };

  fork(): SlotBook {
    const copy = new SlotBook();
    copy.#all = new Map(this.#all);
    copy.#timed = new Set(this.#timed);
    copy.#active = new Set(this.#active);
    copy.#byHost = this.#byHost.fork();
    copy.#byKey = this.#byKey.fork();
    copy.#byWorkload = this.#byWorkload.fork();
    return copy;
  }

  get heldHosts(): Iterable<string> {
    return this.#byHost.keys();
  }

  on(host: string): Slot[] {
    return [...this.#byHost.get(host)].sort((a, b) => compareText(a.id, b.id));
  }

  withKey(key: string): ReadonlySet<Slot> {
    return this.#byKey.get(key);
  }

  /** The slots that name this workload. */
  naming(workloadId: string): ReadonlySet<Slot> {
    return this.#byWorkload.get(workloadId);
  }

  /** Each of these three returns the hosts whose holds changed. */
  put(slot: Slot, now: number): string[] {
    const before = this.delete(slot.id);
    this.#all.set(slot.id, slot);
    if (Number.isFinite(slot.startsAt) || Number.isFinite(slot.endsAt)) this.#timed.add(slot);
    this.#expect(slot, now);
    return [...before, ...this.#switch(slot, isActive(slot, now))];
  }

  delete(id: string): readonly string[] {
    const slot = this.#all.get(id);
    if (!slot) return [];
    this.#all.delete(id);
    this.#timed.delete(slot);
    return this.#switch(slot, false);
  }

  advance(now: number): string[] {
    if (isActive(this.#quiet, now)) return [];
    this.#quiet = { startsAt: now, endsAt: Number.POSITIVE_INFINITY };
    for (const slot of this.#timed) this.#expect(slot, now);
    return [...this.#timed].flatMap((slot) => this.#switch(slot, isActive(slot, now)));
  }

  #expect({ startsAt, endsAt }: Slot, now: number): void {
    const ahead = [startsAt, endsAt].filter((time) => time > now);
    this.#quiet = { startsAt: now, endsAt: Math.min(this.#quiet.endsAt, ...ahead) };
  }

  #switch(slot: Slot, active: boolean): readonly string[] {
    if (this.#active.has(slot) === active) return [];
    const change = active ? "add" : "delete";
    this.#active[change](slot);
    for (const host of slot.hosts) this.#byHost[change](host, slot);
    for (const key of slot.keys) this.#byKey[change](key, slot);
    for (const { id } of slot.occupants) this.#byWorkload[change](id, slot);
    if (slot.workloadId) this.#byWorkload[change](slot.workloadId, slot);
    return slot.hosts;
  }
}

export function isActive({ startsAt, endsAt }: Pick<Slot, "startsAt" | "endsAt">, now: number) {
  return startsAt <= now && now < endsAt;
}
