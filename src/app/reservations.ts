import { OpenStack } from "../adapters/openstack/client.ts";
import { Nova } from "../adapters/openstack/nova.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import { flavorCatalog } from "../features/reservations/flavors.ts";
import { meterReservations } from "../features/reservations/metrics.ts";
import { ReservationReconciler } from "../features/reservations/reconciler.ts";
import { standingRoutes } from "../features/reservations/standing-routes.ts";
import { SyncReport } from "../features/reservations/sync-report.ts";
import { CommitmentSyncer } from "../features/reservations/syncer.ts";
import type { ReservationBook } from "../runtime/scheduler/reservation-book.ts";
import type { Scheduler } from "../runtime/scheduler/scheduler.ts";
import { type Assembly, isRunning, type Site } from "./assembly.ts";
import { isShadowing } from "./settings/schema.ts";

type Vms = Readonly<{ scheduler: Scheduler<VmTerms>; reservations: ReservationBook }>;

/** The reconciler that places Reservations, and the syncer that makes them from Limes. */
export function assembleReservations(site: Site, { scheduler, reservations: book }: Vms) {
  const { settings, cloud, store, metrics, log } = site;
  meterReservations(metrics, book);
  const limes = settings.limes ? new SyncReport(metrics, log) : undefined;

  async function reconcile(signal: AbortSignal): Promise<void> {
    const client = cloud && new OpenStack(cloud);
    const flavors = client && flavorCatalog(new Nova(client), signal);
    const pipeline = settings.reservationPipeline;
    await new ReservationReconciler(
      { store, scheduler, book, pipeline, flavors, log },
      signal,
    ).run();
    client?.close();
  }

  async function sync(signal: AbortSignal): Promise<void> {
    if (!cloud || !limes) return;
    const everyMs = settings.limesSeconds * 1000;
    const parts = { cloud, store, ledger: scheduler.ledger, book, everyMs, report: limes, log };
    await new CommitmentSyncer(parts, signal).run();
  }

  const run = (signal: AbortSignal) => Promise.all([reconcile(signal), sync(signal)]);
  const assembly: Assembly = {
    routes: standingRoutes(book),
    controllers: placesReservations(site) ? { reservations: run } : {},
  };
  return { ...assembly, limes };
}

/** In shadow mode another scheduler has the say, and may be placing them itself. */
export function placesReservations(site: Site): boolean {
  return isRunning(site, "reservations") && !isShadowing(site.settings);
}
