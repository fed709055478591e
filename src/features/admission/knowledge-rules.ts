import type { JsonObject } from "../../core/json.ts";
import { extractionPlanOf } from "../../core/knowledge/extraction-plan.ts";
import type { Problem } from "../../core/problems.ts";
import { datasourceKind, planOf } from "../../core/resources/datasource.ts";
import { knowledgeKind } from "../../core/resources/knowledge.ts";
import { type KpiSpec, kpiKind } from "../../core/resources/kpi.ts";
import type { Review } from "./review.ts";

/** Why a KPI would export nothing, whatever the data. */
export type KpiJudge = (spec: KpiSpec) => readonly Problem[];

/** Cortex admits a Datasource that it cannot sync, so this only warns. */
export function reviewDatasource(document: JsonObject): Review {
  const datasource = datasourceKind.schema.safeParse(document).data;
  const plan = datasource && planOf(datasource);
  return { problems: [], warnings: plan?.kind === "none" ? [plan.problem] : [] };
}

/** A Knowledge of an unknown extractor may be a peer's, so that only warns. */
export function reviewKnowledge(document: JsonObject): Review {
  const spec = knowledgeKind.schema.safeParse(document).data?.spec;
  const plan = spec && extractionPlanOf(spec);
  const found = plan?.kind === "none" ? [...plan.problems] : [];
  const isOurs = spec?.extractor?.name === "metric_by_label";
  return isOurs ? { problems: found, warnings: [] } : { problems: [], warnings: found };
}

/** A KPI with an unknown impl or option may be a peer's too, so this only warns. */
export function reviewKpi(document: JsonObject, faultsOf: KpiJudge): Review {
  const spec = kpiKind.schema.safeParse(document).data?.spec;
  return { problems: [], warnings: spec ? [...faultsOf(spec)] : [] };
}
