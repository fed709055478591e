import type { Store } from "../../adapters/store/store.ts";
import type { BrokenStep, PipelineHealth } from "../../core/engine/pipeline.ts";
import { sameJson } from "../../core/json.ts";
import { describeProblem } from "../../core/problems.ts";
import { type Condition, withConditions } from "../../core/resources/fields.ts";
import { pipelineKind } from "../../core/resources/pipeline.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";

function condition(type: string, good: string, bad: string, faults: readonly BrokenStep[]) {
  const message = faults.flatMap((step) => step.problems.map(describeProblem)).join("; ");
  const isGood = faults.length === 0;
  return { type, status: isGood ? "True" : "False", reason: isGood ? good : bad, message } as const;
}

export function conditionsOf({ brokenFilters, brokenWeighers }: PipelineHealth): Condition[] {
  const broken = [...brokenFilters, ...brokenWeighers];
  const unready = brokenFilters.length > 0 ? "PipelineInitFailed" : "SomeStepsNotReady";
  const unknown = broken.filter((step) => step.problems.some(({ path }) => path.endsWith(".name")));
  return [
    condition("Ready", "PipelineReady", "PipelineInitFailed", brokenFilters),
    condition("AllStepsReady", "AllStepsReady", unready, broken),
    condition("AllStepsIndexed", "AllStepsIndexed", "PipelineContainsUnknownSteps", unknown),
  ];
}

/** Keeps the conditions of these schedulers' Pipelines true. */
export async function reportPipelines(
  { store, log }: Readonly<{ store: Store; log: Log }>,
  schedulers: readonly AnyScheduler[],
  signal: AbortSignal,
): Promise<void> {
  async function reconcile(name: string) {
    const ref = { kind: pipelineKind, name };
    const pipeline = pipelineKind.schema.safeParse(await store.get(ref)).data;
    const scheduler = schedulers.find((it) => it.domain.name === pipeline?.spec.schedulingDomain);
    if (!pipeline || !scheduler) return;
    const { metadata, spec, status } = pipeline;
    // Nothing here runs detectors, so nothing may call them ready.
    if (spec.type === "detector") return;
    const wanted = conditionsOf(scheduler.pipelines.healthOf(spec)).map((it) => ({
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
