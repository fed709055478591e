import type { JsonObject } from "../../core/json.ts";
import { problemAt, quote } from "../../core/problems.ts";
import {
  maintenanceConfigKind,
  maintenanceConfigName,
} from "../../core/resources/maintenance-config.ts";
import { configProblems, requestProblems } from "../../core/resources/maintenance-rules.ts";
import { nodeMaintenanceKind } from "../../core/resources/node-maintenance.ts";
import type { Review } from "./review.ts";

export function reviewMaintenance(document: JsonObject): Review {
  const spec = nodeMaintenanceKind.schema.safeParse(document).data?.spec;
  return { problems: spec ? requestProblems(spec) : [], warnings: [] };
}

export function reviewMaintenanceConfig(document: JsonObject): Review {
  const { metadata, spec = {} } = maintenanceConfigKind.schema.safeParse(document).data ?? {};
  const isIgnored = metadata && metadata.name !== maintenanceConfigName;
  const message = `has no effect: only the one named ${quote(maintenanceConfigName)} counts`;
  const warnings = isIgnored ? [problemAt(["metadata", "name"], message)] : [];
  return { problems: configProblems(spec), warnings };
}
