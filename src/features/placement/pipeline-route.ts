import { labelled, type PipelineHealth } from "../../core/engine/pipeline.ts";
import type { KnowledgeBase } from "../../core/knowledge/knowledge-base.ts";
import { describeProblem } from "../../core/problems.ts";
import type { PipelineSpec } from "../../core/resources/pipeline.ts";
import type { Route } from "../../runtime/http/route.ts";
import type { AnyScheduler } from "../../runtime/scheduler/scheduler.ts";
import { pipelineList, type ShownPipeline, type ShownStep } from "./pipeline-format.ts";

const roles = [
  { role: "filter", steps: "filters", broken: "brokenFilters" },
  { role: "weigher", steps: "weighers", broken: "brokenWeighers" },
  { role: "detector", steps: "detectors", broken: "brokenDetectors" },
] as const;

export function pipelineRoute(schedulers: readonly AnyScheduler[], known: KnowledgeBase): Route {
  function stepsOf(spec: PipelineSpec, health: PipelineHealth, catalog: AnyScheduler["domain"]) {
    return roles.flatMap(({ role, steps, broken }) =>
      labelled(spec[steps] ?? []).map(([label, step]): ShownStep => {
        const faults = health[broken].find((it) => it.label === label)?.problems ?? [];
        const needs = health.needs.filter((it) => role !== "filter" && it.label === label);
        const lacks = needs.flatMap(({ need }) => known.lack(need, Date.now()) ?? []);
        return {
          role,
          label,
          summary: step.description ?? catalog[steps]?.find((it) => it.name === step.name)?.summary,
          multiplier: role === "weigher" ? (step.multiplier ?? 1) : undefined,
          params: step.params,
          sandboxed: step.scope?.sandbox ?? false,
          problem: [...faults.map(describeProblem), ...lacks].join("; ") || undefined,
        };
      }),
    );
  }

  const pipelinesOf = ({ domain, pipelines }: AnyScheduler) =>
    pipelines.states.map(({ spec, ...state }): ShownPipeline => {
      const steps = stepsOf(spec, pipelines.healthOf(spec), domain);
      return { ...state, domain: domain.name, description: spec.description, steps };
    });

  return {
    method: "GET",
    path: "/v1/pipelines",
    summary: "Every pipeline, built in or stored, with its steps and their health",
    allows: ["reader"],
    describes: { response: pipelineList },
    handle: () => ({ json: { items: schedulers.flatMap(pipelinesOf) } }),
  };
}
