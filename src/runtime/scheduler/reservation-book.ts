import { EventEmitter, once } from "node:events";
import { Deadline } from "../../adapters/kubernetes/deadline.ts";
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
  written({ metadata }: Resource, signal: AbortSignal): Promise<void> {
    const { name, resourceVersion, uid } = metadata;
    let wasThere = false;
    return this.#until(name, signal, (now) => {
      wasThere ||= now?.uid === uid;
      return now ? Number(now.resourceVersion) >= Number(resourceVersion) : wasThere;
    });
  }

  /** Resolves once the watch has brought the deletion of this object, or the mark for it. */
  deleted({ metadata: { name, uid } }: Reservation, signal: AbortSignal): Promise<void> {
    return this.#until(name, signal, (now) => now?.uid !== uid || !!now?.deletionTimestamp);
  }

  async #until(
    name: string,
    signal: AbortSignal,
    isReached: (now: Reservation["metadata"] | undefined) => boolean,
  ): Promise<void> {
    const isThere = () => isReached(this.#objects.get(name)?.metadata);
    if (isThere()) return;
    const deadline = new Deadline(echoMs, signal);
    try {
      while (!isThere()) await once(this, "changed", { signal: deadline.signal });
    } catch (cause) {
      throw new Error(`the store's watch has not shown the write to ${name}`, { cause });
    } finally {
      deadline.end();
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
