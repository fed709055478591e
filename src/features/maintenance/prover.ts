import type { Terms } from "../../core/engine/step.ts";
import type { Closure } from "../../core/ledger/holds.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { holdPlan } from "../../core/planner/commit.ts";
import { planDrain } from "../../core/planner/drain.ts";
import {
  type Blocker,
  type Board,
  describeStep,
  type Movable,
  type PlannedMove,
  type Step,
} from "../../core/planner/plan.ts";
import { complete } from "../../core/planner/projection.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import type { SchedulingDomain } from "../../core/resources/pipeline.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { breather } from "../../runtime/timing.ts";
import type { Machine } from "./machines.ts";
import { ownerOf, planIdOf, reasonOf } from "./request.ts";

/** Which machine to empty, and what may be done for that. */
export type Brief = Readonly<{
  machine: Machine;
  spec: Pick<NodeMaintenance["spec"], "waitForPodCompletion" | "drainSpec" | "berth">;
  /** Targets only for what fits nowhere else. */
  lastResort: readonly Machine[];
  /** Workloads that need no place. */
  isSettled?(id: string): boolean;
  signal: AbortSignal;
}>;

export type Inventory<T extends Terms> = Readonly<{
  items: readonly Movable<T>[];
  blockers: readonly Blocker[];
  /** Blockers that end by themselves. */
  passing: readonly Blocker[];
  /** What would hold up the drain if it were still there by then. It does not stop the grant. */
  later?: readonly Blocker[] | undefined;
}>;

export type Findings = Omit<Inventory<Terms>, "items"> &
  Readonly<{ domain: SchedulingDomain; moves: readonly PlannedMove[] }>;

export type Proof = Findings &
  Readonly<{
    /**
     * Checks the plan against the live ledger. It gives why the plan no longer stands, or the step
     * that holds it and closes the host. Take that step in the same turn.
     */
    recheck(request: NodeMaintenance, isWhole: boolean): string | (() => Promise<unknown>);
  }>;

/** Drains on one fork, each of which counts those before it. */
export type Rehearsal = Readonly<{
  empty(brief: Brief): Promise<Proof | undefined>;
  /** Makes the machine no target. */
  close(machine: Machine): void;
  /** As if the machine had been emptied and opened again. */
  reopen(machine: Machine): void;
}>;

/** Proves drains in one domain's ledger. */
export type Prover = Readonly<{
  ledger: Ledger<unknown>;
  hostOf(machine: Machine): string | undefined;
  /** Whether the request keeps new workloads off that host. */
  closes(request: NodeMaintenance): boolean;
  /** Whether a reconciler takes the slots to their targets, and so would end their moves. */
  slotsFollow?: boolean | undefined;
  amend(change: (ledger: Ledger<unknown>) => void): Promise<void>;
  rehearse(): Rehearsal;
}>;

/** What one domain, VMs or pods, gives to have its drains proven. */
export type Ground<T extends Terms> = Pick<Prover, "hostOf" | "closes" | "slotsFollow"> &
  Readonly<{
    scheduler: Scheduler<T>;
    /** Resolves once waiting longer would not help the scheduler. */
    ready?(): Promise<void>;
    appraise(
      host: string,
      brief: Brief & Required<Pick<Brief, "isSettled">>,
    ): Promise<Inventory<T>>;
  }>;

export function proverOf<T extends Terms>(ground: Ground<T>): Prover {
  const { scheduler, hostOf, closes, slotsFollow } = ground;
  return {
    ledger: scheduler.ledger,
    hostOf,
    closes,
    slotsFollow,
    amend: (change) => scheduler.amend(({ ledger }) => change(ledger)),
    rehearse: () => rehearsalOn(ground),
  };
}

export function closureFor(request: NodeMaintenance, host: string): Closure {
  const [owner, requestId, why] = [ownerOf(request), planIdOf(request), reasonOf(request)];
  return { kind: "closure", host, owner, requestId, why };
}

