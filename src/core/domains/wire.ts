import { z } from "zod";
import type { Request } from "../engine/request.ts";
import type { Terms } from "../engine/step.ts";
import { isObject } from "../json.ts";

/** An object as Cortex reads it: keys in any letter case, null for absent, others ignored. */
export function wireObject<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = new Map(Object.keys(shape).map((key) => [key.toLowerCase(), key]));
  return z.preprocess((input) => {
    if (!isObject(input)) return input;
    const known: Record<string, unknown> = {};
    for (const written in input) {
      const key = keys.get(written) ?? keys.get(written.toLowerCase());
      if (key !== undefined && input[written] !== null) known[key] = input[written];
    }
    return known;
  }, z.object(shape));
}

export const wireText = z.string().default("");
export const wireFlag = z.boolean().default(false);
export const wireNames = z.array(z.string()).default([]);

/** It goes into the journal's indexes and into logs. */
export const wireId = z.string().max(255).default("");

/** The call-time `options` of all three scheduler routes. */
export const callOptions = wireObject({
  read_only: wireFlag,
  assume_empty_hosts: wireFlag,
  lock_reservations: wireFlag,
  ignored_reservation_types: wireNames,
  max_candidates: z.int().default(0),
  skip_history: wireFlag,
  skip_inflight: wireFlag,
  skip_committed_resource_tracking: wireFlag,
})
  .refine(
    (it) =>
      !it.read_only || (it.skip_history && it.skip_inflight && it.skip_committed_resource_tracking),
    {
      path: ["read_only"],
      error:
        "needs skip_history, skip_inflight and skip_committed_resource_tracking to be true too",
    },
  )
  .prefault({});

/** What a call's options and its `sandboxed` flag make of the request. */
export function manner(options: z.output<typeof callOptions>, sandboxed: boolean) {
  const isHypothetical =
    options.read_only ||
    options.assume_empty_hosts ||
    options.ignored_reservation_types.length > 0 ||
    sandboxed;
  return {
    mode: isHypothetical ? "probe" : "claim",
    accounting: {
      lockSlots: options.lock_reservations,
      emptyHosts: options.assume_empty_hosts,
      ignoredSlotTypes: options.ignored_reservation_types,
    },
    limit: options.max_candidates > 0 ? options.max_candidates : Number.POSITIVE_INFINITY,
    sandboxed,
  } satisfies Partial<Request<Terms>>;
}
