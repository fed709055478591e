import { z } from "zod";
import { type JsonObject, sameJson } from "../../core/json.ts";
import { extractionPlanOf } from "../../core/knowledge/extraction-plan.ts";
import { featureSchemas } from "../../core/knowledge/features.ts";
import { describeStaleness } from "../../core/knowledge/knowledge-base.ts";
import { type Known, knownOf } from "../../core/knowledge/known.ts";
import { check, describeProblem } from "../../core/problems.ts";
import { defaultMaxAgeMs } from "../../core/resources/datasource.ts";
import { type Condition, timestampOf } from "../../core/resources/fields.ts";
import type { Knowledge } from "../../core/resources/knowledge.ts";
import { countOf } from "../../core/text.ts";
import { finish } from "../../core/work.ts";
import type { Extraction } from "./extraction.ts";

export type Setback = Readonly<{ reason: string; message: string }>;

/** What there is of one Knowledge. An extraction outranks what its status holds. */
export type Holding = Readonly<{
  extraction?: Extraction | undefined;
  stored?: Known | undefined;
  setback?: Setback | undefined;
}>;

export const knownIn = ({ extraction, stored }: Holding) => extraction?.known ?? stored;

/**
 * The features in a status, which a former leader, Cortex or a user wrote. Those with no
 * `lastExtracted` are a user's, and do not age.
 */
export function storedIn({ metadata, spec, status = {} }: Knowledge): Known | string | undefined {
  const plan = extractionPlanOf(spec);
  const { raw, rawLength = 0, lastExtracted, berth } = status;
  if (plan.kind === "none" || !raw) return undefined;
  if (berth && berth.generation !== metadata.generation) return undefined;
  const { extractor, recencyMs } = plan;
  const schema = z.object({ features: z.array(featureSchemas[extractor]).nullable() });
  const checked = check(schema, raw, ["status", "raw"]);
  if (!checked.ok) return checked.problems.slice(0, 3).map(describeProblem).join("; ");
  const features = checked.value.features ?? [];
  if (lastExtracted && features.length < rawLength) return undefined;
  const asOf = Date.parse(berth?.dataAsOf ?? lastExtracted ?? metadata.creationTimestamp ?? "");
  const usualEnd = lastExtracted ? asOf + defaultMaxAgeMs(recencyMs) : Number.POSITIVE_INFINITY;
  return finish(
    knownOf({
      extractor,
      features,
      metric: berth?.metric,
      asOf,
      staleAt: berth?.staleAt ? Date.parse(berth.staleAt) : usualEnd,
      limitedBy: "its status",
    }),
  );
}

/** The fields of a status that tell of its features. Null removes one. */
export function figuresOf({ metadata, status }: Knowledge, { extraction }: Holding): JsonObject {
  if (!extraction) {
    const isOutdated = status?.berth && status.berth.generation !== metadata.generation;
    return isOutdated ? { raw: null, rawLength: null, berth: null } : {};
  }
  const { known, digest, rawCount, extractedAt } = extraction;
  const lastExtracted = timestampOf(extractedAt);
  const raw = { features: known.features.slice(0, rawCount) };
  const isNew = !sameJson(raw, status?.raw) || digest !== (status?.berth?.digest ?? digest);
  return {
    lastExtracted,
    rawLength: known.features.length,
    ...(isNew && { raw, lastContentChange: lastExtracted }),
    berth: {
      dataAsOf: timestampOf(known.asOf),
      staleAt: timestampOf(known.staleAt),
      metric: known.metric ?? null,
      digest,
      generation: metadata.generation,
    },
  };
}

/** Ready means that steps can go by it. */
export function readinessOf(holding: Holding, now: number): Condition | undefined {
  const ready = (
    status: Condition["status"],
    reason: string,
    ...parts: (string | undefined)[]
  ) => ({
    type: "Ready",
    status,
    reason,
    message: parts.filter(Boolean).join("; "),
  });
  const { extraction, setback } = holding;
  const known = knownIn(holding);
  if (!known) return setback && ready("False", setback.reason, setback.message);
  if (now >= known.staleAt) {
    return ready("False", "KnowledgeStale", describeStaleness(known), setback?.message);
  }
  const features = countOf(known.features.length, "feature");
  if (setback) return ready("True", "KnowledgeKept", setback.message, `keeping ${features}`);
  if (!extraction) return undefined;
  const isCutShort = extraction.rawCount < known.features.length;
  const cut = `status.raw holds only the first ${extraction.rawCount}, and steps read them all`;
  return ready("True", "KnowledgeExtracted", `extracted ${features}`, isCutShort ? cut : undefined);
}
