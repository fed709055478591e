import { z } from "zod";
import { parseDuration } from "../duration.ts";
import { check, type Problem, problemAt, quote, unknownName } from "../problems.ts";
import type { KnowledgeSpec } from "../resources/knowledge.ts";
import { type ExtractorName, featureSchemas, isExtractor } from "./features.ts";

/** Of `metric_by_label`, the only extractor that has any. */
export const labelConfig = z.strictObject({
  label: z.string().min(1),
  translate: z.enum(["instanceName", "hypervisorHostname"]).optional(),
});

export type ExtractionPlan =
  | Readonly<{ kind: "extract"; extractor: ExtractorName; recencyMs: number }>
  | Readonly<{ kind: "none"; reason: string; problems: readonly Problem[] }>;

/** What to extract, or why nothing. */
export function extractionPlanOf(spec: KnowledgeSpec): ExtractionPlan {
  const { extractor: { name = "", config = {} } = {}, recency = "60s", dependencies } = spec;
  if (!isExtractor(name)) {
    const message = unknownName("extractor", name, Object.keys(featureSchemas));
    const problems = [problemAt(["spec", "extractor", "name"], message)];
    return { kind: "none", reason: "UnsupportedExtractor", problems };
  }
  const problems: Problem[] = [];
  const recencyMs = parseDuration(recency);
  if (recencyMs === undefined) {
    const message = `must be a duration such as 60s, not ${quote(recency)}`;
    problems.push(problemAt(["spec", "recency"], message));
  }
  if (name === "metric_by_label") {
    const checked = check(labelConfig, config, ["spec", "extractor", "config"]);
    if (!checked.ok) problems.push(...checked.problems);
    if (!dependencies?.datasources?.length) {
      const message = "must name the Datasource that has the query";
      problems.push(problemAt(["spec", "dependencies", "datasources"], message));
    }
  }
  if (problems.length > 0) return { kind: "none", reason: "InvalidKnowledgeSpec", problems };
  return { kind: "extract", extractor: name, recencyMs: Math.max(recencyMs ?? 0, 1000) };
}
