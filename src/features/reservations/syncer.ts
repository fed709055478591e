import { OpenStack } from "../../adapters/openstack/client.ts";
import type { Cloud } from "../../adapters/openstack/cloud.ts";
import type { Project } from "../../adapters/openstack/limes.ts";
import type { Store } from "../../adapters/store/store.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { accountOf } from "../../core/ledger/workload.ts";
import { MultiMap } from "../../core/multimap.ts";
import { messageOf } from "../../core/problems.ts";
import { type Reservation, termOf } from "../../core/resources/reservation.ts";
import { mapFew } from "../../core/turns.ts";
import type { Log } from "../../runtime/log.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { ReservationBook } from "../../runtime/scheduler/reservation-book.ts";
import { breather, repeat } from "../../runtime/timing.ts";
import { type Listing, readLimes } from "./limes-reader.ts";
import { Occupancy, type Stray } from "./occupancy.ts";
import { isFromLimes, planSync, type Write, writeOrder } from "./sync-plan.ts";
import type { SyncReport } from "./sync-report.ts";
import { carryOut, PrunedField } from "./sync-writes.ts";

type Parts = Readonly<{
  cloud: Cloud;
  store: Store;
  ledger: Ledger<unknown>;
  book: ReservationBook;
  everyMs: number;
  report: SyncReport;
  log: Log;
}>;

const lookMs = 250;

/**
 * Keeps Reservations in step with Limes, for one term of office. Limes is read now and then, and a
 * project is looked at again whenever its VMs or its reservations change.
 */
export class CommitmentSyncer {
  readonly #parts: Parts;
  readonly #signal: AbortSignal;
  readonly #loop: ReconcileLoop;
  readonly #occupancy: Occupancy;
  /** Each project's last good answer, the newest last. */
  readonly #listings = new Map<string, Listing>();
  /** Whose each commitment is, by the newest answer that has it. */
  #owners = new Map<string, string>();
  readonly #straysByHost = new Map<string, readonly Stray[]>();
  readonly #straysByAccount = new MultiMap<Stray>();
  /** The projects that have commitments, by account. */
  #committed = new Map<string, string>();

  constructor(parts: Parts, signal: AbortSignal) {
    this.#parts = parts;
    this.#signal = signal;
    this.#loop = new ReconcileLoop("commitments", (it) => this.#reconcile(it), parts.log, 4);
    this.#occupancy = new Occupancy(parts.ledger, signal);
  }

