import { ApiError } from "../../adapters/store/api-error.ts";
import { RuleFailure } from "../../core/engine/rules.ts";
import type { Breathe } from "../../core/planner/plan.ts";
import { InvalidInput, messageOf } from "../../core/problems.ts";
import type { HttpCall } from "../../runtime/http/route.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import { breather } from "../../runtime/timing.ts";

export const longestInquiryMs = 600_000;

/** Each runs for one slice between two placements, so these two bound the stall. */
const mostAtOnce = 8;
const sliceMs = 1;

/** The signal aborts when the caller leaves, the server steps down, or time is up. */
export type Inquiry = Readonly<{ signal: AbortSignal; breathe: Breathe }>;

/** Runs the long questions that readers may ask, so that they cannot crowd placement out. */
export class Inquiries {
  readonly #scheduler: AnyScheduler;
  #open = 0;

  constructor(scheduler: AnyScheduler) {
    this.#scheduler = scheduler;
  }

  async run<Result>({ onClose }: HttpCall, work: (inquiry: Inquiry) => Promise<Result>) {
    if (this.#open >= mostAtOnce) {
      const message = `${mostAtOnce} what-if questions are being answered; try again after them`;
      throw new ApiError("TooManyRequests", message);
    }
    const interest = new AbortController();
    const stop = (why: string) => () => interest.abort(new Error(why));
    const onClosed = stop("this server no longer owns the ledger");
    const timer = setTimeout(stop("it takes too long; ask about less at once"), longestInquiryMs);
    this.#scheduler.once("closed", onClosed);
    onClose(stop("nobody waits for the answer"));
    this.#open++;
    try {
      return await work({ signal: interest.signal, breathe: breather(interest.signal, sliceMs) });
    } catch (error) {
      if (error instanceof ApiError || error instanceof InvalidInput) throw error;
      const culprit = error instanceof RuleFailure ? `${error.label} failed: ` : "";
      throw new ApiError("ServiceUnavailable", `cannot tell: ${culprit}${messageOf(error)}`);
    } finally {
      this.#open--;
      clearTimeout(timer);
      this.#scheduler.off("closed", onClosed);
    }
  }
}
