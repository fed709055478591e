import { z } from "zod";
import { bindStep } from "../../core/engine/pipeline.ts";
import type { Step } from "../../core/engine/step.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { problemAt } from "../../core/problems.ts";
import { type SchedulingDomain, schedulingDomain } from "../../core/resources/pipeline.ts";
import type { Review } from "./review.ts";

type Steps = readonly Step<string, unknown>[];

/** The steps that one domain offers. */
export type Offering = Readonly<{
  name: SchedulingDomain;
  filters: Steps;
  weighers: Steps;
  detectors?: Steps;
}>;

const lists = [
  { list: "filters", role: "filter", belongsIn: "filter-weigher" },
  { list: "weighers", role: "weigher", belongsIn: "filter-weigher" },
  { list: "detectors", role: "detector", belongsIn: "detector" },
] as const;

const namedStep = z.object({
  name: z.string().min(1),
  params: z.unknown().optional(),
  scope: z
    .object({ hostSelectors: z.unknown().optional(), specSelectors: z.unknown().optional() })
    .optional()
    .catch(undefined),
});

/**
 * What the schema cannot say about a Pipeline. It reads whatever it can of a spec that fails
 * the schema too, so that one review reports every problem.
 */
export function reviewPipeline({ spec }: JsonObject, domains: readonly Offering[]): Review {
  const review: Review = { problems: [], warnings: [] };
  if (!isObject(spec)) return review;
  const name = schedulingDomain.safeParse(spec.schedulingDomain).data;
  const served = domains.find((it) => it.name === name);
  const domain: Offering | undefined = served ?? (name && { name, filters: [], weighers: [] });
  if (name && !served) {
    const message = `this Berth does not schedule ${name}, and has no steps for it`;
    review.warnings.push(problemAt(["spec", "schedulingDomain"], message));
  }
  const hasKnownType = lists.some(({ belongsIn }) => belongsIn === spec.type);

  for (const { list, role, belongsIn } of lists) {
    const entries = spec[list];
    if (!Array.isArray(entries) || entries.length === 0) continue;
    if (hasKnownType && spec.type !== belongsIn) {
      const message = `are not allowed in a ${spec.type} pipeline; they need type: ${belongsIn}`;
      review.problems.push(problemAt(["spec", list], message));
      continue;
    }
    for (const [index, entry] of entries.entries()) {
      const step = namedStep.safeParse(entry).data;
      if (!step || !domain) continue;
      const at = ["spec", list, index];
      const home = lists.find((it) => domain[it.list]?.some(({ name }) => name === step.name));
      const bound = bindStep(role, step, domain[list] ?? [], at);
      if (!bound.ok && home && home.list !== list) {
        const message = `"${step.name}" is a ${home.role}; list it under ${home.list}`;
        review.problems.push(problemAt([...at, "name"], message));
      } else if (!bound.ok) {
        review.problems.push(...bound.problems);
      }
      if (role === "detector" && (step.scope?.hostSelectors || step.scope?.specSelectors)) {
        const message = "selectors do not limit a detector, which would go over every VM";
        review.problems.push(problemAt([...at, "scope"], message));
      }
      if (role === "filter" && step.scope?.hostSelectors) {
        const message = "limit only weighers: this filter will judge every host";
        review.warnings.push(problemAt([...at, "scope", "hostSelectors"], message));
      }
    }
  }
  return review;
}
