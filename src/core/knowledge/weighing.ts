import { z } from "zod";
import type { Reading } from "../engine/explanation.ts";
import { stepKit, type Terms, type Weigher, type WeigherContext } from "../engine/step.ts";
import { type ExtractorName, type Features, sampledAt } from "./features.ts";
import type { KnowledgeBase, Need } from "./knowledge-base.ts";
import type { Known } from "./known.ts";

/** A domain whose steps may read Knowledge objects. */
export type Informed = Terms & Readonly<{ knowledge: Readonly<{ extracted: KnowledgeBase }> }>;

/** The names of the params that give a line's two values, and then their two activations. */
export type LineKeys = readonly [string, string, string, string];

export const lineKeys = (prefix: string, unit = ""): LineKeys => [
  `${prefix}LowerBound${unit}`,
  `${prefix}UpperBound${unit}`,
  `${prefix}ActivationLowerBound`,
  `${prefix}ActivationUpperBound`,
];

type Params = Readonly<Record<string, unknown>>;

export const boundsOf = (params: Params, keys: LineKeys) => keys.map((key) => Number(params[key]));

/** Maps a value to an activation along a line, and is flat beyond its ends. */
export function scaleOf([lower = 0, upper = 0, from = 0, to = 0]: readonly number[]) {
  if (lower === upper || from === to) return (_: number) => 0;
  return (value: number) =>
    from + Math.min(Math.max((value - lower) / (upper - lower), 0), 1) * (to - from);
}

export const lineShape = (...lines: readonly LineKeys[]) =>
  Object.fromEntries(lines.flat().map((key) => [key, z.number().default(0)]));

export function requireSlope(params: Params, [lower, upper]: LineKeys, context: z.RefinementCtx) {
  if (params[lower] !== params[upper]) return;
  context.addIssue({ code: "custom", path: [upper], message: `must differ from ${lower}` });
}

/** A param that is left out is 0, and each line needs two different values. */
export const lineParams = (...lines: readonly LineKeys[]) =>
  z.strictObject(lineShape(...lines)).superRefine((params, context) => {
    for (const keys of lines) requireSlope(params, keys, context);
  });

/** One number of a feature, by what explanations call it. */
export type Figure<F> = Readonly<{ label: string; of(feature: F): number }>;

type Source<E extends ExtractorName> = Readonly<{
  known: Known<E>;
  figures: readonly Figure<Features[E]>[];
  scope?: string | undefined;
}>;

/** Weighs each host by its feature, or 0 if it has none, and shows the figures when asked. */
export function weighByFeature<T extends Terms, E extends ExtractorName>(
  { known, figures, scope }: Source<E>,
  { now, explainWith }: WeigherContext<T>,
  activationOf: (feature: Features[E], host: string) => number,
) {
  const features = known.byKey(scope);
  explainWith(({ name }): Reading[] => {
    const feature = features.get(name);
    if (!feature) return [];
    const ageSeconds = Math.max(0, Math.round((now - (feature[sampledAt] ?? known.asOf)) / 1000));
    return figures.map(({ label, of }) => ({
      metric: known.metric ? `${label} of ${known.metric}` : label,
      value: of(feature),
      ageSeconds,
    }));
  });
  return ({ name }: Readonly<{ name: string }>) => {
    const feature = features.get(name);
    return feature ? activationOf(feature, name) : 0;
  };
}

type Scaled<T extends Terms, E extends ExtractorName> = Readonly<{
  name: string;
  summary: string;
  need: Need<E>;
  /** Each by the prefix of its four params. */
  figures: Readonly<Record<string, Figure<Features[E]>>>;
  scopeOf?(workload: T["workload"]): string | undefined;
}>;

/** A weigher that adds up some figures of a host's feature, each along a line of its own. */
export function scaledWeigher<T extends Informed, E extends ExtractorName>(
  definition: Scaled<T, E>,
): Weigher<T> {
  const { name, summary, need, scopeOf } = definition;
  const figures = Object.entries(definition.figures).map(([prefix, figure]) => ({
    ...figure,
    keys: lineKeys(prefix),
  }));
  return stepKit<T>().defineWeigher({
    name,
    summary,
    params: lineParams(...figures.map((it) => it.keys)),
    needs: () => [need],
    weighsAnyHost: true,
    prepare(params, workload, context) {
      const known = context.knowledge.extracted.fresh(need, context.now);
      const terms = figures.map(({ of, keys }) => ({ of, scale: scaleOf(boundsOf(params, keys)) }));
      return weighByFeature({ known, figures, scope: scopeOf?.(workload) }, context, (feature) => {
        let sum = 0;
        for (const { of, scale } of terms) sum += scale(of(feature));
        return sum;
      });
    },
  });
}
