import type { Store } from "../../adapters/store/store.ts";
import type { BrokenStep, PipelineHealth } from "../../core/engine/pipeline.ts";
import { sameJson } from "../../core/json.ts";
import type { KnowledgeBase } from "../../core/knowledge/knowledge-base.ts";
import { describeProblem } from "../../core/problems.ts";
import { type Condition, withConditions } from "../../core/resources/fields.ts";
import { pipelineKind } from "../../core/resources/pipeline.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";

function condition(type: string, good: string, bad: string, faults: readonly string[]) {
  const message = faults.join("; ");
  const isGood = faults.length === 0;
  return { type, status: isGood ? "True" : "False", reason: isGood ? good : bad, message } as const;
}

const faultsOf = (steps: readonly BrokenStep[]) =>
  steps.flatMap((step) => step.problems.map(describeProblem));

function conditionsOf(health: PipelineHealth, knowledge: KnowledgeBase): Condition[] {
  const { brokenFilters, brokenWeighers, brokenDetectors, needs } = health;
  const broken = [...brokenFilters, ...brokenWeighers, ...brokenDetectors];
  const lacks = needs.flatMap(({ label, need }) => {
    const lack = knowledge.lack(need, Date.now());
    return lack ? [`${label} is left out: ${lack}`] : [];
  });
  const unready = brokenFilters.length > 0 ? "PipelineInitFailed" : "SomeStepsNotReady";
  const unknown = broken.filter((step) => step.problems.some(({ path }) => path.endsWith(".name")));
  return [
    condition("Ready", "PipelineReady", "PipelineInitFailed", faultsOf(brokenFilters)),
    condition("AllStepsReady", "AllStepsReady", unready, [...faultsOf(broken), ...lacks]),
    condition(
      "AllStepsIndexed",
      "AllStepsIndexed",
      "PipelineContainsUnknownSteps",
      faultsOf(unknown),
    ),
  ];
}

const withoutCluster = (domain: string): Condition => ({
  type: "Ready",
  status: "False",
  reason: "NoCluster",
  message: `there are no ${domain} without a cluster: start the server with --kubeconfig`,
});

/** Keeps the conditions of these schedulers' Pipelines true. */
export async function reportPipelines(
  { store, mode, log }: Readonly<{ store: Store; mode: string; log: Log }>,
  schedulers: readonly AnyScheduler[],
  knowledge: KnowledgeBase,
  signal: AbortSignal,
): Promise<void> {
  const informed = new Set<string>();
  async function reconcile(name: string) {
    const ref = { kind: pipelineKind, name };
    const pipeline = pipelineKind.schema.safeParse(await store.get(ref)).data;
    const scheduler = schedulers.find((it) => it.domain.name === pipeline?.spec.schedulingDomain);
    informed.delete(name);
    // In a cluster, a domain that Berth does not schedule may be another scheduler's.
    if (!pipeline || (!scheduler && mode !== "embedded")) return;
    const { metadata, spec, status } = pipeline;
    const health = scheduler?.pipelines.healthOf(spec);
    if (health?.needs.length) informed.add(name);
    const found = health
      ? conditionsOf(health, knowledge)
      : [withoutCluster(spec.schedulingDomain)];
    const wanted = found.map((it) => ({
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
  const unfollow = knowledge.follow(() => {
    for (const name of informed) loop.mark(name);
  });
  await loop.run(signal);
  unfollow();
}
