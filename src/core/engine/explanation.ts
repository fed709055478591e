import { z } from "zod";

const verdictKind = z.enum(["never", "not-now", "unchecked"]);

/** What one filter had to say about one host. */
export const finding = z.object({
  step: z.string(),
  kind: verdictKind,
  code: z.string(),
  facts: z.record(z.string(), z.union([z.string(), z.number()])),
  text: z.string(),
});
export type Finding = z.output<typeof finding>;

const stepReport = z.object({
  step: z.string(),
  role: z.enum(["filter", "guard", "weigher"]),
  state: z.enum(["applied", "sandboxed", "failed"]),
  /** The hosts that it removed, or would have. */
  removed: z.int().optional(),
  /** For a sandboxed step that would change the first host: to which, or null for none. */
  wouldChoose: z.string().nullable().optional(),
  failure: z.string().optional(),
});
export type StepReport = z.output<typeof stepReport>;

/** A measurement that a weigher went by. */
export const reading = z.object({ metric: z.string(), value: z.number(), ageSeconds: z.number() });
export type Reading = z.output<typeof reading>;

const share = z.object({
  step: z.string(),
  activation: z.number(),
  share: z.number(),
  sandboxed: z.boolean().optional(),
  readings: z.array(reading).optional(),
});

export const rankedHost = z.object({
  host: z.string(),
  /** Absent for a host that ranks last because Berth has no figures for it. */
  score: z.number().optional(),
  callerWeight: z.number(),
  /** Those that are not sandboxed add up to the score. A weigher that gave every host 0 has none. */
  shares: z.array(share),
  unchecked: z.array(z.string()),
});
export type RankedHost = z.output<typeof rankedHost>;

const miss = z.object({ host: z.string(), findings: z.array(finding) });
export type Miss = z.output<typeof miss>;

const reasonCount = z.object({
  step: z.string(),
  kind: verdictKind,
  code: z.string(),
  resource: z.string().optional(),
  hosts: z.int(),
  example: z.string(),
});
export type ReasonCount = z.output<typeof reasonCount>;

export const explanation = z.object({
  candidates: z.int(),
  accepted: z.int(),
  /** The steps that applied to this workload. */
  steps: z.array(stepReport),
  /** Each rejected host counts once. Accepted ones count for what was not checked. */
  reasons: z.array(reasonCount),
  best: z.array(rankedHost),
  /** The first host's lead over the second. */
  gap: z.number().optional(),
  /** The shares without which another host would have won, and what was read of that host. */
  decidedBy: z.array(
    z.object({ step: z.string(), otherwise: z.string(), readings: z.array(reading).optional() }),
  ),
  misses: z.array(miss),
  /** The host that the caller weighed highest, if a filter removed it. */
  lostFavourite: miss.optional(),
  notes: z.array(z.string()),
});
export type Explanation = z.output<typeof explanation>;

/** Every host of a refusal, under its reason. */
export const refusals = z.array(finding.extend({ hosts: z.array(z.string()) }));
export type Refusals = z.output<typeof refusals>;

/** The name of the share that the caller's weight has in a score. */
export const callerShare = "caller's weight";

/** How many of the best hosts, and of the nearest misses, an explanation holds. */
export const explainedHosts = 10;
