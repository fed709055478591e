import { z } from "zod";
import { stepKit, type Weigher } from "../engine/step.ts";
import type { Need } from "./knowledge-base.ts";
import { type Informed, requireSlope, scaleOf, weighByFeature } from "./weighing.ts";

/** What a step needs to go by a site's own query. */
export const metricParams = z.strictObject({
  knowledge: z.string().min(1),
  statistic: z.enum(["mean", "max", "last"]).default("mean"),
});

export function metricNeed({
  knowledge,
}: Readonly<{ knowledge: string }>): Need<"metric_by_label"> {
  return { extractor: "metric_by_label", name: knowledge, isExact: true };
}

const line = ["lowerBound", "upperBound", "activationLowerBound", "activationUpperBound"] as const;

const params = metricParams
  .extend({
    lowerBound: z.number().default(0),
    upperBound: z.number(),
    activationLowerBound: z.number().default(0),
    activationUpperBound: z.number().default(-1),
  })
  .superRefine((given, context) => requireSlope(given, line, context));

/** It knows a host by its name alone, so any domain may list it. */
export function hostMetric<T extends Informed>(): Weigher<T> {
  return stepKit<T>().defineWeigher({
    name: "host_metric",
    summary: "Scales a host's value of the site's own query. By default, high is bad.",
    params,
    needs: (given) => [metricNeed(given)],
    weighsAnyHost: true,
    prepare(given, _, context) {
      const { statistic } = given;
      const { survivors, knowledge, now, note } = context;
      const known = knowledge.extracted.fresh(metricNeed(given), now);
      const [byHost, example] = [known.byKey(), known.features[0]?.key];
      if (survivors.length > 0 && !survivors.some(({ name }) => byHost.has(name))) {
        note(`${given.knowledge} has none of these hosts; its keys are such as ${example}.`);
      }
      const scale = scaleOf(line.map((key) => given[key]));
      const of = (feature: (typeof known.features)[number]) => feature[statistic];
      const figures = [{ label: statistic, of }];
      return weighByFeature({ known, figures }, context, (feature) => scale(of(feature)));
    },
  });
}
