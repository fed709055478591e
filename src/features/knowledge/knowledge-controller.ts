import type { Store } from "../../adapters/store/store.ts";
import { mergePatch, sameJson } from "../../core/json.ts";
import { type ExtractionPlan, extractionPlanOf } from "../../core/knowledge/extraction-plan.ts";
import { describeProblem, messageOf } from "../../core/problems.ts";
import { withConditions } from "../../core/resources/fields.ts";
import { type Knowledge, knowledgeKind } from "../../core/resources/knowledge.ts";
import { Inputs, Lacking, type Stock } from "../../runtime/inputs.ts";
import type { Log } from "../../runtime/log.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { ReconcileLoop } from "../../runtime/reconcile-loop.ts";
import { anyTable } from "../../runtime/row-store.ts";
import { paced } from "../../runtime/timing.ts";
import { extract } from "./extraction.ts";
import type { ExtractionMeter } from "./extraction-metrics.ts";
import { extractors } from "./extractors/catalog.ts";
import { figuresOf, type Holding, knownIn, readinessOf, storedIn } from "./knowledge-status.ts";

type Parts = Stock &
  Readonly<{
    store: Store;
    /** Otherwise it only reads the statuses that another program writes. */
    isExtracting: boolean;
    meter: ExtractionMeter;
    log: Log;
  }>;

/** The work on one version of one Knowledge's spec. */
type Job = {
  object: Knowledge;
  readonly plan: ExtractionPlan;
  holding: Holding;
  /** Of the last attempt. */
  inputs?: Inputs;
  isStale?: boolean;
  /** The version that the last write gave, and what was written. */
  written?: unknown;
};

const order = Object.keys(extractors);
const rankOf = ({ plan }: Job) => (plan.kind === "none" ? -1 : order.indexOf(plan.extractor));

