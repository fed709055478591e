import { randomUUID } from "node:crypto";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { cancelMoves, holdPlan, type Proposal, rehearseHolds } from "../../core/planner/commit.ts";
import { describeStep } from "../../core/planner/plan.ts";
import { planRebalance } from "../../core/planner/rebalance.ts";
import { checkZone } from "../../core/planner/zones.ts";
import { messageOf } from "../../core/problems.ts";
import type { HttpCall } from "../../runtime/http/route.ts";
import { whileWanted } from "../../runtime/moves/interest.ts";
import { volunteers } from "../../runtime/moves/volunteers.ts";
import { breather } from "../../runtime/timing.ts";
import type { MoverParts } from "./parts.ts";
import {
  type CancelAnswer,
  longestPlanningMs,
  type RebalanceAnswer,
  type RebalanceWish,
} from "./rebalance-format.ts";

const ownerPrefix = "rebalance/";
const reasons = { even: "to even out load", empty: "to empty its host" };

/** Placement goes on while a plan is made, and may take room that it counts on. */
const plansTried = 3;

/** Plans moves that even out load or empty hosts, one plan at a time, and hands them to the mover. */
export class Rebalancer {
  readonly #parts: MoverParts;
  #planning: AbortController | undefined;

  constructor(parts: MoverParts) {
    this.#parts = parts;
  }

  /** A caller who leaves before the plan is ready gets none applied. */
  async run(wish: RebalanceWish, { onClose }: HttpCall): Promise<RebalanceAnswer> {
    const { scheduler, policy } = this.#parts;
    scheduler.assertReady();
    checkZone(scheduler.ledger.hosts, wish.zone);
    if (wish.apply && policy.ban) {
      throw new ApiError("Conflict", `nothing was planned: moves would wait for ${policy.ban}`);
    }
    if (this.#planning) {
      throw new ApiError("Conflict", "another rebalancing is being planned; try again after it");
    }
    const bounds = {
      scheduler,
      onClose,
      longestMs: longestPlanningMs,
      advice: "allow fewer moves",
    };
    try {
      return await whileWanted(bounds, (interest) => {
        this.#planning = interest;
        return this.#planAndHold(wish, interest.signal);
      });
    } catch (error) {
      if (error instanceof ApiError) throw error;
      throw new ApiError("ServiceUnavailable", `cannot plan: ${messageOf(error)}`);
    } finally {
      this.#planning = undefined;
    }
  }

  /** Of every plan that has been applied, and of the one being made. */
  cancel(): Promise<CancelAnswer> {
    this.#planning?.abort(new ApiError("Conflict", "the rebalancing was cancelled"));
    return this.#parts.scheduler.amend(({ ledger }) => {
      const open = [...ledger.moves.values()].filter((it) => it.owner.startsWith(ownerPrefix));
      for (const owner of new Set(open.map((it) => it.owner))) cancelMoves(ledger, owner);
      const running = open.filter((it) => ledger.moves.has(it.workloadId)).length;
      return { cancelled: open.length - running, running };
    });
  }

  async #planAndHold(wish: RebalanceWish, signal: AbortSignal): Promise<RebalanceAnswer> {
    const { scheduler } = this.#parts;
    for (let tries = 1; ; tries++) {
      const { describe, staying } = await this.#volunteers(wish, signal);
      const options = { ...wish, describe, breathe: breather(signal) };
      const { steps, isCut, before, after } = await planRebalance(scheduler.fork(), options);
      const answer = { moves: steps.map(describeStep), limited: isCut, before, after, staying };
      if (!wish.apply || steps.length === 0) return answer;

      const plan = randomUUID();
      const purpose = { requestId: plan, owner: ownerPrefix + plan, reason: reasons[wish.goal] };
      // Any other target could leave the fleet worse than if the VM stayed.
      const proposal = { ...purpose, steps, isPinned: true, mayWait: true };
      const fault = await this.#hold(proposal, signal);
      if (fault === undefined) return { ...answer, plan };
      if (tries < plansTried) continue;
      throw new ApiError("Conflict", `the fleet changed under ${tries} plans in a row: ${fault}`);
    }
  }

  /** Returns why the plan no longer stands. */
  async #hold(proposal: Proposal<VmTerms>, signal: AbortSignal): Promise<string | undefined> {
    const { scheduler } = this.#parts;
    const changed = scheduler.ledger.watch();
    changed.clear();
    try {
      const rehearsed = await rehearseHolds(scheduler.fork(), proposal, breather(signal));
      signal.throwIfAborted();
      const standing = rehearsed.filter(({ host }) => !changed.has(host));
      return await scheduler.amend((board) => holdPlan(board, proposal, standing));
    } finally {
      scheduler.ledger.unwatch(changed);
    }
  }

  async #volunteers({ cooldownSeconds }: RebalanceWish, signal: AbortSignal) {
    const { appraiser, cloud, isEvicting, lastResort } = this.#parts;
    const recentlyMoved =
      cooldownSeconds > 0 ? await cloud?.movedWithin(cooldownSeconds * 1000, signal) : undefined;
    const waiting = lastResort();
    const isLeaving = (host: string) => waiting.has(host) || isEvicting(host);
    return volunteers(appraiser.survey({ signal }), { isLeaving, recentlyMoved });
  }
}
