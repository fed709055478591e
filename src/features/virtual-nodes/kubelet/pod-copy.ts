import { z } from "zod";
import { hostnameLabel } from "../../../core/domains/pods/pod.ts";
import { isObject, type JsonObject, own, parseOrUndefined } from "../../../core/json.ts";
import type { Resource } from "../../../core/resources/kind.ts";
import { shadowPodLabel, virtualNodeTaint } from "../../../core/resources/offloading-names.ts";
import type { OffloadingPatch } from "../../../core/resources/virtual-node.ts";
import { labelSelector } from "../../../core/selector.ts";
import { appliedAnnotation, appliedTo, entriesPatch, recorded, without } from "./applied.ts";
import { originNamespaceAnnotation, podLabels } from "./ownership.ts";
import { remoteNameOf, renaming } from "./references.ts";
import type { Identity } from "./settings.ts";
import { containersOf, hasStarted, statusesOf, type WholePod } from "./whole-pod.ts";

/** On a local pod, while its remote cannot be reached. */
export const unavailableLabel = "liqo.io/remote-unavailable";

/** A pod that is deleted and made again has the same name, and must not inherit the old copy. */
export const originUidAnnotation = "berth/origin-uid";
/** On a copy that replaces a lost one: the restart count that each container starts from. */
const restartsAnnotation = "berth/restarts";

const localLabels = [shadowPodLabel, unavailableLabel];
const ownAnnotations = [
  originNamespaceAnnotation,
  originUidAnnotation,
  restartsAnnotation,
  appliedAnnotation,
];

const copiedFields = [
  "activeDeadlineSeconds",
  "containers",
  "dnsConfig",
  "dnsPolicy",
  "enableServiceLinks",
  "hostAliases",
  "hostname",
  "hostUsers",
  "imagePullSecrets",
  "initContainers",
  "readinessGates",
  "resources",
  "restartPolicy",
  "securityContext",
  "setHostnameAsFQDN",
  "shareProcessNamespace",
  "subdomain",
  "terminationGracePeriodSeconds",
];

export type CopyTerms = Readonly<{ self: Identity; patch: OffloadingPatch }>;

export function isCopyOf(copy: WholePod, local: WholePod): boolean {
  return copy.metadata.annotations?.[originUidAnnotation] === local.metadata.uid;
}

const counts = z.record(z.string(), z.int()).catch({});

export function earlierRestartsOf({ metadata }: WholePod): Readonly<Record<string, number>> {
  return counts.parse(parseOrUndefined(metadata.annotations?.[restartsAnnotation] ?? "{}"));
}

/** The pod that runs a local one in the remote cluster. */
export function copyOf(local: WholePod, namespace: string, terms: CopyTerms): Resource {
  const { labels, annotations } = entriesOf(local, terms);
  const restarts = statusesOf(local).map((it) => [it.name, it.restartCount + 1]);
  const { name, uid = "", namespace: home = "" } = local.metadata;
  const origin = {
    [originNamespaceAnnotation]: home,
    [originUidAnnotation]: uid,
    ...(hasStarted(local) && {
      [restartsAnnotation]: JSON.stringify(Object.fromEntries(restarts)),
    }),
  };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace, labels, annotations: { ...annotations, ...origin } },
    spec: renaming(specOf(local, terms.patch), (it) => remoteNameOf(it, terms.self)),
  };
}

/** The merge patch that passes on changed labels, annotations and images, if any have changed. */
export function updateOf(
  copy: WholePod,
  local: WholePod,
  terms: CopyTerms,
): JsonObject | undefined {
  const entries = entriesPatch(copy.metadata, entriesOf(local, terms));
  if (!entries) return undefined;
  // The remote may have rewritten an image, so the record of it is compared, and not the image.
  const before = appliedTo(copy.metadata).images ?? {};
  const changed = containersOf(local).filter((it) => own(before, it.name) !== it.image);
  const updated = (containers: WholePod["spec"]["initContainers"]) =>
    containers?.map((it) => ({
      ...it,
      image: changed.find(({ name }) => name === it.name)?.image ?? it.image,
    }));
  const { containers, initContainers } = copy.spec;
  return {
    metadata: { ...entries, resourceVersion: copy.metadata.resourceVersion },
    ...(changed.length > 0 && {
      spec: { containers: updated(containers), initContainers: updated(initContainers) },
    }),
  };
}

function entriesOf(local: WholePod, { self, patch }: CopyTerms) {
  const withheldLabels = [...localLabels, ...(patch.labelsNotReflected ?? [])];
  const withheld = [...ownAnnotations, ...(patch.annotationsNotReflected ?? [])];
  const labels = without(local.metadata.labels, (key) => withheldLabels.includes(key));
  const annotations = without(local.metadata.annotations, (key) => withheld.includes(key));
  const images = Object.fromEntries(containersOf(local).map((it) => [it.name, it.image ?? ""]));
  return recorded({ labels: { ...labels, ...podLabels(self) }, annotations }, { images });
}

function specOf(local: WholePod, patch: OffloadingPatch): JsonObject {
  const { spec } = local;
  const tolerations = spec.tolerations?.filter(({ key }) => key !== virtualNodeTaint.key) ?? [];
  const nodeAffinity = patch.affinity?.nodeAffinity;
  const podAntiAffinity = antiAffinityOf(local);
  return {
    ...Object.fromEntries(copiedFields.map((field) => [field, spec[field]])),
    volumes: spec.volumes?.map(({ projected, ...volume }) => {
      const sources = projected?.sources.filter((it) => !it.serviceAccountToken);
      return projected ? { ...volume, projected: { ...projected, sources } } : volume;
    }),
    topologySpreadConstraints: withKeysMergedOnce(spec.topologySpreadConstraints),
    runtimeClassName: spec.runtimeClassName ?? patch.runtimeClassName,
    tolerations: [...tolerations, ...(patch.tolerations ?? [])],
    nodeSelector: patch.nodeSelector,
    affinity: (nodeAffinity || podAntiAffinity) && { nodeAffinity, podAntiAffinity },
    hostNetwork: false,
    hostPID: false,
    hostIPC: false,
    automountServiceAccountToken: false,
  };
}

/** Liqo's presets for keeping copies off one remote node. */
function antiAffinityOf({ metadata, spec }: WholePod): unknown {
  const preset = metadata.annotations?.["liqo.io/anti-affinity-preset"];
  if (preset === "propagate") return withKeysMergedOnce(spec.affinity?.podAntiAffinity);
  if (preset !== "soft" && preset !== "hard") return undefined;
  const only = metadata.annotations?.["liqo.io/anti-affinity-labels"]?.match(/[^\s,]+/g);
  const isLeftOut = (key: string) => localLabels.includes(key) || only?.includes(key) === false;
  const term = {
    labelSelector: { matchLabels: without(metadata.labels, isLeftOut) },
    topologyKey: hostnameLabel,
  };
  return preset === "hard"
    ? { requiredDuringSchedulingIgnoredDuringExecution: [term] }
    : { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term }] };
}

/** An API server merges `matchLabelKeys` into the selector, and refuses a key that is there twice. */
function withKeysMergedOnce(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withKeysMergedOnce);
  if (!isObject(value)) return value;
  const merged = labelSelector.safeParse(value.labelSelector).data?.matchExpressions ?? [];
  const fields = Object.entries(value).map(([field, it]) =>
    /^(mis)?matchLabelKeys$/.test(field) && Array.isArray(it)
      ? [field, it.filter((key) => !merged.some((expression) => expression.key === key))]
      : [field, withKeysMergedOnce(it)],
  );
  return Object.fromEntries(fields);
}
