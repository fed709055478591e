import type { Journal } from "../../adapters/journal/journal.ts";
import type { Store } from "../../adapters/store/store.ts";
import {
  type Appraisal,
  blocked,
  type Manner,
  waiting,
} from "../../core/domains/vms/moving/appraisal.ts";
import { isSameSize, leaving } from "../../core/domains/vms/moving/moving-vm.ts";
import { basicMovePipeline, forMoves } from "../../core/domains/vms/moving/pipeline.ts";
import { reportedShape } from "../../core/domains/vms/moving/reported-vm.ts";
import { plainVm, type VmTerms } from "../../core/domains/vms/vm.ts";
import type { Blocker, Movable } from "../../core/planner/plan.ts";
import { type Hypervisor, hypervisorKind } from "../../core/resources/hypervisor.ts";
import type { Scheduler } from "../scheduler/scheduler.ts";
import { lastRequestOf } from "./last-request.ts";

export type SurveyOptions = Readonly<{
  signal: AbortSignal;
  /** Consent to move a running VM cold, and so to restart it, where it cannot move live. */
  allowCold?: boolean | undefined;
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

type Parts = Readonly<{
  scheduler: Scheduler<VmTerms>;
  store: Store;
  journal: Journal;
  pipeline: string;
  objectOf(host: string): string;
}>;

/** The appraisals for one plan. A call rejects if a source cannot be read. */
export class Survey {
  readonly #parts: Parts;
  readonly #options: SurveyOptions;
  readonly #hypervisors = new Map<string, Promise<Hypervisor | undefined>>();

  constructor(parts: Parts, options: SurveyOptions) {
    this.#parts = parts;
    this.#options = options;
  }

  /** Leaves out the VMs and slots that `isSettled` names, such as those with a move already. */
  async host(host: string, isSettled = (_id: string) => false): Promise<HostAppraisal> {
    const { ledger } = this.#parts.scheduler;
    const arriving = ledger.promisesOn(host).holds.filter(({ kind }) => kind !== "tenancy");
    const ids = new Set([
      ...(ledger.reportOf(host)?.workloads.keys() ?? []),
      ...arriving.map((hold) => hold.workloadId),
    ]);
    const all = await Promise.all(
      [...ids].flatMap((id) => (isSettled(id) ? [] : this.vm(id, host))),
    );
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
    const { scheduler, journal, pipeline } = this.#parts;
    const [last, hypervisor] = await Promise.all([
      lastRequestOf(journal, id),
      this.#hypervisor(host),
    ]);
    this.#options.signal.throwIfAborted();
    const { ledger, pipelines } = scheduler;
    const where = { workload: id, host };
    const claim = ledger.claims.get(id);
    if (claim?.host === host || ledger.moves.get(id)?.host === host) {
      return waiting(where, "arriving", "is still on its way to this host");
    }
    const report = ledger.reportOf(host);
    if (!report?.workloads.has(id)) return { kind: "gone" };
    if (claim) return waiting(where, "busy", `is on its way to ${claim.host}`);

    const reported = reportedShape(report, id);
    const shape = last && (!reported || isSameSize(last.vm, reported)) ? last.vm : reported;
    if (!shape) return blocked(where, "no-size", "has no known size, so no place can be proven");
    const { status } = hypervisor ?? {};
    const { flavor = "", project } = status?.berth?.servers?.find((it) => it.id === id) ?? {};
    const { resources, storage, cells } = shape;
    const known = {
      ...(last?.vm ?? { ...plainVm(id, resources), flavor, project }),
      resources,
      storage,
      cells,
    };
    if (known.group?.policy === "affinity") {
      return blocked(where, "affinity-group", "is in an affinity group, which cannot be parted");
    }
    const isStopped = status?.instances?.find((it) => it.id === id)?.active === false;
    const manner: Manner = isStopped ? "cold" : "live";
    const gaps = last ? [] : ["its traits and its group: no request of it is on record"];
    const { vm, unchecked } = leaving(report, { vm: known, unchecked: gaps }, manner);
    const own = pipelines.find(last?.pipeline ?? pipeline) ?? pipelines.find(pipeline);
    const steps = forMoves(own ?? basicMovePipeline);
    const item = {
      workload: vm,
      source: host,
      pipeline: steps,
      subject: "workload",
      unchecked,
    } as const;
    return { kind: "movable", item, manner };
  }

  #hypervisor(host: string): Promise<Hypervisor | undefined> {
    const { store, objectOf } = this.#parts;
    const read =
      this.#hypervisors.get(host) ??
      store
        .get({ kind: hypervisorKind, name: objectOf(host) })
        .then((it) => it && hypervisorKind.schema.parse(it));
    this.#hypervisors.set(host, read);
    return read;
  }
}
