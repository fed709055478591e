import { z } from "zod";
import { isObject, type JsonObject, withoutNulls } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { check, type Problem, problemAt, quote, unknownName } from "../../core/problems.ts";
import { formatBytes } from "../../core/quantity.ts";
import type { Admission, Admit } from "../../core/resources/admission.ts";
import { datasourceKind } from "../../core/resources/datasource.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { type Kind, type Resource, resource } from "../../core/resources/kind.ts";
import { kinds } from "../../core/resources/kinds.ts";
import { knowledgeKind } from "../../core/resources/knowledge.ts";
import { kpiKind } from "../../core/resources/kpi.ts";
import { maintenanceConfigKind } from "../../core/resources/maintenance-config.ts";
import { namespaceOffloadingKind } from "../../core/resources/namespace-offloading.ts";
import { nodeMaintenanceKind } from "../../core/resources/node-maintenance.ts";
import { pipelineKind } from "../../core/resources/pipeline.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import { secretKind } from "../../core/resources/secret.ts";
import { virtualNodeKind } from "../../core/resources/virtual-node.ts";
import { vkOptionsTemplateKind } from "../../core/resources/vk-options-template.ts";
import { fromComputeReservation, isComputeReservation } from "./compute-reservation.ts";
import { reviewHypervisor } from "./hypervisor-rules.ts";
import { type KpiJudge, reviewDatasource, reviewKnowledge, reviewKpi } from "./knowledge-rules.ts";
import { reviewMaintenance, reviewMaintenanceConfig } from "./maintenance-rules.ts";
import { fromOldVirtualNode, isOldVirtualNode } from "./old-virtual-node.ts";
import { type Offering, reviewPipeline } from "./pipeline-rules.ts";
import { reviewReservation } from "./reservation-rules.ts";
import type { Review } from "./review.ts";
import { unknownFields } from "./unknown-fields.ts";
import { reviewOffloading, reviewVirtualNode, reviewVkOptions } from "./virtual-node-rules.ts";

const typed = z.object({ apiVersion: z.string(), kind: z.string() });

const refusal = (...problems: Problem[]): Admission => ({ ok: false, problems, warnings: [] });

/** The one judge of resources, for the API, the webhook and `validate`. It keeps nothing between calls. */
export function admission(domains: readonly Offering[], faultsOfKpi: KpiJudge): Admit {
  const rules = new Map<Kind, (document: JsonObject) => Review>([
    [pipelineKind, (document) => reviewPipeline(document, domains)],
    [hypervisorKind, reviewHypervisor],
    [reservationKind, reviewReservation],
    [datasourceKind, reviewDatasource],
    [knowledgeKind, reviewKnowledge],
    [kpiKind, (document) => reviewKpi(document, faultsOfKpi)],
    [nodeMaintenanceKind, reviewMaintenance],
    [maintenanceConfigKind, reviewMaintenanceConfig],
    [virtualNodeKind, reviewVirtualNode],
    [vkOptionsTemplateKind, reviewVkOptions],
    [namespaceOffloadingKind, reviewOffloading],
  ]);

  return function admit(input): Admission {
    const document = withoutNulls(input);
    if (!isObject(document)) {
      const got = typeof input === "string" ? "plain text" : quote(input);
      return refusal(problemAt([], `must be an object with apiVersion and kind, not ${got}`));
    }
    const converted =
      (isComputeReservation(document) && fromComputeReservation(document)) ||
      (isOldVirtualNode(document) && fromOldVirtualNode(document));
    if (converted) return converted.ok ? admit(converted.value) : refusal(...converted.problems);
    const type = check(typed, document);
    if (!type.ok) return refusal(...type.problems);
    const kind = kinds.find((it) => it.kind === type.value.kind);
    if (!kind) {
      const known = kinds.map((it) => it.kind);
      return refusal(problemAt(["kind"], unknownName("kind", type.value.kind, known)));
    }

    const ofKind = rules.get(kind)?.(document);
    const reviews = [reviewShape(kind, document), ...(ofKind ? [ofKind] : [])];
    const problems = reviews.flatMap((review) => review.problems);
    const warnings = reviews.flatMap((review) => review.warnings);
    if (problems.length > 0) return { ok: false, problems, warnings };
    return { ok: true, kind, object: asStored(kind, resource.parse(document)), warnings };
  };
}

function reviewShape(kind: Kind, document: JsonObject): Review {
  const checked = check(kind.schema, document);
  const review: Review = { problems: checked.ok ? [] : [...checked.problems], warnings: [] };
  if (document.apiVersion !== kind.apiVersion) {
    const message = `must be ${kind.apiVersion} for a ${kind.kind}, not ${quote(document.apiVersion)}`;
    review.problems.push(problemAt(["apiVersion"], message));
  }
  if (JSON.stringify(document).length > limits.resourceBytes) {
    const message = `is larger than the limit of ${formatBytes(limits.resourceBytes)}`;
    review.problems.push(problemAt([], message));
  }
  // Other fields are kept, as a peer may own them. A near miss would silently do nothing.
  for (const { path, meant } of unknownFields(kind.schema, document)) {
    if (meant) review.problems.push(problemAt(path, `unknown field; did you mean "${meant}"?`));
    else if (kind.exhaustive && path[0] !== "metadata") {
      review.warnings.push(problemAt(path, "unknown field; it is kept, and has no effect"));
    }
  }
  return review;
}

function asStored(kind: Kind, object: Resource): Resource {
  const { namespace, ...metadata } = object.metadata;
  if (!kind.namespaced) return { ...object, metadata };
  const placed = { ...object, metadata: { ...metadata, namespace: namespace || "default" } };
  return kind === secretKind ? withEncodedData(placed) : placed;
}

function withEncodedData(object: Resource): Resource {
  const { data, stringData } = secretKind.schema.parse(object);
  if (!stringData) return object;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    Buffer.from(text).toString("base64"),
  ]);
  const { stringData: _, ...rest } = object;
  return { ...rest, data: { ...data, ...Object.fromEntries(encoded) } };
}
