import type { HttpCall } from "../http/route.ts";
import type { AnyScheduler } from "../scheduler/scheduler.ts";

type Bounds = Pick<HttpCall, "onClose"> &
  Readonly<{
    scheduler: AnyScheduler;
    longestMs: number;
    /** What to tell a caller whose question took longer. */
    advice: string;
  }>;

/** Runs long work for a caller, and aborts it when they leave, the server steps down, or time is up. */
export async function whileWanted<Result>(
  { scheduler, onClose, longestMs, advice }: Bounds,
  work: (interest: AbortController) => Promise<Result>,
): Promise<Result> {
  const interest = new AbortController();
  const stop = (why: string) => () => interest.abort(new Error(why));
  const onClosed = stop("this server no longer owns the ledger");
  const timer = setTimeout(stop(`it takes too long; ${advice}`), longestMs);
  scheduler.once("closed", onClosed);
  onClose(stop("nobody waits for the answer"));
  try {
    return await work(interest);
  } finally {
    clearTimeout(timer);
    scheduler.off("closed", onClosed);
  }
}
