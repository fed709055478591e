import type { Journal } from "../../adapters/journal/journal.ts";
import type { Store } from "../../adapters/store/store.ts";
import { type Appraisal, allOf } from "../../core/domains/vms/moving/appraisal.ts";
import { leaving } from "../../core/domains/vms/moving/leaving.ts";
import {
  inError,
  lasting,
  mobilityOf,
  type Obstacle,
  passing,
  type ServerState,
} from "../../core/domains/vms/moving/mobility.ts";
import { basicMovePipeline, forMoves } from "../../core/domains/vms/moving/pipeline.ts";
import { leavingSlot } from "../../core/domains/vms/moving/slot.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Slot, WorkloadHold } from "../../core/ledger/holds.ts";
import type { Blocker, Breathe, Movable } from "../../core/planner/plan.ts";
import { findCondition } from "../../core/resources/fields.ts";
import {
  type Hypervisor,
  hypervisorKind,
  serviceCondition,
} from "../../core/resources/hypervisor.ts";
import { mapFew } from "../../core/turns.ts";
import type { ReservationBook } from "../scheduler/reservation-book.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { breather } from "../timing.ts";
import type { CloudWitness } from "./cloud-witness.ts";
import { lastRequestOf } from "./last-request.ts";
import { memo } from "./memo.ts";
import { sightInCloud, sightOnHost } from "./sighting.ts";

export type SurveyOptions = Readonly<{
  signal: AbortSignal;
  /** Consent to move a running VM cold, and so to restart it, where it cannot move live. */
  allowCold?: boolean | undefined;
  /** Goes by the hosts' reports and the journal alone, where there are too many VMs to ask about. */
  sparesCloud?: boolean | undefined;
}>;

/** All that is on a host, or promised there. */
export type HostAppraisal = Readonly<{
  /** VMs and reserved slots. */
  items: readonly Movable<VmTerms>[];
  /** The VMs among the items that move cold. */
  cold: ReadonlySet<string>;
  blockers: readonly Blocker[];
  /** Blockers that end by themselves: what is being built or moved, or is still to arrive. */
  passing: readonly Blocker[];
}>;

export type Sources = Readonly<{
  scheduler: Scheduler<VmTerms>;
  store: Store;
  journal: Journal;
  reservations: Pick<ReservationBook, "all">;
  /** For what names no pipeline, or one that is gone. */
  pipelines: Readonly<Record<"vms" | "slots", string>>;
}>;

type Parts = Sources &
  Readonly<{ witness: CloudWitness | undefined; objectOf(host: string): string }>;

const lingering = passing(
  "lingering",
  "is still charged to this host, though Nova has no such server there",
);

/** The appraisals for one plan. A call rejects if a source cannot be read. */
export class Survey {
  readonly #parts: Parts;
  readonly #options: SurveyOptions;
  readonly #breathe: Breathe;
  readonly #hypervisors = memo<Hypervisor | undefined>();

  constructor(parts: Parts, options: SurveyOptions) {
    this.#parts = parts;
    this.#options = options;
    this.#breathe = breather(options.signal);
  }

