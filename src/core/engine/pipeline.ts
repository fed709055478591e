import type { Need } from "../knowledge/knowledge-base.ts";
import { type Path, type Problem, problemAt, unknownName } from "../problems.ts";
import type { PipelineSpec, Scope, StepSpec } from "../resources/pipeline.ts";
import type { StepCatalog } from "./domain.ts";
import type { BoundDetector, BoundFilter, BoundWeigher, Step, Terms } from "./step.ts";

/** One use of a step in a pipeline. */
export type Stage<Use> = Readonly<{
  name: string;
  /** What explanations call it. No two stages of a role share one. */
  label: string;
  scope: Scope;
  multiplier: number;
  step: Use;
}>;

export type BrokenStep = Readonly<{ label: string; problems: readonly Problem[] }>;

export type Pipeline<T extends Terms> = Readonly<{
  name: string;
  spec: PipelineSpec;
  filters: readonly Stage<BoundFilter<T>>[];
  weighers: readonly Stage<BoundWeigher<T>>[];
  detectors: readonly Stage<BoundDetector<T>>[];
  /** A pipeline with a broken filter must not serve. It does without any other broken step. */
  brokenFilters: readonly BrokenStep[];
  brokenWeighers: readonly BrokenStep[];
  brokenDetectors: readonly BrokenStep[];
  /** The Knowledge objects that its steps read. */
  needs: readonly Readonly<{ label: string; need: Need }>[];
}>;

export type PipelineHealth = Pick<
  Pipeline<Terms>,
  "brokenFilters" | "brokenWeighers" | "brokenDetectors" | "needs"
>;

export function compilePipeline<T extends Terms>(
  name: string,
  spec: PipelineSpec,
  catalog: StepCatalog<T>,
): Pipeline<T> {
  const filters = bindSteps("filter", spec.filters ?? [], catalog.filters);
  const { weighers: listed = [] } = spec;
  const isUnlisted = (step: StepSpec) => listed.every((it) => it.name !== step.name);
  const standing = catalog.standingWeighers?.filter(isUnlisted) ?? [];
  const weighers = bindSteps("weigher", [...listed, ...standing], catalog.weighers);
  const detectors = bindSteps("detector", spec.detectors ?? [], catalog.detectors ?? []);
  return {
    name,
    spec,
    filters: filters.stages,
    weighers: weighers.stages,
    detectors: detectors.stages,
    brokenFilters: filters.broken,
    brokenWeighers: weighers.broken,
    brokenDetectors: detectors.broken,
    needs: [...weighers.stages, ...detectors.stages].flatMap(({ label, step }) =>
      (step.needs ?? []).map((need) => ({ label, need })),
    ),
  };
}

/** The steps of one role, each with what explanations call it. */
export function labelled(specs: readonly StepSpec[]): [label: string, spec: StepSpec][] {
  const uses = new Map<string, number>();
  return specs.map((spec) => {
    const title = spec.alias ? `${spec.name} (${spec.alias})` : spec.name;
    const use = (uses.get(title) ?? 0) + 1;
    uses.set(title, use);
    return [use > 1 ? `${title} #${use}` : title, spec];
  });
}

function bindSteps<Use>(
  role: string,
  specs: readonly StepSpec[],
  known: readonly Step<string, Use>[],
) {
  const stages: Stage<Use>[] = [];
  const broken: BrokenStep[] = [];
  for (const [index, [label, spec]] of labelled(specs).entries()) {
    const { name, scope = {}, multiplier = 1 } = spec;
    const bound = bindStep(role, spec, known, ["spec", `${role}s`, index]);
    if (bound.ok) stages.push({ name, label, scope, multiplier, step: bound.value });
    else broken.push({ label, problems: bound.problems });
  }
  return { stages, broken };
}

export function bindStep<Use>(
  role: string,
  { name, params }: Readonly<{ name: string; params?: unknown }>,
  known: readonly Step<string, Use>[],
  at: Path,
): ReturnType<Step<string, Use>["bind"]> {
  const step = known.find((candidate) => candidate.name === name);
  if (!step) {
    const names = known.map((it) => it.name);
    return { ok: false, problems: [problemAt([...at, "name"], unknownName(role, name, names))] };
  }
  const bound = step.bind(params, [...at, "params"]);
  if (bound.ok) return bound;
  const named = ({ path, message }: Problem) => ({
    path,
    message: `${role} "${name}": ${message}`,
  });
  return { ok: false, problems: bound.problems.map(named) };
}
