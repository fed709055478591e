import { z } from "zod";
import { labelSelector, nodeSelector, nodeSelectorTerm } from "../selector.ts";
import { reportedConditions, resourceList, stringMap } from "./fields.ts";
import { type Kind, ownedResourceSchema } from "./kind.ts";

const text = z.string().optional();
const requirements = z.object({ requests: resourceList.optional() }).optional();

const container = z.object({
  name: z.string(),
  resources: requirements,
  /** `Always` makes an init container a sidecar. */
  restartPolicy: text,
  ports: z
    .array(z.object({ hostPort: z.int().optional(), hostIP: text, protocol: text }))
    .optional(),
});
export type Container = z.output<typeof container>;

const containerStatuses = z
  .array(
    z.object({
      name: z.string(),
      resources: requirements,
      allocatedResources: resourceList.optional(),
    }),
  )
  .optional();

export const toleration = z.object({ key: text, operator: text, value: text, effect: text });
export type Toleration = z.output<typeof toleration>;

/** The API server has already merged a term's `matchLabelKeys` into its selector. */
export const podAffinityTerm = z.object({
  labelSelector: labelSelector.optional(),
  namespaces: z.array(z.string()).optional(),
  namespaceSelector: labelSelector.optional(),
  topologyKey: z.string(),
});
export type PodAffinityTerm = z.output<typeof podAffinityTerm>;

const podAffinity = z
  .object({
    requiredDuringSchedulingIgnoredDuringExecution: z.array(podAffinityTerm).optional(),
    preferredDuringSchedulingIgnoredDuringExecution: z
      .array(z.object({ weight: z.int(), podAffinityTerm }))
      .optional(),
  })
  .optional();

export const nodePreference = z.object({ weight: z.int(), preference: nodeSelectorTerm });

export const nodeAffinity = z.object({
  requiredDuringSchedulingIgnoredDuringExecution: nodeSelector.optional(),
  preferredDuringSchedulingIgnoredDuringExecution: z.array(nodePreference).optional(),
});

export const spreadConstraint = z.object({
  maxSkew: z.int(),
  topologyKey: z.string(),
  whenUnsatisfiable: z.string(),
  labelSelector: labelSelector.optional(),
  matchLabelKeys: z.array(z.string()).optional(),
  minDomains: z.int().optional(),
  nodeAffinityPolicy: text,
  nodeTaintsPolicy: text,
});
export type SpreadConstraint = z.output<typeof spreadConstraint>;

const readOnly = z.boolean().optional();

const volume = z.object({
  name: z.string(),
  persistentVolumeClaim: z.object({ claimName: z.string() }).optional(),
  ephemeral: z.object({}).optional(),
  emptyDir: z.object({}).optional(),
  projected: z
    .object({
      sources: z.array(z.object({ serviceAccountToken: z.object({}).optional() })).optional(),
    })
    .optional(),
  iscsi: z.object({ iqn: z.string(), readOnly }).optional(),
  rbd: z.object({ pool: text, image: z.string(), readOnly }).optional(),
  gcePersistentDisk: z.object({ pdName: z.string(), readOnly }).optional(),
  awsElasticBlockStore: z.object({ volumeID: z.string() }).optional(),
});
export type PodVolume = z.output<typeof volume>;

const named = z.array(z.object({ name: z.string() })).optional();

const schema = ownedResourceSchema({
  spec: z.object({
    schedulerName: text,
    nodeName: text,
    serviceAccountName: text,
    priority: z.int().optional(),
    preemptionPolicy: text,
    schedulingGates: named,
    resourceClaims: named,
    containers: z.array(container),
    initContainers: z.array(container).optional(),
    resources: requirements,
    overhead: resourceList.optional(),
    nodeSelector: stringMap.optional(),
    tolerations: z.array(toleration).optional(),
    affinity: z
      .object({ nodeAffinity: nodeAffinity.optional(), podAffinity, podAntiAffinity: podAffinity })
      .optional(),
    topologySpreadConstraints: z.array(spreadConstraint).optional(),
    volumes: z.array(volume).optional(),
  }),
  status: z
    .object({
      phase: text,
      conditions: reportedConditions,
      containerStatuses,
      initContainerStatuses: containerStatuses,
    })
    .optional(),
});
export type Pod = z.output<typeof schema>;

/** Kubernetes' own, so it has no CRD, and the embedded store does not serve it. */
export const podKind: Kind<Pod> = {
  apiVersion: "v1",
  kind: "Pod",
  plural: "pods",
  namespaced: true,
  schema,
  columns: [],
};

/** Its containers have ended for good, and it takes no room. */
export function hasFinished({ status }: Pod): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}
