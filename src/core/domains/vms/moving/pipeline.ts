import { compilePipeline, type Pipeline } from "../../../engine/pipeline.ts";
import { spread } from "../built-in-pipelines.ts";
import { vmDomain } from "../domain.ts";
import { liveMigratable } from "../filters/live-migration.ts";
import type { VmTerms } from "../vm.ts";

const filters = [...(spread.filters ?? []), { name: liveMigratable.name }];

export const basicMovePipeline = compilePipeline("spread", { ...spread, filters }, vmDomain);

/**
 * A pipeline may leave zones, traits and ranking to its caller. A plan has no caller, so it adds
 * the built-in filters that are missing, and ranks as `spread` does where nothing else ranks.
 */
export function forMoves(pipeline: Pipeline<VmTerms>): Pipeline<VmTerms> {
  const always = pipeline.filters
    .filter(({ scope }) => !scope.sandbox && !scope.specSelectors?.length)
    .map(({ name }) => name);
  const missing = basicMovePipeline.filters
    .filter(({ name }) => !always.includes(name))
    .map((stage) => ({ ...stage, label: `${stage.label} (plan)` }));
  const ranks = pipeline.weighers.some(({ scope }) => !scope.sandbox);
  return {
    ...pipeline,
    filters: [...pipeline.filters, ...missing],
    weighers: ranks ? pipeline.weighers : basicMovePipeline.weighers,
  };
}
