import { hasReason } from "../../adapters/store/api-error.ts";
import { refOf, type Store } from "../../adapters/store/store.ts";
import { isObject, mergePatch } from "../../core/json.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import type { Write } from "./sync-plan.ts";

export class PrunedField extends Error {
  constructor() {
    super("the installed Reservation CRD drops spec.berth; install the one from `berth crds`");
  }
}

export const isPruned = ({ spec }: Resource) => !(isObject(spec) && spec.berth);

/** Resolves once the book shows the write, so that the next plan starts from it. */
export async function carryOut(
  write: Write,
  store: Store,
  book: ReservationBook,
  signal: AbortSignal,
): Promise<void> {
  signal.throwIfAborted();
  if (write.kind === "create") {
    const created = await store.create(reservationKind, write.object);
    if (!isPruned(created)) return book.written(created, signal);
    await store.delete(refOf(reservationKind, created));
    throw new PrunedField();
  }
  const { reservation } = write;
  const { resourceVersion } = reservation.metadata;
  const ref = refOf(reservationKind, reservation);
  if (write.kind === "update") {
    const metadata = { ...mergePatch(write.patch.metadata, {}), resourceVersion };
    const updated = await store.patch(ref, { ...write.patch, metadata });
    if (isPruned(updated)) throw new PrunedField();
    return book.written(updated, signal);
  }
  await store.delete(ref, resourceVersion).catch((error: unknown) => {
    if (!hasReason(error, "NotFound")) throw error;
  });
  return book.deleted(reservation, signal);
}
