import type { Nova } from "../../adapters/openstack/nova.ts";
import { amountOf } from "../../core/ledger/amounts.ts";
import type { Move } from "../../core/ledger/holds.ts";
import type { Blocker } from "../../core/planner/plan.ts";
import { describeBlockers } from "../../core/planner/plan.ts";
import type { MoveProgress, NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { tally } from "../../core/text.ts";
import { pause } from "../../runtime/timing.ts";
import { disabledByBerth, disableService } from "./compute-service.ts";
import type { Machine } from "./machines.ts";
import type { MoveRecords } from "./move-records.ts";
import { done, type Progress } from "./progress.ts";
import type { Prover } from "./prover.ts";
import { isHandedOver, planIdOf, reasonOf } from "./request.ts";
import type { Job, Side } from "./side.ts";

export type Restraints = Readonly<{
  /** What the mover waits for before it moves anything. */
  ban: string | undefined;
  isLeftToOperator(host: string): boolean;
}>;

type Parts = Restraints &
  Readonly<{
    prover: Prover;
    records: MoveRecords;
    nova: Nova | undefined;
    /** Whether Berth may write to OpenStack. */
    allowsMoves: boolean;
    waiting(): readonly Machine[];
  }>;

const reopeningMs = 10_000;

/** Why Berth does not move a host's VMs itself. */
export function hindranceOn(host: string, { ban, isLeftToOperator }: Restraints) {
  if (!isLeftToOperator(host)) return ban && `move the VMs yourself, as Berth waits for ${ban}`;
  return `${host} has spec.maintenance or is evicting, so its VMs are left to the hypervisor operator`;
}

/** Empties a hypervisor: it keeps a move held for each VM, and the mover does the rest. */
export class HypervisorSide implements Side {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async close({ request, machine: { hypervisor }, signal }: Job): Promise<void> {
    const { nova, allowsMoves, isLeftToOperator } = this.#parts;
    if (!hypervisor || !nova || !allowsMoves || isLeftToOperator(hypervisor.host)) return;
    await disableService(nova, hypervisor.host, reasonOf(request), signal);
  }

  async reopen({ machine: { hypervisor }, signal }: Job): Promise<void> {
    if (hypervisor) await this.reclaim(hypervisor.host, signal);
  }

  async reclaim(host: string, signal: AbortSignal): Promise<void> {
    const { nova, allowsMoves, prover } = this.#parts;
    const service = nova && (await disabledByBerth(nova, host, signal));
    if (!nova || service === undefined) return;
    if (!allowsMoves) {
      throw new Error(
        `enable the compute service of ${host} yourself, or give Berth --allow-moves`,
      );
    }
    await nova.setService(service, undefined, signal);
    // The next plan should find this empty host open, and the ledger learns that from Nova.
    const until = Date.now() + reopeningMs;
    while (prover.ledger.reportOf(host)?.closed && Date.now() < until && !signal.aborted) {
      await pause(50, signal);
    }
  }

  async drain(job: Job): Promise<Progress> {
    const { request, machine } = job;
    const host = machine.hypervisor?.host;
    if (host === undefined) return done;
    await this.#letStart(job);
    const { blockers, unchecked } = await this.#planTheRest(job);
    await this.#letStart(job);
    const left = await this.inspect(job);
    const stuck = [...(left.blockers ?? []), ...blockers];
    const hasVms = this.#vmsOn(host).length > 0;
    const hindrance = hindranceOn(host, this.#parts);
    // Under an override, a reservation with no other place stays where it is.
    const causes = hasVms || !request.spec.berth?.skipFitCheck ? stuck : [];
    const waitsFor = [
      ...left.waitsFor,
      ...(hindrance && hasVms ? [hindrance] : []),
      ...(causes.length > 0 ? [describeBlockers(causes)] : []),
    ];
    return { ...left, waitsFor, blockers: stuck, unchecked };
  }

  async inspect({ request, machine: { hypervisor }, signal }: Job): Promise<Progress> {
    if (!hypervisor) return done;
    const { host } = hypervisor;
    const vms = this.#vmsOn(host);
    // A host that is worked on falls silent, and that is no reason to doubt that it is empty.
    const isWorkedOn = isHandedOver(request);
    const slots = this.#movesOf(request).filter((it) => this.#isSlotToMove(it));
    const waitsFor = [
      ...(vms.length > 0 ? [`${tally(vms, "VM")} to leave`] : []),
      ...(slots.length > 0 ? [`${tally(slots.map(idOf), "reservation")} to move`] : []),
    ];
    const doubt = waitsFor.length === 0 && !isWorkedOn && (await this.#doubtAbout(host, signal));
    const blockers = [...this.#parts.records.of(planIdOf(request)).values()]
      .filter(({ ending, workload }) => ending === "Failed" && vms.includes(workload))
      .map(({ workload, name, message }): Blocker => {
        const advice = `to try again, delete the Descheduling ${name}`;
        return { workload, host, code: "move-failed", message: `${message}; ${advice}` };
      });
    return {
      waitsFor: doubt ? [doubt] : waitsFor,
      moves: this.#progressOf(request, vms),
      blockers,
    };
  }

  /** Why a host that lists no VM may still have one. */
  async #doubtAbout(host: string, signal: AbortSignal): Promise<string | undefined> {
    const { nova, prover } = this.#parts;
    if (nova) {
      const servers = (await nova.servers({ host }, signal)).filter((it) => it.host === host);
      return (
        servers[0] &&
        `Nova lists ${tally(
          servers.map((it) => it.id),
          "server",
        )} on ${host}`
      );
    }
    const report = prover.ledger.reportOf(host);
    if (report?.state !== "live" || prover.ledger.isStale(host)) {
      return `${host} has no current figures, so it is not seen empty`;
    }
    const isInUse = amountOf(report.used, "memory") > 0;
    return isInUse ? `${host} lists no instance, but has memory allocated` : undefined;
  }

  /** Finds a place for what has no move: it came late, or had no place at the grant. */
  async #planTheRest({ request, machine, signal }: Job) {
    const { prover, records, waiting } = this.#parts;
    const known = records.of(planIdOf(request));
    const proof = await prover.rehearse().empty({
      ...{ machine, spec: request.spec, lastResort: waiting(), signal },
      isSettled: (id) =>
        (known.has(id) && known.get(id)?.ending !== "Succeeded") ||
        prover.ledger.view().hostsRunning(id).length > 1,
    });
    const hold = proof?.moves.length ? proof.recheck(request, false) : undefined;
    if (typeof hold === "string") throw new Error(`the fleet has changed under a plan: ${hold}`);
    await hold?.();
    const unchecked = proof?.moves.flatMap((it) => it.unchecked) ?? [];
    return { blockers: proof?.blockers ?? [], unchecked };
  }

  async #letStart({ request, signal }: Job): Promise<void> {
    signal.throwIfAborted();
    const paused = this.#movesOf(request).filter(({ isPaused }) => isPaused);
    if (paused.length === 0) return;
    await this.#parts.prover.amend((ledger) => {
      for (const move of paused) ledger.hold({ ...move, isPaused: false });
    });
  }

  #progressOf(request: NodeMaintenance, vms: readonly string[]): MoveProgress[] {
    const records = this.#parts.records.of(planIdOf(request));
    const progress = new Map<string, MoveProgress>();
    for (const { workload, subject, to } of request.status?.berth?.moves ?? []) {
      const record = records.get(workload);
      const hasLeft = !vms.includes(workload);
      const state = hasLeft ? "done" : record?.ending === "Failed" ? "failed" : undefined;
      if (state) progress.set(workload, { workload, subject, to: record?.newHost ?? to, state });
    }
    for (const { workloadId: workload, subject, host, startedAt } of this.#movesOf(request)) {
      const hasLeft = subject === "workload" && !vms.includes(workload);
      const state = hasLeft ? "done" : startedAt === undefined ? "held" : "moving";
      progress.set(workload, { workload, subject, to: host, state });
    }
    return [...progress.values()];
  }

  /** A failover slot is not Berth's to move. Its room stays held elsewhere until the end. */
  #isSlotToMove({ subject, workloadId, host }: Move): boolean {
    const { slots } = this.#parts.prover.ledger.promisesOn(host);
    return subject === "slot" && slots.some(({ id, standby }) => id === workloadId && !standby);
  }

  #movesOf(request: NodeMaintenance): Move[] {
    const plan = planIdOf(request);
    return [...this.#parts.prover.ledger.moves.values()].filter((it) => it.requestId === plan);
  }

  /** With those that are still to arrive. */
  #vmsOn(host: string): string[] {
    const { ledger } = this.#parts.prover;
    const coming = ledger
      .promisesOn(host)
      .holds.filter((it) => it.kind === "claim" || (it.kind === "move" && it.startedAt));
    return [...new Set([...(ledger.reportOf(host)?.workloads.keys() ?? []), ...coming.map(idOf)])];
  }
}

const idOf = ({ workloadId }: Pick<Move, "workloadId">) => workloadId;
