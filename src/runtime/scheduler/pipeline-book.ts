import { ApiError } from "../../adapters/store/api-error.ts";
import type { Domain } from "../../core/engine/domain.ts";
import { compilePipeline, type Pipeline, type PipelineHealth } from "../../core/engine/pipeline.ts";
import type { Terms } from "../../core/engine/step.ts";
import { describeProblem, InvalidInput, unknownName } from "../../core/problems.ts";
import type { PipelineSpec } from "../../core/resources/pipeline.ts";

/** One domain's pipelines, compiled. A stored one takes the place of a built-in of its name. */
export class PipelineBook<T extends Terms> {
  readonly #domain: Domain<T>;
  readonly #builtIn: ReadonlyMap<string, Pipeline<T>>;
  readonly #stored = new Map<string, Pipeline<T>>();
  readonly #detectors = new Map<string, PipelineSpec>();

  constructor(domain: Domain<T>) {
    this.#domain = domain;
    this.#builtIn = new Map(
      [...domain.builtIns].map(([name, spec]) => [name, compilePipeline(name, spec, domain)]),
    );
  }

  get states(): Readonly<{ name: string; builtIn: boolean; ready: boolean; spec: PipelineSpec }>[] {
    const serving = [...new Map([...this.#builtIn, ...this.#stored])].map(
      ([name, { brokenFilters, spec }]) => ({
        name,
        spec,
        builtIn: !this.#stored.has(name),
        ready: brokenFilters.length === 0,
      }),
    );
    // A pipeline of detectors does without one that is broken.
    const detecting = [...this.#detectors].filter(([name]) => !this.#builtIn.has(name));
    return [
      ...serving,
      ...detecting.map(([name, spec]) => ({ name, spec, builtIn: false, ready: true })),
    ];
  }

  set(name: string, spec: PipelineSpec | undefined): void {
    const type = spec?.schedulingDomain === this.#domain.name ? spec.type : undefined;
    if (spec && type === "detector") this.#detectors.set(name, spec);
    else this.#detectors.delete(name);
    if (spec && type === "filter-weigher") {
      this.#stored.set(name, compilePipeline(name, spec, this.#domain));
    } else {
      this.#stored.delete(name);
    }
  }

  /** What would be wrong with such a pipeline. */
  healthOf(spec: PipelineSpec): PipelineHealth {
    return compilePipeline("", spec, this.#domain);
  }

  find(name: string): Pipeline<T> | undefined {
    return this.#stored.get(name) ?? this.#builtIn.get(name);
  }

  /** Throws unless the pipeline exists and can serve. */
  ready(name: string): Pipeline<T> {
    const pipeline = this.find(name);
    if (!pipeline) {
      const known = new Set([...this.#builtIn.keys(), ...this.#stored.keys()]);
      throw InvalidInput.at(["pipeline"], unknownName("pipeline", name, known));
    }
    const problems = pipeline.brokenFilters.flatMap((step) => step.problems.map(describeProblem));
    if (problems.length === 0) return pipeline;
    throw new ApiError(
      "ServiceUnavailable",
      `pipeline "${name}" is not ready: ${problems.join("; ")}`,
    );
  }
}
