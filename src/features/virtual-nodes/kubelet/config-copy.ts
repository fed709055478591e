import { z } from "zod";
import { mergePatch, sameJson } from "../../../core/json.ts";
import {
  type Kind,
  type Resource,
  resource,
  resourceSchema,
} from "../../../core/resources/kind.ts";
import { secretKind } from "../../../core/resources/secret.ts";
import { appliedAnnotation, entriesPatch, recorded, without } from "./applied.ts";
import { carries, holderLabels, isHolderLabel, originNamespaceAnnotation } from "./ownership.ts";
import type { CopyTerms } from "./pod-copy.ts";
import { type ConfigKind, remoteNameOf } from "./references.ts";
import type { Identity, ReflectionType } from "./settings.ts";

/** Watches keep no data. It is read when it is to be copied. */
const schema = resourceSchema({});
type Headed = z.output<typeof schema>;

export const configKinds: Readonly<Record<ConfigKind, Kind<Headed>>> = {
  ConfigMap: { ...secretKind, kind: "ConfigMap", plural: "configmaps", columns: [], schema },
  Secret: { ...secretKind, schema },
};

export const configKind = z.enum(["ConfigMap", "Secret"]);

export const accountTokenType = "kubernetes.io/service-account-token";

const [skipAnnotation, allowAnnotation] = ["liqo.io/skip-reflection", "liqo.io/allow-reflection"];

/** Why an object may not leave this cluster. It reads on from the object's name. */
export function whyWithheld({ metadata }: Resource, type: ReflectionType): string | undefined {
  const says = (key: string) => (metadata.annotations?.[key] ?? "false").toLowerCase() !== "false";
  if (says(skipAnnotation)) return `is annotated ${skipAnnotation}`;
  if (type === "AllowList" && !says(allowAnnotation)) return `is not annotated ${allowAnnotation}`;
  return undefined;
}

const originVersionAnnotation = "berth/origin-version";

const localAnnotations = [
  appliedAnnotation,
  // This one repeats the data, and may hold keys that have since been removed.
  "kubectl.kubernetes.io/last-applied-configuration",
  "kubernetes.io/service-account.name",
  "kubernetes.io/service-account.uid",
];

export type ConfigCopy = ReturnType<typeof configCopyOf>;

/** Never `immutable`, since the original may be deleted and made again with other data. */
export function configCopyOf(
  kind: ConfigKind,
  source: Resource,
  namespace: string,
  { self, patch }: CopyTerms,
) {
  const { name, namespace: home = "", ...metadata } = source.metadata;
  const withheld = [...localAnnotations, ...(patch.annotationsNotReflected ?? [])];
  const isLocalLabel = (key: string) =>
    isHolderLabel(key) || Boolean(patch.labelsNotReflected?.includes(key));
  const entries = {
    labels: without(metadata.labels, isLocalLabel),
    annotations: without(metadata.annotations, (key) => withheld.includes(key)),
  };
  const { labels, annotations } = recorded(entries, {});
  return {
    apiVersion: "v1",
    kind,
    metadata: {
      name: remoteNameOf({ kind, name }, self),
      namespace,
      labels: { ...labels, ...holderLabels(self) },
      annotations: {
        ...annotations,
        [originNamespaceAnnotation]: home,
        [originVersionAnnotation]: metadata.resourceVersion ?? "",
      },
    },
    // The remote would delete a token whose account it does not have.
    type: source.type === accountTokenType ? "Opaque" : source.type,
    data: source.data,
    binaryData: source.binaryData,
  };
}

/**
 * What a copy must become, unless it is in step. Its holders may withhold different keys, and would
 * undo each other for ever, so labels and annotations are written once for each change at home.
 */
export function revisedCopy(present: Resource, wanted: ConfigCopy, self: Identity) {
  const versionOf = ({ metadata }: Resource) => metadata.annotations?.[originVersionAnnotation];
  const hasData = sameJson([present.data, present.binaryData], [wanted.data, wanted.binaryData]);
  const isCurrent = hasData && versionOf(present) === versionOf(wanted);
  if (isCurrent && carries(present, holderLabels(self))) return undefined;
  const changes = entriesPatch(present.metadata, wanted.metadata);
  return resource.parse({ ...wanted, metadata: mergePatch(present.metadata, changes ?? {}) });
}