  async run(): Promise<void> {
    const { book, everyMs, report } = this.#parts;
    const cloud = new OpenStack(this.#parts.cloud);
    const notice = (name: string, before: Reservation | undefined) => {
      const now = book.all.get(name);
      if (now?.metadata.generation === before?.metadata.generation) return;
      for (const it of [before, now]) {
        const project = it?.spec.committedResourceReservation?.projectID;
        if (project) this.#loop.markAfter(project, lookMs);
      }
    };
    book.on("changed", notice);
    await Promise.all([
      this.#loop.run(this.#signal),
      repeat(everyMs, this.#signal, () => this.#sync(cloud)),
      repeat(lookMs, this.#signal, () => this.#followVms()),
    ]);
    book.off("changed", notice);
    cloud.close();
    report.reset();
  }

  async #sync(cloud: OpenStack): Promise<void> {
    const { book, everyMs, report } = this.#parts;
    const began = performance.now();
    const timeoutMs = Math.min(Math.max(everyMs, 2000), 30_000);
    const read = () =>
      readLimes({ cloud, holders: this.#holders(), timeoutMs, signal: this.#signal });
    let failures: readonly string[];
    try {
      const first = await read();
      // A commitment that changes hands between two projects' answers is in neither of them.
      const second = this.#losesAny(first.listings) ? await read() : undefined;
      this.#take([...first.listings, ...(second?.listings ?? [])]);
      ({ failures } = second ?? first);
    } catch (error) {
      if (this.#signal.aborted) return;
      failures = [`the list of flavors: ${messageOf(error)}`];
    }
    const listed = [...this.#listings.keys()].flatMap((project) => this.#listedFor(project));
    report.synced({ listed, failures, seconds: (performance.now() - began) / 1000 });
    for (const project of [...this.#committed.values(), ...book.projects]) this.#loop.mark(project);
  }

  #holders(): Project[] {
    const { book } = this.#parts;
    return [...book.projects].flatMap((id) => {
      const any = [...book.ofProject(id)].find(isFromLimes);
      const domain = any?.spec.committedResourceReservation?.domainID;
      return domain ? [{ id, domain }] : [];
    });
  }

  /** Whether these answers would end a commitment before its time. */
  #losesAny(listings: ReadonlyMap<string, Listing>): boolean {
    const { book, ledger } = this.#parts;
    const listed = new Set([...listings.values()].flatMap((it) => it.listed.map((it) => it.uuid)));
    return [...listings.keys()].some((project) =>
      [...book.ofProject(project)].filter(isFromLimes).some((reservation) => {
        const uuid = reservation.spec.committedResourceReservation?.commitmentUUID;
        return uuid && !listed.has(uuid) && termOf(reservation).endsAt > ledger.now;
      }),
    );
  }

  #take(answers: readonly (readonly [string, Listing])[]): void {
    for (const [project, listing] of answers) {
      this.#listings.delete(project);
      this.#listings.set(project, listing);
    }
    const listed = [...this.#listings].flatMap(([project, it]) =>
      it.listed.map(({ uuid }) => [uuid, project] as const),
    );
    this.#owners = new Map(listed);
    this.#committed = new Map(listed.map(([, project]) => [accountOf(project), project]));
  }

  #listedFor(project: string) {
    const listed = this.#listings.get(project)?.listed ?? [];
    return listed.filter(({ uuid }) => this.#owners.get(uuid) === project);
  }

  /** Marks the projects that have a VM outside their slots, if one of their hosts has changed. */
  async #followVms(): Promise<void> {
    const { ledger, book } = this.#parts;
    const breathe = breather();
    const accounts = new Set<string>();
    for (const host of this.#occupancy.takeChanged()) {
      await breathe();
      for (const { account } of this.#findStraysOn(host)) accounts.add(account);
      for (const { id } of ledger.promisesOn(host).slots) {
        const project = book.all.get(id)?.spec.committedResourceReservation?.projectID;
        if (project) accounts.add(accountOf(project));
      }
    }
    for (const account of accounts) {
      const project = this.#committed.get(account);
      if (project && this.#straysByAccount.get(account).size > 0) this.#loop.mark(project);
    }
  }

  #findStraysOn(host: string): readonly Stray[] {
    for (const it of this.#straysByHost.get(host) ?? [])
      this.#straysByAccount.delete(it.account, it);
    const strays = this.#occupancy.straysOn(host);
    for (const it of strays) this.#straysByAccount.add(it.account, it);
    if (strays.length > 0) this.#straysByHost.set(host, strays);
    else this.#straysByHost.delete(host);
    return strays;
  }

  async #reconcile(project: string): Promise<void> {
    const { store, book, report } = this.#parts;
    const writes = this.#plan(project);
    try {
      for (const kind of writeOrder) {
        const ofKind = writes.filter((it) => it.kind === kind);
        await mapFew(ofKind, 8, async (write) => {
          await carryOut(write, store, book, this.#signal);
          report.wrote(write.kind);
        });
      }
    } catch (error) {
      if (error instanceof PrunedField) report.refuse(error.message);
      else throw error;
    }
  }

  #plan(project: string): Write[] {
    const { book, ledger, report } = this.#parts;
    if (report.isRefusing) return [];
    const { now } = ledger;
    const listing = this.#listings.get(project);
    const listed = this.#listedFor(project);
    const isOurs = ({ spec }: Reservation) =>
      (this.#owners.get(spec.committedResourceReservation?.commitmentUUID ?? "") ?? project) ===
      project;
    const arriving = listed.flatMap(({ uuid }) => [...book.ofCommitment(uuid)]);
    const reservations = [...new Set([...book.ofProject(project), ...arriving])]
      .filter(isFromLimes)
      .filter(isOurs);
    if (!listing) {
      const ended = reservations.filter((it) => termOf(it).endsAt <= now);
      return ended.map((reservation) => ({ kind: "delete", reservation }));
    }
    const times = listed.flatMap((it) => (it.kind === "skipped" ? [] : [it.startsAt, it.endsAt]));
    const next = Math.min(...times.filter((time) => time > now));
    if (Number.isFinite(next)) this.#loop.markAfter(project, next - now + lookMs);

    // The index may be a moment old, and a slot must not be put around a VM that has one.
    const account = accountOf(project);
    const hosts = new Set([...this.#straysByAccount.get(account)].map((it) => it.host));
    for (const host of hosts) this.#findStraysOn(host);
    return planSync({
      ...{ project, listed, listedAt: listing.at, reservations, now },
      vacantIn: (it) => this.#occupancy.vacantIn(it.metadata.name, book.hostOf(it)),
      strays: [...this.#straysByAccount.get(account)],
      isNameTaken: (name) => book.all.has(name),
    });
  }
}
