import type { Journal } from "../../adapters/journal/journal.ts";
import type { Store } from "../../adapters/store/store.ts";
import { callerShare, type RankedHost } from "../../core/engine/explanation.ts";
import type { Terms } from "../../core/engine/step.ts";
import { InvalidInput } from "../../core/problems.ts";
import {
  type DecisionObject,
  type DecisionResult,
  decisionKind,
} from "../../core/resources/decision-object.ts";
import { type Condition, findCondition, withConditions } from "../../core/resources/fields.ts";
import { plainText } from "../../runtime/cli/terminal.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import type { Call, Placed, Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { account } from "./account.ts";
import { dossierOf } from "./dossier.ts";

type Parts<T extends Terms> = Readonly<{
  store: Store;
  journal: Journal;
  scheduler: Scheduler<T>;
  /** Where a Decision of this domain has its request. */
  field: "novaRaw" | "cinderRaw" | "manilaRaw";
  readCall(body: unknown): Call<T>;
  log: Log;
}>;

/** One that has failed is tried again only once its spec has changed. */
function isDue({ metadata, spec, status }: DecisionObject, domain: string): boolean {
  const failedAt = findCondition(status, "Ready")?.observedGeneration;
  return spec.schedulingDomain === domain && !status?.result && failedAt !== metadata.generation;
}

function resultOf({ decision, hosts }: Placed): DecisionResult {
  const { best, steps } = decision.explanation;
  const byHost = (read: (host: RankedHost) => number | undefined) =>
    Object.fromEntries(best.map((it) => [it.host, read(it) ?? 0]));
  const term = ({ shares }: RankedHost, name: string) => shares.find(({ step }) => step === name);
  const weighers = steps.filter(
    ({ role, state, step }) => role === "weigher" && state !== "failed" && step !== callerShare,
  );
  return {
    targetHost: hosts[0],
    orderedHosts: hosts.slice(0, 1000),
    rawInWeights: byHost((it) => it.callerWeight),
    normalizedInWeights: byHost((it) => term(it, callerShare)?.share),
    stepResults: weighers.map(({ step }) => ({
      stepName: step,
      activations: byHost((it) => term(it, step)?.activation),
    })),
    aggregatedOutWeights: byHost((it) => it.score),
  };
}

async function run<T extends Terms>({ spec }: DecisionObject, parts: Parts<T>) {
  const { scheduler, journal, field, readCall } = parts;
  const ready = (status: Condition["status"], reason: string, message: string): Condition => ({
    ...{ type: "Ready", status, reason, message },
  });
  try {
    const raw = spec[field];
    if (!raw) throw InvalidInput.at(["spec", field], `is required for ${spec.schedulingDomain}`);
    const body = { ...raw, pipeline: spec.pipelineRef.name ?? raw.pipeline };
    const placed = await scheduler.place(readCall(body));
    const dossier = await dossierOf(journal, placed.decision);
    const explanation = plainText(account(dossier));
    const [headline = ""] = explanation.split("\n");
    return {
      status: { result: resultOf(placed), explanation, precedence: dossier.earlier.length },
      ready:
        dossier.outcome === "failed"
          ? ready("False", "PipelineRunFailed", headline)
          : ready("True", "PipelineRunSucceeded", headline),
    };
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return { status: {}, ready: ready("False", "PipelineRunFailed", error.message) };
  }
}

/** Answers each Decision that a user creates, as if its request had come over HTTP. */
export async function runDecisionObjects<T extends Terms>(
  parts: Parts<T>,
  signal: AbortSignal,
): Promise<void> {
  const { store, log } = parts;
  const domain = parts.scheduler.domain.name;
  async function reconcile(name: string) {
    const ref = { kind: decisionKind, name };
    const object = decisionKind.schema.safeParse(await store.get(ref)).data;
    if (!object || !isDue(object, domain)) return;
    const { resourceVersion, generation: observedGeneration } = object.metadata;
    const { status, ready } = await run(object, parts);
    const wanted = [{ ...ready, observedGeneration }];
    const conditions = withConditions(object.status?.conditions, wanted, Date.now());
    const patch = { metadata: { resourceVersion }, status: { ...status, conditions } };
    await store.patch(ref, patch, "status");
  }
  const loop = new ReconcileLoop("decisions", reconcile, log);
  const mark = (name: string, object?: DecisionObject) =>
    object && isDue(object, domain) && loop.mark(name);
  await new Mirror(store, decisionKind, mark, log, { optional: true }).start(signal);
  await loop.run(signal);
}
