import type { Fleet } from "../../ledger/fleet.ts";
import type { Seating } from "../../ledger/holds.ts";
import { type Host, isUnchanged } from "../../ledger/host.ts";
import { MultiMap } from "../../multimap.ts";
import { parse } from "../../problems.ts";
import type { PodAffinityTerm } from "../../resources/pod.ts";
import { type Footprint, footprint, type HostPort } from "./footprint.ts";

type Housing = Readonly<{ pods: ReadonlyMap<string, Footprint> }>;

/** A pod on a node: bound to it, or promised room there. */
type Presence = Readonly<{ id: string; node: string; footprint: Footprint }>;

/** Pods by the name of their node. No count is zero. */
export type Counts = ReadonlyMap<string, number>;

/** A term that pods have about others. Without a weight, it is required anti-affinity. */
export type Stance = Readonly<{
  term: PodAffinityTerm;
  weight: number | undefined;
  holders: Counts;
}>;

/** The things that pods hold, and that others cannot have as they like. */
export const holding = {
  port: ({ protocol, port }: HostPort) => `port ${port}/${protocol}`,
  disk: (id: string) => `disk ${id}`,
  claim: (key: string) => `claim ${key}`,
  volume: (name: string) => `volume ${name}`,
};

type Household = {
  host: Host<Housing>;
  absentee: string | undefined;
  /** Each with the record that it was read from. */
  members: Map<string, Presence & { source: unknown }>;
};

type Tally = Readonly<{ counts: Map<string, number>; includes(pod: Footprint): boolean }>;

/** Every arrival is put to each tally, so only so many of the latest are kept. */
const maxTallies = 256;

function bump<Key>(counts: Map<Key, number>, key: Key, by: number): void {
  const count = (counts.get(key) ?? 0) + by;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}

/**
 * Indexes of who is where. It is only a cache of a fleet: `follow` compares host records, which
 * never change, and reads again just those that were replaced. So it serves a fork as it does the
 * live ledger, and cannot drift from either. What it gives is valid until the next `follow`.
 */
export class Census {
  #fleet: Fleet<Housing> | undefined;
  #hosts: readonly Host<Housing>[] = [];
  readonly #households = new Map<string, Household>();
  readonly #tallies = new Map<string, Tally>();
  readonly #stances = new Map<string, Stance & { holders: Map<string, number> }>();
  readonly #holders = new MultiMap<Presence>();
  readonly #priorities = new Map<number, number>();
  #viewer: string | undefined;

  /** Takes the fleet as the `viewer` sees it, and leaves that pod out: it is never in its own way. */
  follow(fleet: Fleet<Housing>, viewer: string): this {
    if (fleet === this.#fleet && viewer === this.#viewer) return this;
    const { hosts } = fleet;
    // Leaving a bound pod out changes a household whose record may be the same.
    const isBound = fleet.hostsRunning(viewer).length > 0;
    const earlier = isBound ? [] : this.#hosts;
    for (let index = 0; index < hosts.length; index++) {
      const host = hosts[index];
      if (host && !isUnchanged(earlier[index], host)) this.#visit(host, viewer);
    }
    if (this.#households.size > hosts.length) this.#dropAllBut(fleet);
    this.#hosts = isBound ? [] : hosts.slice();
    this.#fleet = fleet;
    this.#viewer = viewer;
    return this;
  }

  /** The `key` must tell `includes` from every other test, since the counts are kept up under it. */
  count(key: string, includes: Tally["includes"]): Counts {
    const tally = this.#tallies.get(key) ?? this.#tally(includes);
    this.#tallies.delete(key);
    this.#tallies.set(key, tally);
    const [oldest] = this.#tallies.keys();
    if (oldest !== undefined && this.#tallies.size > maxTallies) this.#tallies.delete(oldest);
    return tally.counts;
  }

  get stances(): Iterable<Stance> {
    return this.#stances.values();
  }

  /** Of something named by {@link holding}. */
  holdersOf(thing: string): ReadonlySet<Presence> {
    return this.#holders.get(thing);
  }

  on(node: string): Iterable<Presence> {
    return this.#households.get(node)?.members.values() ?? [];
  }

  hasPodsBelow(priority: number): boolean {
    return [...this.#priorities.keys()].some((other) => other < priority);
  }

  #tally(includes: Tally["includes"]): Tally {
    const counts = new Map<string, number>();
    for (const { members } of this.#households.values()) {
      for (const pod of members.values()) if (includes(pod.footprint)) bump(counts, pod.node, 1);
    }
    return { counts, includes };
  }

  #visit(host: Host<Housing>, viewer: string): void {
    const { name: node, facts, promised } = host;
    const absentee = facts.pods.has(viewer) ? viewer : undefined;
    const before = this.#households.get(node);
    if (isUnchanged(before?.host, host) && before?.absentee === absentee) return;

    const members: Household["members"] = new Map();
    const enrol = (id: string, source: unknown, read: () => Footprint) => {
      if (id === absentee || members.has(id)) return;
      const known = before?.members.get(id);
      const isKnown = known && known.source === source;
      const member = isKnown ? known : { id, node, footprint: read(), source };
      members.set(id, member);
      if (!isKnown) this.#index(member, 1);
    };
    for (const [id, pod] of facts.pods) enrol(id, pod, () => pod);
    for (const hold of promised) {
      if (hold.footprint) enrol(hold.workloadId, hold.footprint, () => footprintIn(hold));
    }
    for (const [id, member] of before?.members ?? []) {
      if (members.get(id) !== member) this.#index(member, -1);
    }
    this.#households.set(node, { host, absentee, members });
  }

  #dropAllBut(fleet: Fleet): void {
    for (const [node, { members }] of this.#households) {
      if (fleet.indexOf(node) !== undefined) continue;
      for (const member of members.values()) this.#index(member, -1);
      this.#households.delete(node);
    }
  }

  #index(presence: Presence, by: 1 | -1): void {
    const { node, footprint: pod } = presence;
    for (const { counts, includes } of this.#tallies.values()) {
      if (includes(pod)) bump(counts, node, by);
    }
    bump(this.#priorities, pod.priority, by);
    for (const thing of thingsOf(pod)) this.#holders[by > 0 ? "add" : "delete"](thing, presence);
    for (const term of pod.repels ?? []) this.#takeStance(term, undefined, node, by);
    for (const { term, weight } of pod.leanings ?? []) this.#takeStance(term, weight, node, by);
  }

  #takeStance(term: PodAffinityTerm, weight: number | undefined, node: string, by: number): void {
    const key = JSON.stringify([term, weight]);
    const stance = this.#stances.get(key) ?? { term, weight, holders: new Map() };
    bump(stance.holders, node, by);
    if (stance.holders.size > 0) this.#stances.set(key, stance);
    else this.#stances.delete(key);
  }
}

/** A hold may have come back from the journal. */
export const footprintIn = (hold: Seating): Footprint => parse(footprint, hold.footprint);

function thingsOf({ ports = [], disks = [], volumeClaims = [], bookings = [] }: Footprint) {
  return [
    ...ports.map(holding.port),
    ...disks.map(({ id }) => holding.disk(id)),
    ...volumeClaims.map(holding.claim),
    ...bookings.flatMap(({ volume }) => (volume ? holding.volume(volume) : [])),
  ];
}