function rehearsalOn<T extends Terms>(ground: Ground<T>): Rehearsal {
  const { scheduler, hostOf, appraise } = ground;
  const planned = new Map<string, Step<T>>();
  let board: Board<T> | undefined;
  const emptied = new Set<string>();
  /** Made at the first need: the later, the truer, and a host with nothing to move needs none. */
  function fork(): Board<T> {
    board ??= scheduler.fork();
    for (const host of emptied) {
      board.ledger.hold({ kind: "closure", host, owner: "", why: "it is being emptied" });
    }
    emptied.clear();
    return board;
  }

  async function empty(brief: Brief): Promise<Proof | undefined> {
    const host = hostOf(brief.machine);
    if (host === undefined) return undefined;
    await ground.ready?.();
    scheduler.assertReady();
    const live = scheduler.ledger;
    const seen = everythingOn(live, host);
    const isSettled = (id: string) =>
      live.moves.get(id)?.source === host || (brief.isSettled?.(id) ?? false);
    const { items, blockers, ...rest } = await appraise(host, { ...brief, isSettled });
    const handedOn = [...planned.values()]
      .filter(({ target }) => target === host)
      .map(({ item }) => ({ ...item, source: host, workload: { ...item.workload, source: host } }));

    const all = [...items, ...handedOn];
    const lastResort = new Set(brief.lastResort.flatMap((it) => hostOf(it) ?? []));
    close(brief.machine);
    const plan =
      all.length === 0
        ? { steps: [], blockers: [] }
        : await planDrain(fork(), all, { lastResort, breathe: breather(brief.signal) });
    for (const step of plan.steps) planned.set(step.item.workload.id, step);
    return {
      moves: plan.steps.map(describeStep),
      blockers: [...blockers, ...plan.blockers],
      ...rest,
      domain: scheduler.domain.name,
      recheck(request, isWhole) {
        const now = everythingOn(live, host);
        const newcomer = isWhole ? [...now].find((id) => !seen.has(id)) : undefined;
        if (newcomer) return `${newcomer} has just arrived`;
        const steps = plan.steps.filter(({ item }) => now.has(item.workload.id));
        return holding(scheduler, request, steps, ground.closes(request) ? host : undefined);
      },
    };
  }

  function close(machine: Machine): void {
    const host = hostOf(machine);
    if (host !== undefined) emptied.add(host);
  }

  function reopen(machine: Machine): void {
    const host = hostOf(machine);
    if (host === undefined) return;
    const { ledger } = fork();
    for (const move of [...ledger.moves.values()]) {
      if (move.source === host && move.subject === "workload") complete(ledger, move);
    }
    ledger.reopen(host);
    const report = ledger.reportOf(host);
    // What closed it may be the maintenance's own doing, such as a cordon.
    if (report?.closed && scheduler.ledger.closures.has(host)) {
      ledger.putHost({ ...report, closed: undefined, facts: Object.assign({}, report.facts) });
    }
  }

  return { empty, close, reopen };
}

function holding<T extends Terms>(
  scheduler: Scheduler<T>,
  request: NodeMaintenance,
  steps: readonly Step<T>[],
  closing: string | undefined,
): ReturnType<Proof["recheck"]> {
  const trial = scheduler.fork();
  const fault = holdPlan(trial, {
    steps,
    requestId: planIdOf(request),
    owner: ownerOf(request),
    reason: reasonOf(request),
    isPaused: true,
    allowCold: request.spec.berth?.allowCold,
  });
  const moves = steps.flatMap(({ item }) => trial.ledger.moves.get(item.workload.id) ?? []);
  const hold = ({ ledger }: Board<T>) => {
    if (closing !== undefined) ledger.hold(closureFor(request, closing));
    for (const move of moves) ledger.hold(move);
  };
  return fault ?? (() => scheduler.amend(hold));
}

/** The ids of all that is on the host, or promised there. */
function everythingOn(ledger: Ledger<unknown>, host: string): Set<string> {
  const { holds, slots } = ledger.promisesOn(host);
  return new Set([
    ...(ledger.reportOf(host)?.workloads.keys() ?? []),
    ...holds.flatMap(({ kind, workloadId }) => (kind === "tenancy" ? [] : workloadId)),
    ...slots.map(({ id }) => id),
  ]);
}
