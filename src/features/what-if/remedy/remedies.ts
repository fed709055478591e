import { randomUUID } from "node:crypto";
import { ApiError } from "../../../adapters/store/api-error.ts";
import { forMoves } from "../../../core/domains/vms/moving/pipeline.ts";
import { type VmTerms, vm as vmSchema } from "../../../core/domains/vms/vm.ts";
import type { Decision } from "../../../core/engine/decision.ts";
import type { Move } from "../../../core/ledger/holds.ts";
import { cancelMoves } from "../../../core/planner/commit.ts";
import { makeRoom } from "../../../core/planner/make-room.ts";
import { describeMove, describeStep } from "../../../core/planner/plan.ts";
import { holdRoom, type Seeker } from "../../../core/planner/room.ts";
import { quote } from "../../../core/problems.ts";
import type { Appraiser } from "../../../runtime/moves/appraiser.ts";
import { volunteers } from "../../../runtime/moves/volunteers.ts";
import type { Scheduler } from "../../../runtime/scheduler/scheduler.ts";
import type { Inquiry } from "../inquiries.ts";
import type { RemedyAnswer, RemedyWish, WithdrawalAnswer } from "./formats.ts";
import { heirOf, isFromNova, isReconstruction } from "./refusal.ts";

type Parts = Readonly<{
  scheduler: Scheduler<VmTerms>;
  appraiser: Appraiser;
  /** What moves would wait for, if none can be made. */
  ban: string | undefined;
  /** The hosts that are about to be emptied. */
  leavingHosts(): (host: string) => boolean;
}>;

const ownerFor = (workloadId: string) => `remedy/${workloadId}`;

/** Placement goes on while a plan is made, and may take room that it counts on. */
const plansTried = 3;

/** Finds the moves after which a refused VM fits, and hands them to the mover. */
export class Remedies {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async run(refusal: Decision, wish: RemedyWish, inquiry: Inquiry): Promise<RemedyAnswer> {
    const { scheduler, ban } = this.#parts;
    scheduler.assertReady();
    const seeker = this.#seekerOf(refusal);
    if (wish.apply && ban) {
      throw new ApiError("Conflict", `nothing was planned: moves would wait for ${ban}`);
    }
    for (let tries = 1; ; tries++) {
      const answer =
        this.#underWay(seeker) ?? (await this.#plan(seeker, heirOf(refusal), wish, inquiry));
      if (typeof answer !== "string") return answer;
      if (tries < plansTried) continue;
      throw new ApiError("Conflict", `the fleet changed under ${tries} plans in a row: ${answer}`);
    }
  }

  /** Cancels the moves that have not started, and gives the room up. */
  withdraw({ workloadId: workload }: Decision): Promise<WithdrawalAnswer> {
    return this.#parts.scheduler.amend(({ ledger }) => {
      const open = this.#movesFor(workload).length;
      cancelMoves(ledger, ownerFor(workload));
      const running = this.#movesFor(workload).length;
      const released = ledger.claims.get(workload)?.plan !== undefined;
      if (released) ledger.release(workload);
      return { workload, released, cancelled: open - running, running };
    });
  }

  /** Returns why a plan that was to be applied no longer stands. */
  async #plan(
    seeker: Seeker<VmTerms>,
    heir: string | undefined,
    wish: RemedyWish,
    inquiry: Inquiry,
  ) {
    const { scheduler, appraiser, leavingHosts } = this.#parts;
    const { id } = seeker.workload;
    const survey = appraiser.survey(inquiry);
    const { describe, staying } = volunteers(survey, { isLeaving: leavingHosts() });
    const options = { describe, maxMoves: wish.maxMoves, breathe: inquiry.breathe };
    const remedy = await makeRoom(scheduler.fork(), seeker, options);
    const base = { workload: id, moves: [], staying, heldUntil: this.#held(id).heldUntil };
    if (remedy.outcome !== "found") return { ...base, ...remedy };
    const { outcome, host, steps } = remedy;
    const answer = { ...base, outcome, host, moves: steps.map(describeStep) };
    if (!wish.apply) return answer;

    const purpose = {
      requestId: randomUUID(),
      owner: ownerFor(id),
      reason: `to make room for ${id}`,
    };
    await inquiry.breathe();
    const fault = await scheduler.amend((live) => {
      if (this.#underWay(seeker)) return "another remedy came first";
      this.#assertWaiting(seeker);
      const expiresAt = live.now + wish.holdSeconds * 1000;
      return holdRoom(live, seeker, remedy, { purpose, expiresAt, heir });
    });
    return fault ?? { ...answer, ...this.#held(id) };
  }

  /** The whole fleet is looked at, so the pipeline gets the filters that it left to its caller. */
  #seekerOf(refusal: Decision): Seeker<VmTerms> {
    const { domain, outcome, workloadId, workload, pipeline } = refusal;
    const name = quote(workloadId);
    if (domain !== "nova")
      throw new ApiError("Conflict", `${name} is no VM, so no move can help it`);
    // A reconstruction is judged afresh, so it stops being a refusal once its remedy has worked.
    if (outcome === "placed" && !isReconstruction(refusal)) {
      throw new ApiError("Conflict", `${name} was not refused`);
    }
    const vm = vmSchema.parse(workload);
    const own = this.#parts.scheduler.pipelines.ready(pipeline);
    const seeker = {
      workload: { ...vm, batchSize: 1 },
      pipeline: isFromNova(refusal) ? forMoves(own) : own,
    };
    this.#assertWaiting(seeker);
    return seeker;
  }

  #assertWaiting({ workload: { id, intent } }: Seeker<VmTerms>): void {
    const { ledger } = this.#parts.scheduler;
    const claim = ledger.claims.get(id);
    const [running] = intent === "create" ? ledger.view().hostsRunning(id) : [];
    const host = running ?? (claim?.plan === undefined ? claim?.host : undefined);
    if (host) throw new ApiError("Conflict", `${quote(id)} has been placed on ${host} since`);
  }

  #underWay({ workload: { id } }: Seeker<VmTerms>): RemedyAnswer | undefined {
    const open = this.#movesFor(id).filter(({ isCancelled }) => !isCancelled);
    const [first] = open;
    if (!first) return undefined;
    const moves = open.map(describeMove);
    const answer = { workload: id, moves, staying: {}, plan: first.requestId };
    return { ...answer, outcome: "under-way", ...this.#held(id) };
  }

  #held(id: string): Pick<RemedyAnswer, "host" | "plan" | "heldUntil"> {
    const claim = this.#parts.scheduler.ledger.claims.get(id);
    if (claim?.plan === undefined) return {};
    return {
      host: claim.host,
      plan: claim.plan,
      heldUntil: new Date(claim.expiresAt).toISOString(),
    };
  }

  #movesFor(id: string): Move[] {
    const owner = ownerFor(id);
    return [...this.#parts.scheduler.ledger.moves.values()].filter((it) => it.owner === owner);
  }
}
