import type { World } from "../world/world.ts";
import { reasonOf } from "./books.ts";
import { checkMaintenance, checkMigration, checkUnavailable } from "./limits.ts";
import { checkLedger, checkReservations, checkTenancies, looseEnd } from "./rest.ts";
import { checkGroups, checkHosts, checkSlotFollows, checkZoneClaim } from "./room.ts";

/** Longer than any of Berth's periods and pauses between tries. */
const quietMs = 65_000;
const patienceMs = 900_000;
/** For how long Berth may take a host for down that is not any more. */
const recoveryMs = 60_000;

/** Judges each change of the cloud, the store and the journal, and then how it all ends. */
export class Checker {
  readonly #world: World;
  /** Moves whose room an evacuation was entitled to take. */
  readonly #overridden = new Set<string>();
  /** By zone hold, when Berth first said that it holds. */
  readonly #heldSince = new Map<string, number>();
  /** By VM, the host where it was in a slot when it set out for another. */
  readonly #leftSlotOn = new Map<string, string>();
  readonly #lastDown = new Map<string, number>();
  #lastWrite = { at: 0, what: "" };
  #isDue = false;
  #generations = 0;

  constructor(world: World) {
    this.#world = world;
    // Thrown at the writer, a fault of the checker would pass for one more failed call.
    const guarded = (judge) => (event) => {
      try {
        judge(event);
      } catch (error) {
        world.fail("checker error", error.stack);
      }
    };
    world.store.listeners.add(guarded((change) => this.#onWrite(change)));
    world.journal.listeners.add(guarded((batch) => this.#onCommit(batch)));
  }

  /** Call it after every step of the clock. */
  check(): void {
    const { cloud, clock } = this.#world;
    if (clock.actor !== clock.world) return;
    let generations = 0;
    for (const { name, state, status, provider } of cloud.hosts.values()) {
      generations += provider.generation;
      if (state === "down" || status === "disabled") this.#lastDown.set(name, clock.now);
    }
    if (!this.#isDue && generations === this.#generations) return;
    [this.#isDue, this.#generations] = [false, generations];
    checkHosts(this.#world, this.#counts);
    checkGroups(this.#world);
    checkMaintenance(this.#world);
  }

  onMigration(migration): void {
    checkMigration(this.#world, migration);
  }

  /** Call it when the last fault is over. */
  async awaitRest(): Promise<void> {
    const world = this.#world;
    const { clock, nova } = world;
    const deadline = clock.now + patienceMs;
    const quietAt = () => Math.max(this.#lastWrite.at, nova.lastWriteAt) + quietMs;
    while (clock.now < quietAt() || looseEnd(world)) {
      if (clock.now > deadline) {
        const open = looseEnd(world);
        return world.fail(open ? "leak" : "no rest", open ?? `it writes ${this.#lastWrite.what}`);
      }
      await clock.sleep(Math.max(quietAt() - clock.now, 5000));
    }
    checkLedger(world);
    checkReservations(world);
    checkTenancies(world, this.#leftSlotOn);
  }

  readonly #counts = (hold) =>
    hold.kind === "claim" || hold.startedAt !== undefined || !this.#overridden.has(placeOf(hold));

  #onWrite({ object }): void {
    const { kind, metadata, spec } = object;
    if (kind === "Lease") return;
    this.#wrote(`the ${kind} ${metadata.name}`);
    this.#isDue ||= kind === "Reservation" || kind === "NodeMaintenance";
    const isHeld = spec?.berth?.scope === "zone" && /Active|Short/.test(reasonOf(object));
    if (isHeld && !this.#heldSince.has(metadata.name))
      this.#heldSince.set(metadata.name, Date.now());
  }

  #onCommit({ entries, holds }): void {
    const world = this.#world;
    this.#isDue = true;
    if (entries.length > 0) this.#wrote("decisions");
    // A claim whose first commit failed comes without its decision.
    const evacuations = [...entries.map((it) => it.decision), ...holds.map((it) => it.hold)];
    for (const { host } of evacuations.filter((it) => it?.intent === "evacuate")) {
      for (const hold of world.journal.holds.values()) {
        if (hold.subject === "workload" && hold.host === host) this.#overridden.add(placeOf(hold));
      }
    }
    for (const { key, hold, before } of holds) {
      if (!key.startsWith("tenancy/")) this.#wrote(key);
      if (hold?.kind === "tenancy" && this.#leftSlotOn.get(hold.workloadId) === hold.host) {
        this.#leftSlotOn.delete(hold.workloadId);
      }
      if (hold?.kind === "tenancy" && before?.slots.length > 0 && before.host !== hold.host) {
        this.#leftSlotOn.set(hold.workloadId, before.host);
      }
      if (!hold && before?.subject === "slot") checkSlotFollows(world, before);
      if (hold?.intent === "create" && hold.madeAt !== before?.madeAt) {
        const known = [...this.#heldSince].filter(([, since]) => since < hold.madeAt);
        checkZoneClaim(world, hold, new Set(known.map(([name]) => name)), this.#counts);
      }
      const isGrant = hold?.kind === "closure" && hold.requestId && !before?.requestId;
      if (isGrant && !this.#mayBeDown(hold.host)) checkUnavailable(world, hold.host);
    }
  }

  #mayBeDown(host: string): boolean {
    const { berth, clock } = this.#world;
    const isStale = berth.schedulers.some(
      ({ ledger }) => ledger.closures.has(host) && ledger.isStale(host),
    );
    return isStale || clock.now - this.#lastDown.get(host) < recoveryMs;
  }

  #wrote(what: string): void {
    this.#lastWrite = { at: this.#world.clock.now, what };
  }
}

const placeOf = ({ requestId, workloadId, host }) => `${requestId}/${workloadId}/${host}`;
