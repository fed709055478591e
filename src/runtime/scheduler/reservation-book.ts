import { EventEmitter, once } from "node:events";
import { type Seat, slotOf, zoneHoldOf } from "../../core/domains/vms/slots.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { MultiMap } from "../../core/multimap.ts";
import type { Resource } from "../../core/resources/kind.ts";
import type { Reservation } from "../../core/resources/reservation.ts";

type Events = { changed: [name: string, before: Reservation | undefined] };

const echoMs = 10_000;

/** Every Reservation, each kept in the ledger as the slot or the zone hold that it is. */
export class ReservationBook extends EventEmitter<Events> {
  readonly #ledger: Ledger<unknown>;
  readonly #objects = new Map<string, Reservation>();
  readonly #byProject = new MultiMap<Reservation>();
  readonly #byCommitment = new MultiMap<Reservation>();
  readonly #seats = new Map<string, Seat>();

  constructor(ledger: Ledger<unknown>) {
    super();
    this.setMaxListeners(0);
    this.#ledger = ledger;
  }

  get all(): ReadonlyMap<string, Reservation> {
    return this.#objects;
  }

  get projects(): Iterable<string> {
    return this.#byProject.keys();
  }

  ofProject(project: string): ReadonlySet<Reservation> {
    return this.#byProject.get(project);
  }

  ofCommitment(uuid: string): ReadonlySet<Reservation> {
    return this.#byCommitment.get(uuid);
  }

  /** Where it is, or is going. */
  hostOf({ metadata, spec, status }: Reservation): string | undefined {
    return this.#seats.get(metadata.name)?.host || spec.targetHost || status?.host || undefined;
  }

  set(name: string, reservation: Reservation | undefined): void {
    const before = this.#objects.get(name);
    if (before) this.#index(before, "delete");
    if (reservation) {
      this.#objects.set(name, reservation);
      this.#index(reservation, "add");
    } else this.#objects.delete(name);
    this.#hold(name);
    this.emit("changed", name, before);
  }

  /** Holds a host from the moment of the decision. Take the seat back once the object has it. */
  seat(name: string, seat: Seat | undefined): void {
    if (seat) this.#seats.set(name, seat);
    else this.#seats.delete(name);
    this.#hold(name);
  }

  /** Resolves once the watch has brought this write, or whatever came after it. */
  async written({ metadata }: Resource): Promise<void> {
    const { name, resourceVersion, uid } = metadata;
    const version = () => Number(this.#objects.get(name)?.metadata.resourceVersion);
    let wasThere = false;
    await this.#until(name, (now) => {
      wasThere ||= now?.metadata.uid === uid;
      return version() >= Number(resourceVersion) || (wasThere && !now);
    });
  }

  /** Resolves once the watch has brought the deletion of this object, or the mark for it. */
  deleted({ metadata: { name, uid } }: Reservation): Promise<void> {
    return this.#until(
      name,
      (now) => now?.metadata.uid !== uid || !!now?.metadata.deletionTimestamp,
    );
  }

  async #until(name: string, isReached: (now: Reservation | undefined) => boolean): Promise<void> {
    if (isReached(this.#objects.get(name))) return;
    const signal = AbortSignal.timeout(echoMs);
    while (!isReached(this.#objects.get(name))) {
      if (signal.aborted) throw new Error(`the store's watch has not shown the write to ${name}`);
      await once(this, "changed", { signal }).catch(() => {});
    }
  }

  #index(reservation: Reservation, change: "add" | "delete"): void {
    const { projectID, commitmentUUID } = reservation.spec.committedResourceReservation ?? {};
    if (projectID) this.#byProject[change](projectID, reservation);
    if (commitmentUUID) this.#byCommitment[change](commitmentUUID, reservation);
  }

  #hold(name: string): void {
    const reservation = this.#objects.get(name);
    const slot = reservation && slotOf(reservation, this.#seats.get(name));
    const zoneHold = reservation && zoneHoldOf(reservation);
    if (slot) this.#ledger.putSlot(slot);
    else this.#ledger.deleteSlot(name);
    if (zoneHold) this.#ledger.putZoneHold(zoneHold);
    else this.#ledger.deleteZoneHold(name);
  }
}
