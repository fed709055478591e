import { ApiError } from "../../adapters/store/api-error.ts";
import { RuleFailure } from "../../core/engine/rules.ts";
import type { Breathe } from "../../core/planner/plan.ts";
import { InvalidInput, messageOf } from "../../core/problems.ts";
import type { HttpCall } from "../../runtime/http/route.ts";
import { whileWanted } from "../../runtime/moves/interest.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import { breather } from "../../runtime/timing.ts";

export const longestInquiryMs = 600_000;

/** Each question runs for one slice at a time, so a placement waits for at most their product. */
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
    const bounds = {
      scheduler: this.#scheduler,
      onClose,
      longestMs: longestInquiryMs,
      advice: "ask about less at once",
    };
    this.#open++;
    try {
      return await whileWanted(bounds, ({ signal }) =>
        work({ signal, breathe: breather(signal, sliceMs) }),
      );
    } catch (error) {
      if (error instanceof ApiError || error instanceof InvalidInput) throw error;
      const culprit = error instanceof RuleFailure ? `${error.label} failed: ` : "";
      throw new ApiError("ServiceUnavailable", `cannot tell: ${culprit}${messageOf(error)}`);
    } finally {
      this.#open--;
    }
  }
}
