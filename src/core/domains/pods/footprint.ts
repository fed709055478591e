import { z } from "zod";
import { controllerOf } from "../../resources/kind.ts";
import {
  type Pod,
  type PodAffinityTerm,
  type PodVolume,
  podAffinityTerm,
} from "../../resources/pod.ts";
import { isSidecar } from "./requests.ts";

const hostPort = z.object({ protocol: z.string(), port: z.int(), address: z.string() });
export type HostPort = z.output<typeof hostPort>;

const disk = z.object({ id: z.string(), readOnly: z.boolean() });

/** A claim that waits for its first consumer, with the volume that it gets, or none if one is made. */
const booking = z.object({ claim: z.string(), volume: z.string().optional() });
export type Booking = z.output<typeof booking>;

/** Below zero for anti-affinity. */
const leaning = z.object({ weight: z.int(), term: podAffinityTerm });

/**
 * What a pod means to other pods, beyond the room that it takes. A claim keeps it too, so a pod
 * counts for every rule from the moment of its decision.
 */
export const footprint = z.object({
  namespace: z.string(),
  labels: z.record(z.string(), z.string()),
  priority: z.int(),
  /** The uid of the ReplicaSet or StatefulSet of which it is a replica. */
  replicaOf: z.string().optional(),
  isTerminating: z.boolean().optional(),
  ports: z.array(hostPort).optional(),
  disks: z.array(disk).optional(),
  /** Each as `namespace/name`. */
  volumeClaims: z.array(z.string()).optional(),
  /** Required anti-affinity. */
  repels: z.array(podAffinityTerm).optional(),
  leanings: z.array(leaning).optional(),
  bookings: z.array(booking).optional(),
});
export type Footprint = Readonly<z.output<typeof footprint>>;

export const anyAddress = "0.0.0.0";

const replicating = new Set(["ReplicaSet", "StatefulSet", "ReplicationController"]);

/** A cluster has many pods, and most have none of most things. */
export const unlessEmpty = <T>(items: T[] | undefined) => (items?.length ? items : undefined);

export function footprintOf(pod: Pod): Footprint {
  const { metadata, spec } = pod;
  const { namespace = "default", labels = {} } = metadata;
  const owner = controllerOf(metadata);
  const antiAffinity = spec.affinity?.podAntiAffinity;
  return {
    namespace,
    labels,
    priority: spec.priority ?? 0,
    replicaOf: owner && replicating.has(owner.kind) ? owner.uid : undefined,
    isTerminating: metadata.deletionTimestamp ? true : undefined,
    ports: unlessEmpty(hostPortsOf(pod)),
    disks: unlessEmpty(spec.volumes?.flatMap(disksOf)),
    volumeClaims: unlessEmpty(spec.volumes?.flatMap((volume) => claimKeyOf(pod, volume) ?? [])),
    repels: termsOf(pod, antiAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    leanings: unlessEmpty(leaningsOf(pod)),
  };
}

/** A term that says nothing of namespaces is about its own pod's. */
function anchored({ metadata }: Pod, term: PodAffinityTerm): PodAffinityTerm {
  if (term.namespaces?.length || term.namespaceSelector) return term;
  return { ...term, namespaces: [metadata.namespace ?? "default"] };
}

export function termsOf(pod: Pod, terms: readonly PodAffinityTerm[] | undefined) {
  return unlessEmpty(terms?.map((term) => anchored(pod, term)));
}

function leaningsOf(pod: Pod) {
  const { podAffinity, podAntiAffinity } = pod.spec.affinity ?? {};
  const signed = (sign: number, affinity: typeof podAffinity) =>
    (affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((it) => ({
      weight: sign * it.weight,
      term: anchored(pod, it.podAffinityTerm),
    }));
  return [...signed(1, podAffinity), ...signed(-1, podAntiAffinity)];
}

function hostPortsOf({ spec }: Pod): HostPort[] {
  const lasting = [...(spec.initContainers?.filter(isSidecar) ?? []), ...spec.containers];
  return lasting
    .flatMap((container) => container.ports ?? [])
    .flatMap(({ hostPort, hostIP, protocol }) =>
      hostPort
        ? { protocol: protocol || "TCP", port: hostPort, address: hostIP || anyAddress }
        : [],
    );
}

/** The disks that a pod names directly. Two pods on a node share one only if both just read it. */
function disksOf({ iscsi, rbd, gcePersistentDisk: gce, awsElasticBlockStore: ebs }: PodVolume) {
  const id =
    (iscsi && `iSCSI target ${iscsi.iqn}`) ??
    (rbd && `RBD image ${rbd.pool ?? "rbd"}/${rbd.image}`) ??
    (gce && `GCE disk ${gce.pdName}`) ??
    (ebs && `EBS volume ${ebs.volumeID}`);
  return id ? [{ id, readOnly: (iscsi ?? rbd ?? gce)?.readOnly ?? false }] : [];
}

export function claimKeyOf({ metadata }: Pod, volume: PodVolume): string | undefined {
  const name = volume.ephemeral
    ? `${metadata.name}-${volume.name}`
    : volume.persistentVolumeClaim?.claimName;
  return name && `${metadata.namespace ?? "default"}/${name}`;
}