/** Keeps every Knowledge in memory and up to date for one term of a leader. */
export class KnowledgeController {
  readonly #parts: Parts;
  readonly #jobs = new Map<string, Job>();
  /** It has one key, so that extractions run one at a time and in order. */
  readonly #rounds: ReconcileLoop;
  readonly #statuses: ReconcileLoop;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#rounds = new ReconcileLoop("extraction", () => this.#round(), parts.log);
    this.#statuses = new ReconcileLoop("knowledge", (name) => this.#report(name), parts.log);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { store, rows, log } = this.#parts;
    const notice = (name: string, it: Knowledge | undefined) => {
      if (!signal.aborted) this.#notice(name, it);
    };
    await new Mirror(store, knowledgeKind, notice, log, { optional: true }).start(signal);
    rows.follow(anyTable, () => this.#rounds.mark("all"), signal);
    await Promise.all([this.#rounds.run(signal), this.#statuses.run(signal)]);
    for (const name of this.#jobs.keys()) this.#notice(name, undefined);
  }

  #notice(name: string, object: Knowledge | undefined): void {
    const old = this.#jobs.get(name);
    this.#rounds.mark("all");
    if (!object) {
      this.#jobs.delete(name);
      this.#parts.extracted.drop(name);
      return;
    }
    const before = old?.object.metadata.uid === object.metadata.uid ? old : undefined;
    const isSameSpec = before?.object.metadata.generation === object.metadata.generation;
    const job = before && isSameSpec ? before : jobFor(object, before);
    const isSameStatus = isSameSpec && sameJson(contentOf(job.object), contentOf(object));
    job.object = object;
    this.#jobs.set(name, job);
    if (!job.holding.extraction && !isSameStatus) this.#adopt(job);
    this.#publish(job);
  }

  #adopt(job: Job): void {
    const stored = storedIn(job.object);
    const isFaulty = typeof stored === "string";
    job.holding = { ...job.holding, stored: isFaulty ? undefined : stored };
    const { name } = job.object.metadata;
    if (isFaulty) this.#parts.log.warn({ name, problem: stored }, "ignored a Knowledge's status");
  }

  async #round(): Promise<void> {
    for (const job of [...this.#jobs.values()].sort((a, b) => rankOf(a) - rankOf(b))) {
      const isDue = !job.inputs?.areUnchanged || Date.now() >= dueAt(job);
      if (isDue && this.#parts.isExtracting) await this.#extract(job);
      if (this.#jobs.get(job.object.metadata.name) !== job) continue;
      this.#publish(job);
      const staleAt = job.isStale ? undefined : knownIn(job.holding)?.staleAt;
      const nextAt = Math.min(dueAt(job), staleAt ?? Number.POSITIVE_INFINITY);
      if (Number.isFinite(nextAt)) this.#rounds.markAfter("all", Math.max(nextAt - Date.now(), 1));
    }
  }

  async #extract(job: Job): Promise<void> {
    const { plan, object } = job;
    if (plan.kind === "none") return;
    const { name } = object.metadata;
    const startedAt = performance.now();
    job.inputs = new Inputs(object.spec, this.#parts);
    try {
      job.holding = { extraction: await paced(extract(plan.extractor, job.inputs)) };
      this.#parts.meter({ step: plan.extractor, name }, (performance.now() - startedAt) / 1000);
    } catch (error) {
      const isLack = error instanceof Lacking;
      const reason = isLack ? "WaitingForData" : "FeatureExtractionFailed";
      job.holding = { ...job.holding, setback: { reason, message: messageOf(error) } };
      if (!isLack) this.#parts.log.warn({ name, cause: messageOf(error) }, "cannot extract");
    }
  }

  /** Tells the readers in memory, if there is anything to tell, and has the status checked. */
  #publish(job: Job): void {
    const { extracted, isExtracting } = this.#parts;
    const { metadata, spec } = job.object;
    const known = knownIn(job.holding);
    const extractor = spec.extractor?.name ?? "";
    const problem = job.holding.setback?.message;
    const isStale = known !== undefined && Date.now() >= known.staleAt;
    const entry = extracted.entry(metadata.name);
    const isSame =
      entry?.extractor === extractor && entry.known === known && entry.problem === problem;
    const hasAged = isStale !== job.isStale;
    job.isStale = isStale;
    if (!isSame || hasAged) extracted.put({ name: metadata.name, extractor, known, problem });
    if (isExtracting) this.#statuses.mark(metadata.name);
  }

  async #report(name: string): Promise<void> {
    const job = this.#jobs.get(name);
    const ready = job && readinessOf(job.holding, Date.now());
    if (!job || !ready || (job.plan.kind === "extract" && !job.inputs)) return;
    const { object, holding } = job;
    const { generation, resourceVersion } = object.metadata;
    const wanted = [{ ...ready, observedGeneration: generation }];
    const conditions = withConditions(object.status?.conditions, wanted, Date.now());
    const status = { ...figuresOf(object, holding), conditions };
    if (sameJson(mergePatch(object.status, status), object.status)) return;
    // Cortex's own CRD drops `berth`, so there a status never comes to equal what is wanted.
    const essence = [status.conditions, holding.extraction?.extractedAt];
    if (sameJson(job.written, [resourceVersion, essence])) return;
    const patch = { metadata: { resourceVersion }, status };
    const stored = await this.#parts.store.patch({ kind: knowledgeKind, name }, patch, "status");
    job.written = [stored.metadata.resourceVersion, essence];
  }
}

/** Features outlive an edit that leaves the extractor alone, until the next ones are there. */
function jobFor(object: Knowledge, before: Job | undefined): Job {
  const plan = extractionPlanOf(object.spec);
  if (plan.kind === "none") {
    const message = plan.problems.map(describeProblem).join("; ");
    return { object, plan, holding: { setback: { reason: plan.reason, message } } };
  }
  const isSameExtractor = sameJson(before?.object.spec.extractor, object.spec.extractor);
  const extraction = isSameExtractor ? before?.holding.extraction : undefined;
  return { object, plan, holding: { extraction } };
}

const contentOf = ({ status }: Knowledge) => [status?.raw, status?.lastExtracted, status?.berth];

/** Only an extractor that reads the clock gives anything new from the same inputs. */
function dueAt({ plan, inputs }: Job): number {
  const readAt = inputs?.clockReadAt;
  return readAt && plan.kind === "extract" ? readAt + plan.recencyMs : Number.POSITIVE_INFINITY;
}
