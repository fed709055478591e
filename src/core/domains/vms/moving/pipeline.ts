import { compilePipeline, type Pipeline } from "../../../engine/pipeline.ts";
import { spread } from "../built-in-pipelines.ts";
import { vmDomain } from "../domain.ts";
import { liveMigratable } from "../filters/live-migration.ts";
import type { VmTerms } from "../vm.ts";
import { committedReservation, failoverEvacuation } from "../weighers/reservations.ts";

const filters = [...(spread.filters ?? []), { name: liveMigratable.name }];

export const basicMovePipeline = compilePipeline("spread", { ...spread, filters }, vmDomain);

/** These tell only the hosts with a reservation from the rest. */
const steering = new Set([committedReservation.name, failoverEvacuation.name]);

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
  const ranks = pipeline.weighers.some(({ name, scope }) => !scope.sandbox && !steering.has(name));
  return {
    ...pipeline,
    filters: [...pipeline.filters, ...missing],
    weighers: ranks ? pipeline.weighers : basicMovePipeline.weighers,
  };
}
