import { hasReason } from "../../adapters/store/api-error.ts";
import { keyOf } from "../../adapters/store/store.ts";
import type { Blocker } from "../../core/planner/plan.ts";
import { describeBlockers } from "../../core/planner/plan.ts";
import { describeProblem, messageOf } from "../../core/problems.ts";
import { zoneLabel } from "../../core/resources/hypervisor.ts";
import { requestProblems } from "../../core/resources/maintenance-rules.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import type { Holds } from "./holds.ts";
import { isOver } from "./lifecycle.ts";
import { type Machine, type Machines, noSuchMachine } from "./machines.ts";
import type { Policy } from "./policy.ts";
import type { Proof, Prover } from "./prover.ts";
import { Round, type Ticket } from "./queue.ts";
import { isGranted, ownerOf, phaseOf, planIdOf } from "./request.ts";
import type { Report, RequestBook } from "./request-book.ts";

type Parts = Readonly<{
  book: RequestBook;
  machines: Machines;
  provers: readonly Prover[];
  holds: Holds;
  signal: AbortSignal;
}>;

type Verdict = Report &
  Readonly<{
    /** Its host takes nothing new until what is under way there has ended. */
    isSettling?: boolean;
    lacksRoom?: boolean;
  }>;

/** Something that is still busy after so long is stuck, and must not keep its host closed. */
const longestSettlingMs = 600_000;
const rechecks = 3;

const pending = (message: string, blockers?: readonly Blocker[]): Verdict => ({
  phase: "Pending",
  message,
  status: { berth: blockers && { blockers: [...blockers] } },
});

/** Decides on the pending requests: their place in the queue first, and then the room. */
export class Grants {
  readonly #parts: Parts;
  #settlingSince = new Map<string, number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Whether another round is worth it soon. */
  get isSettling(): boolean {
    return this.#settlingSince.size > 0;
  }

  /** `policy` may be why there is none. */
  async round(policy: Policy | string): Promise<void> {
    const { book, machines, holds } = this.#parts;
    for (const request of book.all) if (!phaseOf(request)) await this.#tell(request, pending(""));
    const { plans } = holds;
    for (const request of this.#pending().filter((it) => plans.has(planIdOf(it)))) {
      const unchecked = ["whatever the plan could not: its notes were lost with a restart"];
      const berth = { plan: planIdOf(request), unchecked };
      await book.report(request, { phase: "Scheduled", message: "", status: { berth } });
    }
    const tickets: Ticket<Machine>[] = [];
    for (const request of book.all) {
      const machine = machines.find(request.spec.nodeName);
      if (machine) tickets.push({ request, machine });
      if (phaseOf(request) !== "Pending") continue;
      if (typeof policy === "string") await this.#tell(request, pending(policy));
      else if (!machine) await this.#tell(request, pending(noSuchMachine(request.spec.nodeName)));
    }
    const isIdle = typeof policy === "string" || this.#pending().length === 0;
    if (isIdle) this.#settlingSince.clear();
    const settling = isIdle ? [] : await this.#walk(tickets, policy);
    await holds.reopenUngranted(new Set(settling));
  }

  /** Returns the owners whose hosts are settling. */
  async #walk(tickets: readonly Ticket<Machine>[], policy: Policy): Promise<string[]> {
    const { book, machines, signal } = this.#parts;
    const round = new Round({ machines: machines.all(), tickets, policy, now: Date.now() });
    const waiting = tickets.filter(({ request }) => !isGranted(request)).map((it) => it.machine);
    const working = tickets.filter(({ request }) => isWorkedOn(request)).map((it) => it.machine);
    const earlier = this.#settlingSince;
    const settling: string[] = [];
    this.#settlingSince = new Map();
    const starved = new Map<string | undefined, string>();

