import type { JsonObject } from "../../core/json.ts";
import { check, type Path, problemAt, quote, unknownName } from "../../core/problems.ts";
import { scaledQuantity } from "../../core/quantity.ts";
import {
  namespaceOffloadingKind,
  offloadingName,
} from "../../core/resources/namespace-offloading.ts";
import { virtualKubelet } from "../../core/resources/offloading-names.ts";
import {
  defaultPodCount,
  deploymentTemplate,
  dnsLabel,
  isLiqosImage,
  ownNodeLabels,
  templateOf,
  type VirtualNodeSpec,
  virtualNodeKind,
} from "../../core/resources/virtual-node.ts";
import { vkOptionsTemplateKind } from "../../core/resources/vk-options-template.ts";
import type { NodeSelectorTerm } from "../../core/selector.ts";
import type { Review } from "./review.ts";

const word = /^[a-z\d]([-\w.]{0,61}[a-z\d])?$/i;
const prefix = /^(?=.{1,253}\/)[a-z\d]([-a-z\d.]*[a-z\d])?\//;
const wordRule = 'at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end';

function keyProblems(key: string, at: Path) {
  if (word.test(key.replace(prefix, ""))) return [];
  return [problemAt(at, `${quote(key)} is no key: after any prefix and "/", it has ${wordRule}`)];
}

/** Kubernetes would refuse the whole object that these are put on. */
function labelProblems(key: string, value: string | undefined, at: Path) {
  const isValue = !value || word.test(value);
  return [...keyProblems(key, at), ...(isValue ? [] : [problemAt(at, `must be ${wordRule}`)])];
}

const labelsProblems = (labels: Readonly<Record<string, string>> = {}, ...at: Path) =>
  Object.entries(labels).flatMap(([key, value]) => labelProblems(key, value, [...at, key]));

const operators = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

/** They go into pods, which Kubernetes would then refuse. */
function termProblems(terms: readonly NodeSelectorTerm[] = [], ...at: Path) {
  return terms.flatMap(({ matchExpressions = [] }, term) =>
    matchExpressions.flatMap(({ key, operator, values = [] }, index) => {
      const here = [...at, "nodeSelectorTerms", term, "matchExpressions", index];
      if (!operators.includes(operator)) {
        return problemAt([...here, "operator"], unknownName("operator", operator, operators));
      }
      const takesValues = !/Exist/.test(operator);
      if (takesValues === values.length > 0) return keyProblems(key, [...here, "key"]);
      return problemAt([...here, "values"], `${operator} takes ${takesValues ? "some" : "none"}`);
    }),
  );
}

const imageWarnings = (image: string | undefined, ...at: Path) =>
  image && isLiqosImage(image) ? [problemAt(at, "names Liqo's image; Berth's own is used")] : [];

export function reviewVirtualNode(document: JsonObject): Review {
  const node = virtualNodeKind.schema.safeParse(document).data;
  if (!node) return { problems: [], warnings: [] };
  const { metadata, spec } = node;
  const { problems, warnings } = reviewQuota(spec);
  if (metadata.name.length > 63) {
    problems.push(problemAt(["metadata", "name"], "is too long for a label: the limit is 63"));
  }
  for (const [key, value] of Object.entries(ownNodeLabels(spec))) {
    if ((spec.labels?.[key] ?? value) === value) continue;
    problems.push(problemAt(["spec", "labels", key], `must be ${quote(value)}, or be left out`));
  }
  const template = check(deploymentTemplate, spec.template ?? {}, ["spec", "template"]);
  const { nodeSelector, affinity } = spec.offloadingPatch ?? {};
  const required = "requiredDuringSchedulingIgnoredDuringExecution";
  problems.push(
    ...(template.ok ? [] : template.problems),
    ...labelsProblems(spec.labels, "spec", "labels"),
    ...labelsProblems(nodeSelector, "spec", "offloadingPatch", "nodeSelector"),
    ...termProblems(
      affinity?.nodeAffinity?.[required]?.nodeSelectorTerms,
      ...["spec", "offloadingPatch", "affinity", "nodeAffinity", required],
    ),
    ...Object.keys(spec.annotations ?? {}).flatMap((it) =>
      keyProblems(it, ["spec", "annotations"]),
    ),
    ...(spec.taints ?? []).flatMap((it, at) =>
      labelProblems(it.key, it.value, ["spec", "taints", at]),
    ),
  );
  const containers = templateOf(spec).spec?.template?.spec?.containers;
  const kubelet = containers?.find(({ name }) => name === virtualKubelet);
  warnings.push(...imageWarnings(kubelet?.image, "spec", "template"));
  for (const field of ["storageClasses", "ingressClasses", "loadBalancerClasses"] as const) {
    if (spec[field]?.length) {
      warnings.push(problemAt(["spec", field], "has no effect: only pods are offloaded"));
    }
  }
  return { problems, warnings };
}

function reviewQuota({ createNode, resourceQuota }: VirtualNodeSpec): Review {
  const review: Review = { problems: [], warnings: [] };
  if (createNode === false) return review;
  const hard = resourceQuota?.hard ?? {};
  const at = ["spec", "resourceQuota", "hard"];
  for (const resource of ["cpu", "memory"]) {
    if (scaledQuantity(hard[resource] ?? 0, 1000)) continue;
    const message =
      "must be above 0, or the Node is never ready; for no Node, set createNode: false";
    review.problems.push(problemAt([...at, resource], message));
  }
  if (hard.pods === undefined) {
    const message = `is missing: the webhook sets ${defaultPodCount}, and without it no pod fits`;
    review.warnings.push(problemAt([...at, "pods"], message));
  }
  return review;
}

export function reviewVkOptions(document: JsonObject): Review {
  const spec = vkOptionsTemplateKind.schema.safeParse(document).data?.spec ?? {};
  return {
    problems: labelsProblems(spec.extraLabels, "spec", "extraLabels"),
    warnings: imageWarnings(spec.containerImage, "spec", "containerImage"),
  };
}

export function reviewOffloading(document: JsonObject): Review {
  const { metadata, spec = {} } = namespaceOffloadingKind.schema.safeParse(document).data ?? {};
  const problems = termProblems(spec.clusterSelector?.nodeSelectorTerms, "spec", "clusterSelector");
  if (metadata && metadata.name !== offloadingName) {
    problems.push(problemAt(["metadata", "name"], `must be ${quote(offloadingName)}`));
  }
  const at = ["spec", "remoteNamespaceName"];
  if (spec.namespaceMappingStrategy === "SelectedName") {
    const name = check(dnsLabel, spec.remoteNamespaceName, at);
    return { problems: [...problems, ...(name.ok ? [] : name.problems)], warnings: [] };
  }
  const message = "has no effect unless namespaceMappingStrategy is SelectedName";
  return { problems, warnings: spec.remoteNamespaceName ? [problemAt(at, message)] : [] };
}
