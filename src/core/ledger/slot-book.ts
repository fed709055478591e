import { sameJson } from "../json.ts";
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
  /** The targets of planned moves, by slot. */
  #targets = new Map<string, string>();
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
    copy.#targets = new Map(this.#targets);
    return copy;
  }

  get heldHosts(): Iterable<string> {
    return this.#byHost.keys();
  }

  on(host: string): Slot[] {
    return [...this.#byHost.get(host)].sort((a, b) => compareText(a.id, b.id));
  }

  /** The slots with this key, by host: on one, or on all. */
  withKey(key: string, only?: string): ReadonlyMap<string, readonly Slot[]> {
    const matching = this.#byKey.get(key);
    const byHost = new Map<string, Slot[]>();
    for (const slot of only === undefined || matching.size === 0 ? matching : this.on(only)) {
      if (!matching.has(slot)) continue;
      for (const host of only === undefined ? slot.hosts : [only]) {
        const here = byHost.get(host);
        if (here) here.push(slot);
        else byHost.set(host, [slot]);
      }
    }
    return byHost;
  }

  /** The slots that name this workload. */
  naming(workloadId: string): ReadonlySet<Slot> {
    return this.#byWorkload.get(workloadId);
  }

  /** Each of these four returns the hosts whose holds changed. */
  put(given: Slot, now: number): string[] {
    const slot = reaching(given, this.#targets.get(given.id));
    // Most writes to a reservation only say how much of it is in use.
    if (sameJson(slot, this.#all.get(slot.id))) return [];
    const before = this.delete(slot.id);
    this.#all.set(slot.id, slot);
    if (Number.isFinite(slot.startsAt) || Number.isFinite(slot.endsAt)) this.#timed.add(slot);
    this.#expect(slot, now);
    return [...new Set([...before, ...this.#switch(slot, isActive(slot, now))])];
  }

  /**
   * A slot that is planned to move is on its target too, so that the workloads which use it can
   * be planned into it there, and are not counted beside it.
   */
  aim(id: string, target: string | undefined, now: number): string[] {
    if (target === undefined) this.#targets.delete(id);
    else this.#targets.set(id, target);
    const slot = this.#all.get(id);
    return slot ? this.put(slot, now) : [];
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

function reaching(slot: Slot, target: string | undefined): Slot {
  if (target === undefined && slot.ahead === undefined) return slot;
  const own = slot.hosts.filter((host) => host !== slot.ahead);
  const ahead = target !== undefined && !own.includes(target) ? target : undefined;
  return { ...slot, hosts: ahead === undefined ? own : [ahead, ...own], ahead };
}

export function isActive({ startsAt, endsAt }: Pick<Slot, "startsAt" | "endsAt">, now: number) {
  return startsAt <= now && now < endsAt;
}