  /** Leaves out the VMs and slots that `isSettled` names, such as those with a move already. */
  async host(host: string, isSettled = (_id: string) => false): Promise<HostAppraisal> {
    const { ledger } = this.#parts.scheduler;
    const listed = (await this.#parts.witness?.serversOn(host)) ?? [];
    const reported = () => ledger.reportOf(host)?.workloads ?? new Map<string, unknown>();
    const arriving = ledger
      .promisesOn(host)
      .holds.filter(isArriving)
      .map((it) => it.workloadId);
    const ids = [...new Set([...reported().keys(), ...arriving, ...listed.map(({ id }) => id)])];
    const open = ids.filter((id) => !isSettled(id));
    const all = await mapFew(open, 4, async (id) => {
      const appraisal = await this.vm(id, host);
      if (appraisal.kind !== "gone") return appraisal;
      // The host would never be seen empty, or be seen so too early.
      const obstacle = reported().has(id)
        ? lingering
        : unreported(listed.find((it) => it.id === id));
      return obstacle ? blocked(id, host, obstacle) : appraisal;
    });
    for (const slot of ledger.promisesOn(host).slots) {
      if (!isSettled(slot.id)) all.push(this.#slot(slot, host));
    }
    const movable = all.filter((it) => it.kind === "movable");
    const stuck = all.filter((it) => it.kind === "blocked");
    return {
      items: movable.map(({ item }) => item),
      cold: new Set(
        movable.flatMap(({ item, manner }) => (manner === "cold" ? item.workload.id : [])),
      ),
      blockers: stuck.flatMap(({ blocker, isPassing }) => (isPassing ? [] : blocker)),
      passing: stuck.flatMap(({ blocker, isPassing }) => (isPassing ? blocker : [])),
    };
  }

  /** A planned move of the VM off this host is no obstacle, so its mover may ask again. */
  async vm(id: string, host: string): Promise<Appraisal> {
    const { scheduler, journal, witness } = this.#parts;
    const { allowCold = false } = this.#options;
    const [last, hypervisor] = await Promise.all([
      lastRequestOf(journal, id),
      this.#hypervisor(host),
    ]);
    await this.#breathe();
    const { ledger } = scheduler;
    const claim = ledger.claims.get(id);
    if (claim?.host === host || ledger.moves.get(id)?.host === host) {
      return blocked(id, host, passing("arriving", "is still on its way to this host"));
    }
    const source = ledger.reportOf(host);
    if (!source?.workloads.has(id)) return { kind: "gone" };
    if (claim) return blocked(id, host, passing("busy", `is on its way to ${claim.host}`));
    const service = findCondition(hypervisor?.status, serviceCondition);
    if (service?.reason === "Down" || service?.reason === "ForcedDown") {
      return blocked(
        id,
        host,
        lasting("source-down", "can only be evacuated: its compute service is down"),
      );
    }

    const sighting = witness
      ? await sightInCloud(witness, id, source, last?.vm)
      : sightOnHost(hypervisor, id, source, last?.vm);
    if (!sighting) return { kind: "gone" };
    if ("code" in sighting) return blocked(id, host, sighting);
    const manner = mobilityOf(sighting.portrait.vm, sighting.state, allowCold);
    if (typeof manner !== "string") return blocked(id, host, manner);
    const { vm, unchecked } = leaving(source, sighting.portrait, manner);
    const checks = (await witness?.checksFor(vm, source, manner)) ?? [];
    const pipeline = this.#pipeline(last?.pipeline, "vms");
    const item = { workload: vm, source: host, pipeline, ...allOf([{ unchecked }, ...checks]) };
    return { kind: "movable", item: { ...item, subject: "workload" }, manner };
  }

  /**
   * The VMs of a host as they would be evacuated if it failed. What keeps a VM from migrating is
   * then no obstacle, and its failover reservations are open to it.
   */
  async evacuees(host: string): Promise<Pick<HostAppraisal, "items" | "blockers">> {
    const { scheduler, journal, witness } = this.#parts;
    const source = scheduler.ledger.reportOf(host);
    const [items, blockers]: [Movable<VmTerms>[], Blocker[]] = [[], []];
    if (!source?.workloads.size) return { items, blockers };
    const [hypervisor] = await Promise.all([this.#hypervisor(host), witness?.serversOn(host)]);
    for (const id of source.workloads.keys()) {
      const last = await lastRequestOf(journal, id);
      await this.#breathe();
      const inCloud = witness && (await sightInCloud(witness, id, source, last?.vm));
      const sighting =
        inCloud && "portrait" in inCloud ? inCloud : sightOnHost(hypervisor, id, source, last?.vm);
      if ("code" in sighting) {
        blockers.push({ workload: id, host, code: sighting.code, message: sighting.message });
        continue;
      }
      const { vm, unchecked } = leaving(source, sighting.portrait, "cold");
      const workload = { ...vm, intent: "evacuate" } as const;
      const pipeline = this.#pipeline(last?.pipeline, "vms");
      items.push({ workload, source: host, pipeline, subject: "workload", unchecked });
    }
    return { items, blockers };
  }

  #slot({ id, hosts, workloadId }: Slot, host: string): Appraisal {
    const { scheduler, reservations } = this.#parts;
    const [reservation, source] = [reservations.all.get(id), scheduler.ledger.reportOf(host)];
    if (!reservation || !source) return { kind: "gone" };
    if (workloadId !== undefined) {
      return blocked(
        id,
        host,
        passing("arriving", `keeps room for ${workloadId}, which is on its way`),
      );
    }
    if (hosts.length > 1)
      return blocked(id, host, passing("busy", `is moving between ${hosts.join(" and ")}`));
    const pipeline = this.#pipeline(reservation.spec.berth?.pipeline, "slots");
    return {
      kind: "movable",
      item: { ...leavingSlot(reservation, source), pipeline },
      manner: "live",
    };
  }

  #pipeline(name: string | undefined, use: keyof Sources["pipelines"]) {
    const { pipelines } = this.#parts.scheduler;
    const fallback = this.#parts.pipelines[use];
    return forMoves(
      pipelines.find(name ?? fallback) ?? pipelines.find(fallback) ?? basicMovePipeline,
    );
  }

  #hypervisor(host: string): Promise<Hypervisor | undefined> {
    const { store, objectOf } = this.#parts;
    return this.#hypervisors(host, async () => {
      const object = await store.get({ kind: hypervisorKind, name: objectOf(host) });
      return object && hypervisorKind.schema.parse(object);
    });
  }
}

/** A server in ERROR may have lost its allocation and its guest, and so never be reported. */
function unreported(server: ServerState | undefined): Obstacle | undefined {
  if (server?.status === "ERROR") return inError;
  return server && passing("arriving", "is on this host according to Nova, and not yet reported");
}

const isArriving = (hold: WorkloadHold) =>
  hold.kind === "claim" || (hold.kind === "move" && hold.subject === "workload");

function blocked(workload: string, host: string, { isPassing, ...why }: Obstacle): Appraisal {
  return { kind: "blocked", blocker: { workload, host, ...why }, isPassing };
}