    for (const ticket of round.queue) {
      const { request, machine } = ticket;
      if (isOver(request)) continue;
      const zone = machine.labels.get(zoneLabel);
      const [problem] = requestProblems(request.spec).map(describeProblem);
      const objection =
        problem ?? round.objection(ticket) ?? (machine.isDown ? undefined : starved.get(zone));
      const verdict = objection
        ? pending(objection)
        : await this.#judge(ticket, waiting).catch((error: unknown) => {
            // The plan may be in the ledger, and the rest of this round would not count it.
            if (signal.aborted || this.#parts.holds.plans.has(planIdOf(request))) throw error;
            return pending(`cannot check that its workloads fit elsewhere: ${messageOf(error)}`);
          });
      if (verdict.isSettling) {
        const since = earlier.get(planIdOf(request)) ?? Date.now();
        this.#settlingSince.set(planIdOf(request), since);
        if (Date.now() - since < longestSettlingMs) {
          await this.#parts.holds.close(request, machine, false);
          settling.push(ownerOf(request));
          round.grant(ticket);
        }
      }
      if (verdict.phase === "Scheduled") {
        round.grant(ticket);
        // The plan is held, so the grant stands even if the request was edited meanwhile.
        const latest = book.get(keyOf(request.metadata));
        if (latest?.metadata.uid !== request.metadata.uid || !latest) continue;
        await book.report(latest, verdict);
        continue;
      }
      await this.#tell(request, verdict);
      if (
        verdict.lacksRoom &&
        round.isOverdue(ticket) &&
        (await this.#fitsAfter(working, ticket))
      ) {
        starved.set(zone, `the room that comes free is kept for ${machine.name}, which is overdue`);
      }
    }
    return settling;
  }

  async #judge(ticket: Ticket<Machine>, waiting: readonly Machine[]): Promise<Verdict> {
    const { request, machine } = ticket;
    const { provers, holds, signal } = this.#parts;
    const isForced = request.spec.berth?.skipFitCheck ?? false;
    const brief = { machine, spec: request.spec, lastResort: waiting, signal };
    for (let tries = 1; ; tries++) {
      const proofs: Proof[] = [];
      for (const { rehearse } of provers) {
        const proof = await rehearse().empty(brief);
        if (proof) proofs.push(proof);
      }
      const blockers = proofs.flatMap((it) => it.blockers);
      const passing = proofs.flatMap((it) => it.passing);
      const all = [...blockers, ...passing];
      if (!isForced && all.length > 0) {
        // Closing the target of another plan's move would break that plan's promise.
        const isSettling = blockers.length === 0 && !holds.isTarget(machine);
        const lacksRoom = blockers.length > 0 && blockers.every((it) => it.code === "no-target");
        return { ...pending(describeBlockers(all), all), isSettling, lacksRoom };
      }
      const checks = proofs.map((proof) => proof.recheck(request, !isForced));
      const fault = checks.find((it) => typeof it === "string");
      if (fault === undefined) {
        await Promise.all(checks.map((hold) => typeof hold !== "string" && hold()));
        return scheduled(request, proofs, all);
      }
      if (tries === rechecks) return pending(`the fleet keeps changing under the plan: ${fault}`);
    }
  }

  /** Whether the request would have room, if only the hosts in maintenance were back. */
  async #fitsAfter(working: readonly Machine[], { request, machine }: Ticket<Machine>) {
    const { provers, signal } = this.#parts;
    for (const { rehearse, hostOf } of working.length > 0 ? provers : []) {
      if (hostOf(machine) === undefined) continue;
      const { reopen, empty } = rehearse();
      for (const other of working) reopen(other);
      const proof = await empty({ machine, spec: request.spec, lastResort: [], signal });
      if (proof?.blockers.length) return false;
    }
    return working.length > 0;
  }

  /** A request that has changed meanwhile brings another round. */
  async #tell(request: NodeMaintenance, verdict: Verdict): Promise<void> {
    await this.#parts.book.report(request, verdict).catch((error: unknown) => {
      if (!hasReason(error, "Conflict", "NotFound")) throw error;
    });
  }

  #pending(): NodeMaintenance[] {
    return this.#parts.book.all.filter((it) => phaseOf(it) === "Pending");
  }
}

const isWorkedOn = (request: NodeMaintenance) =>
  isGranted(request) && !phaseOf(request)?.endsWith("Failed");

function scheduled(request: NodeMaintenance, proofs: readonly Proof[], blockers: Blocker[]) {
  const planned = proofs.flatMap((it) => it.moves);
  const berth = {
    plan: planIdOf(request),
    // The pods' progress has a field of its own.
    moves: proofs
      .flatMap(({ domain, moves }) => (domain === "pods" ? [] : moves))
      .map(({ workload, subject, to }) => ({ workload, subject, to, state: "held" as const })),
    blockers,
    unchecked: [...new Set(planned.flatMap((it) => it.unchecked))],
  };
  return { phase: "Scheduled", message: "", status: { berth } } as const;
}
