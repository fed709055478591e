import { z } from "zod";
import { isObject, type JsonObject } from "../../../core/json.ts";
import { type Kind, ownedResourceSchema } from "../../../core/resources/kind.ts";
import { shadowPodLabel } from "../../../core/resources/offloading-names.ts";
import { podKind } from "../../../core/resources/pod.ts";

const text = z.string().optional();
const anything = z.custom<JsonObject>(isObject).optional();
const containers = z.array(z.looseObject({ name: z.string(), image: text }));

const volume = z.looseObject({
  name: z.string(),
  persistentVolumeClaim: z.looseObject({ claimName: z.string() }).optional(),
  ephemeral: z.looseObject({}).optional(),
  projected: z
    .looseObject({
      sources: z
        .array(z.looseObject({ serviceAccountToken: z.looseObject({}).optional() }))
        .nullish()
        .transform((sources) => sources ?? []),
    })
    .optional(),
});

const containerStatus = z.looseObject({
  name: z.string(),
  restartCount: z.int(),
  state: z
    .looseObject({
      running: anything,
      terminated: z.looseObject({ exitCode: z.int() }).optional(),
    })
    .optional(),
});
export type ContainerStatus = z.output<typeof containerStatus>;

const status = z.looseObject({
  phase: text,
  reason: text,
  message: text,
  conditions: z.array(z.looseObject({ type: z.string(), status: z.string() })).optional(),
  containerStatuses: z.array(containerStatus).optional(),
  initContainerStatuses: z.array(containerStatus).optional(),
});
export type PodStatus = z.output<typeof status>;

const base = ownedResourceSchema({
  spec: z.looseObject({
    containers,
    initContainers: containers.optional(),
    volumes: z.array(volume).optional(),
    restartPolicy: text,
    serviceAccountName: text,
    resourceClaims: z.array(z.looseObject({ name: z.string() })).optional(),
    tolerations: z.array(z.looseObject({ key: text })).optional(),
    affinity: z.looseObject({ podAntiAffinity: anything }).optional(),
  }),
  status: status.default({}),
});

const schema = base.extend({
  metadata: base.shape.metadata.extend({ deletionGracePeriodSeconds: z.int().optional() }),
});

/** A pod with every field of its spec and status, also those of a later Kubernetes. */
export type WholePod = z.output<typeof schema>;
export const wholePodKind: Kind<WholePod> = { ...podKind, schema };

export const isOver = ({ status }: WholePod) =>
  status.phase === "Succeeded" || status.phase === "Failed";

export const isTerminating = ({ metadata }: WholePod) => metadata.deletionTimestamp !== undefined;

/** The label is set before the copy is made, so a pod without it has none. */
export const isOffloaded = ({ metadata }: WholePod) => metadata.labels?.[shadowPodLabel] === "true";

export const containersOf = ({ spec }: WholePod) => [
  ...(spec.initContainers ?? []),
  ...spec.containers,
];

export const statusesOf = ({ status }: WholePod) => [
  ...(status.initContainerStatuses ?? []),
  ...(status.containerStatuses ?? []),
];

export function hasStarted(pod: WholePod): boolean {
  const hasRun = ({ state, restartCount }: ContainerStatus) =>
    restartCount > 0 || state?.running || state?.terminated;
  return pod.status.phase === "Running" || statusesOf(pod).some(hasRun);
}
