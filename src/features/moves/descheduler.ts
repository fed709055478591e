import type { Store } from "../../adapters/store/store.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import { detect } from "../../core/engine/detect.ts";
import { compilePipeline, type Pipeline } from "../../core/engine/pipeline.ts";
import type { Detection } from "../../core/engine/step.ts";
import { messageOf } from "../../core/problems.ts";
import { deschedulingLabels } from "../../core/resources/descheduling.ts";
import { type PipelineResource, pipelineKind } from "../../core/resources/pipeline.ts";
import type { Metrics } from "../../runtime/metrics.ts";
import { Mirror } from "../../runtime/mirror.ts";
import { breather, repeat } from "../../runtime/timing.ts";
import { whyNotAgain } from "./cycle-breaker.ts";
import { isDryRun } from "./intake.ts";
import { type DetectorMeter, detectorMeter } from "./metrics.ts";
import type { MoverParts } from "./parts.ts";
import { objectNameOf, requestOwner } from "./records.ts";

type Parts = Pick<MoverParts, "scheduler" | "records" | "cloud" | "policy" | "log"> &
  Readonly<{ metrics: Metrics; isDryRun: boolean; everyMs: number }>;

/** Runs the detector pipelines, and asks for a move of each VM that they find. */
export class Descheduler {
  readonly #parts: Parts;
  readonly #meter: DetectorMeter;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#meter = detectorMeter(parts.metrics);
  }

  async run(store: Store, signal: AbortSignal): Promise<void> {
    const { scheduler, everyMs, log } = this.#parts;
    const { domain } = scheduler;
    const pipelines = new Map<string, Pipeline<VmTerms>>();
    function consume(name: string, pipeline: PipelineResource | undefined): void {
      const spec = pipeline?.spec;
      const isOurs = spec?.type === "detector" && spec.schedulingDomain === domain.name;
      if (isOurs) pipelines.set(name, compilePipeline(name, spec, domain));
      else pipelines.delete(name);
    }
    await new Mirror(store, pipelineKind, consume, log, { optional: true }).start(signal);
    await repeat(everyMs, signal, async () => {
      if (pipelines.size === 0 || scheduler.problem) return;
      const startedAt = performance.now();
      const failure = await this.#round([...pipelines.values()], signal).catch(messageOf);
      if (signal.aborted) return;
      this.#meter.ran(performance.now() - startedAt, failure !== undefined);
      if (failure) log.warn({ cause: failure }, "the descheduler failed; will try again");
    });
  }

  /** Asks for no more than the mover can start, so that a broken metric cannot flood its queue. */
  async #round(pipelines: readonly Pipeline<VmTerms>[], signal: AbortSignal): Promise<undefined> {
    const { scheduler, policy, log } = this.#parts;
    const { ledger, knowledge, now } = scheduler.fork();
    const open = [...ledger.moves.values()].filter(({ owner }) => owner.startsWith(requestOwner));
    const breathe = breather(signal);
    let allowance = policy.maxMoves - open.length;
    for (const pipeline of pipelines) {
      const found = detect(pipeline, { fleet: ledger.view(), knowledge, now });
      if (found.leftOut.length > 0) {
        log.debug({ pipeline: pipeline.name, leftOut: found.leftOut }, "left detectors out");
      }
      this.#meter.found(pipeline.name, "sandboxed", found.sandboxed.length);
      this.#meter.found(pipeline.name, "disputed", found.disputed.length);
      for (const detection of found.detections) {
        await breathe();
        const fate = allowance > 0 ? await this.#ask(detection, pipeline.name, signal) : "deferred";
        if (fate === "descheduled") allowance--;
        this.#meter.found(pipeline.name, fate, 1);
      }
    }
  }

  /** A Descheduling has the name of its VM, so the VM is left in peace for as long as it is kept. */
  async #ask({ workload, host, reason }: Detection, pipeline: string, signal: AbortSignal) {
    const { scheduler, records, cloud, log, isDryRun: isOnlyTrying } = this.#parts;
    if (!scheduler.ledger.reportOf(host)?.workloads.has(workload)) return "disputed";
    const name = objectNameOf(workload);
    const earlier = await records.read(name);
    const isSpent = earlier && (isOnlyTrying || !isDryRun(earlier));
    if (isSpent || scheduler.ledger.moves.has(workload)) return "known";
    const sighting = await cloud?.look(workload, signal);
    if (sighting && sighting.guest?.host !== host) return "disputed";
    const objection = whyNotAgain(sighting?.migrations ?? [], Date.now());
    if (objection) return objection;

    if (earlier) await records.delete(earlier);
    const spec = {
      ref: workload,
      prevHost: host,
      reason,
      berth: { owner: `detector/${pipeline}` },
    };
    await records.create(name, spec, isOnlyTrying ? { [deschedulingLabels.dryRun]: "true" } : {});
    log.info({ vm: workload, host, reason, dryRun: isOnlyTrying }, "a detector found a VM to move");
    return "descheduled";
  }
}
