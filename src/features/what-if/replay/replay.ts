import { VmKnowledgeBase } from "../../../core/domains/vms/knowledge.ts";
import { plainVm, type Vm, type VmHostFacts, type VmTerms } from "../../../core/domains/vms/vm.ts";
import type { Domain } from "../../../core/engine/domain.ts";
import type { ReasonCount } from "../../../core/engine/explanation.ts";
import type { Pipeline } from "../../../core/engine/pipeline.ts";
import { place } from "../../../core/engine/place.ts";
import { type Offer, requestFor } from "../../../core/engine/request.ts";
import { amountOf } from "../../../core/ledger/amounts.ts";
import type { Seating } from "../../../core/ledger/holds.ts";
import { Ledger } from "../../../core/ledger/ledger.ts";
import { type Load, PlayedFleet } from "./played-fleet.ts";
import type { Trace, TraceVm } from "./trace.ts";

/** A refused VM has no host. */
export type Outcome = Readonly<{ id: string; host: string | undefined; cells: readonly number[] }>;

/** The fleet once everything of one moment has happened, with the refusals so far. */
export type Moment = Load & Readonly<{ time: number; refused: number }>;

export type Run = Readonly<{
  pipeline: string;
  /** In the order of arrival. */
  outcomes: readonly Outcome[];
  /** Each time at which a VM came or went, from the first arrival to the last. */
  moments: readonly Moment[];
  peakOvercommit: Readonly<{ cpu: number; memory: number }>;
  firstRefusal: Readonly<{ id: string; reasons: readonly ReasonCount[] }> | undefined;
  /** By weigher, why it was first left out. */
  failures: ReadonlyMap<string, string>;
}>;

export type ReplayOptions = Readonly<{
  domain: Domain<VmTerms>;
  pipeline: Pipeline<VmTerms>;
  untilRefused?: boolean | undefined;
  /** Is told how many VMs have arrived. */
  onProgress?(played: number): void;
}>;

/**
 * Plays a trace through the real ledger and engine. A placed VM runs at once, so no claim is open
 * when the next one is decided. The engine sees neither later VMs nor any VM's end.
 */
export function replay(trace: Trace, options: ReplayOptions): Run {
  const player = new Player(trace, options);
  const leaving = trace.vms.filter(({ end }) => Number.isFinite(end)).sort((a, b) => a.end - b.end);
  let next = 0;
  for (const [played, vm] of trace.vms.entries()) {
    for (let due = leaving[next]; due && due.end <= vm.start; due = leaving[++next]) {
      player.depart(due);
    }
    const isPlaced = player.arrive(vm);
    if (vm.end <= vm.start) player.depart(vm);
    options.onProgress?.(played + 1);
    if (!isPlaced && options.untilRefused) break;
  }
  return player.finish();
}

class Player {
  readonly #options: ReplayOptions;
  readonly #ledger: Ledger<VmHostFacts>;
  readonly #knowledge = new VmKnowledgeBase();
  readonly #fleet: PlayedFleet;
  readonly #offer: Offer;
  readonly #running = new Map<TraceVm, Seating>();
  readonly #outcomes: Outcome[] = [];
  readonly #moments: Moment[] = [];
  readonly #failures = new Map<string, string>();
  #firstRefusal: Run["firstRefusal"];
  #refused = 0;
  #time: number;

  constructor({ hosts, vms }: Trace, options: ReplayOptions) {
    this.#options = options;
    this.#time = vms[0]?.start ?? 0;
    this.#ledger = new Ledger(this.#time * 1000);
    this.#fleet = new PlayedFleet(this.#ledger, hosts);
    // The ledger keeps its hosts by name. An offer gives the engine the order that breaks ties.
    const names = hosts.map(({ name }) => name);
    const { indexOf } = this.#ledger.view();
    const indexes = names.map((name) => indexOf(name) ?? -1);
    this.#offer = { names, weights: new Float64Array(names.length), indexesIn: () => indexes };
  }

  /** Returns whether it found a host. */
  arrive(vm: TraceVm): boolean {
    this.#advance(vm.start);
    const { domain, pipeline } = this.#options;
    const ledger = this.#ledger;
    const { outcome, explanation } = place(
      pipeline,
      { isBrief: true, ...requestFor<VmTerms>(workloadOf(vm)), offer: this.#offer },
      { domain, ledger, knowledge: this.#knowledge, now: ledger.now, claimMs: 0 },
    );
    for (const { step, failure } of explanation.steps) {
      if (failure === undefined || this.#failures.has(step)) continue;
      if (outcome === "failed") throw new Error(`${step} failed on ${vm.id}: ${failure}`);
      this.#failures.set(step, failure);
    }
    const claim = ledger.claims.get(vm.id);
    const cells = claim?.cells.map(({ id }) => id).sort((a, b) => a - b) ?? [];
    this.#outcomes.push({ id: vm.id, host: claim?.host, cells });
    if (claim) {
      this.#running.set(vm, claim);
      this.#fleet.start(claim);
    } else {
      this.#refused++;
      this.#firstRefusal ??= { id: vm.id, reasons: explanation.reasons };
    }
    return claim !== undefined;
  }

  depart(vm: TraceVm): void {
    const seating = this.#running.get(vm);
    if (!seating) return;
    this.#advance(vm.end);
    this.#running.delete(vm);
    this.#fleet.stop(seating);
  }

  finish(): Run {
    this.#endMoment();
    return {
      pipeline: this.#options.pipeline.name,
      outcomes: this.#outcomes,
      moments: this.#moments,
      peakOvercommit: this.#fleet.peakOvercommit,
      firstRefusal: this.#firstRefusal,
      failures: this.#failures,
    };
  }

  #advance(time: number): void {
    if (time === this.#time) return;
    this.#endMoment();
    this.#time = time;
    this.#ledger.advance(time * 1000);
    // There is no journal to collect them.
    this.#ledger.takeChanges();
  }

  #endMoment(): void {
    this.#moments.push({ time: this.#time, refused: this.#refused, ...this.#fleet.load });
  }
}

function workloadOf({ id, size, cells, group, project, zone }: TraceVm): Vm {
  const cell = {
    sharedCpus: amountOf(size, "cpu") / cells,
    dedicatedCpus: 0,
    memoryBytes: amountOf(size, "memory") / cells,
  };
  return { group, project, zone, ...plainVm(id, size), cells: new Array(cells).fill(cell) };
}
