import type { Store } from "../../adapters/store/store.ts";
import type { StepCatalog } from "../../core/engine/domain.ts";
import { type BrokenStep, compilePipeline } from "../../core/engine/pipeline.ts";
import type { Terms } from "../../core/engine/step.ts";
import { sameJson } from "../../core/json.ts";
import { describeProblem } from "../../core/problems.ts";
import { type Condition, withConditions } from "../../core/resources/fields.ts";
import { pipelineKind } from "../../core/resources/pipeline.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";

type Health = Readonly<Record<"brokenFilters" | "brokenWeighers", readonly BrokenStep[]>>;

function condition(type: string, good: string, bad: string, faults: readonly BrokenStep[]) {
  const message = faults.flatMap((step) => step.problems.map(describeProblem)).join("; ");
  const isGood = faults.length === 0;
  return { type, status: isGood ? "True" : "False", reason: isGood ? good : bad, message } as const;
}

export function conditionsOf({ brokenFilters, brokenWeighers }: Health): Condition[] {
  const broken = [...brokenFilters, ...brokenWeighers];
  const unready = brokenFilters.length > 0 ? "PipelineInitFailed" : "SomeStepsNotReady";
  const unknown = broken.filter((step) => step.problems.some(({ path }) => path.endsWith(".name")));
  return [
    condition("Ready", "PipelineReady", "PipelineInitFailed", brokenFilters),
    condition("AllStepsReady", "AllStepsReady", unready, broken),
    condition("AllStepsIndexed", "AllStepsIndexed", "PipelineContainsUnknownSteps", unknown),
  ];
}

/** Keeps the conditions of one domain's Pipelines true. */
export async function reportPipelines<T extends Terms>(
  { store, log }: Readonly<{ store: Store; log: Log }>,
  domain: StepCatalog<T> & Readonly<{ name: string }>,
  signal: AbortSignal,
): Promise<void> {
  async function reconcile(name: string) {
    const ref = { kind: pipelineKind, name };
    const pipeline = pipelineKind.schema.safeParse(await store.get(ref)).data;
    if (pipeline?.spec.schedulingDomain !== domain.name) return;
    const { metadata, spec, status } = pipeline;
    // Nothing here runs detectors, so nothing may call them ready.
    if (spec.type === "detector") return;
    const wanted = conditionsOf(compilePipeline(name, spec, domain)).map((it) => ({
      ...it,
      observedGeneration: metadata.generation,
    }));
    const conditions = withConditions(status?.conditions, wanted, Date.now());
    if (sameJson(conditions, status?.conditions)) return;
    const { resourceVersion } = metadata;
    await store.patch(ref, { metadata: { resourceVersion }, status: { conditions } }, "status");
  }
  const loop = new ReconcileLoop("pipelines", reconcile, log);
  await new Mirror(store, pipelineKind, (name) => loop.mark(name), log, { optional: true }).start(
    signal,
  );
  await loop.run(signal);
}
