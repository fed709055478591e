import type { Pod } from "../../resources/pod.ts";
import { claimKeyOf, footprintOf, termsOf, unlessEmpty } from "./footprint.ts";
import { obstacleToOffloading } from "./offloadable.ts";
import type { PodWorkload } from "./pod.ts";
import { requestsOf } from "./requests.ts";

const namesOf = (items: readonly { name: string }[] | undefined) =>
  unlessEmpty(items?.map((it) => it.name));

/** A pending pod is to be created. A bound one is to be moved off its node. */
export function workloadOf(pod: Pod): PodWorkload {
  const { metadata, spec } = pod;
  const { nodeAffinity, podAffinity } = spec.affinity ?? {};
  const footprint = footprintOf(pod);
  const id = `${footprint.namespace}/${metadata.name}`;
  const ephemeral = spec.volumes?.filter((volume) => volume.ephemeral);
  return {
    id,
    requestId: metadata.uid ?? id,
    intent: spec.nodeName ? "move" : "create",
    source: spec.nodeName || undefined,
    resources: requestsOf(pod),
    cells: [],
    batchSize: 1,
    vetted: false,
    project: footprint.namespace,
    footprint,
    nodeSelector: spec.nodeSelector,
    nodeAffinity: nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
    nodePreferences: unlessEmpty(nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution),
    tolerations: spec.tolerations ?? [],
    needsNear: termsOf(pod, podAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    spread: unlessEmpty(spec.topologySpreadConstraints),
    ephemeralClaims: unlessEmpty(ephemeral?.flatMap((volume) => claimKeyOf(pod, volume) ?? [])),
    gates: namesOf(spec.schedulingGates),
    resourceClaims: namesOf(spec.resourceClaims),
    staysLocal: obstacleToOffloading(pod)?.message,
  };
}
