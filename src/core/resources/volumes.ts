import { z } from "zod";
import { labelSelector, nodeSelector } from "../selector.ts";
import { resourceList } from "./fields.ts";
import { type Kind, ownedResourceSchema, resourceSchema } from "./kind.ts";

// Kubernetes' own kinds, as far as they bear on where a pod can run.

export const volumeAnnotations = {
  /** Tells the provisioner where to make a claim's volume. It removes this if it cannot. */
  selectedNode: "volume.kubernetes.io/selected-node",
  bindCompleted: "pv.kubernetes.io/bind-completed",
  boundByController: "pv.kubernetes.io/bound-by-controller",
  /** The older way to name a class, which wins over the field. */
  storageClass: "volume.beta.kubernetes.io/storage-class",
} as const;

const text = z.string().optional();
const status = z.object({ phase: text }).optional();
const amount = resourceList.valueType.optional();

const offered = {
  storageClassName: text,
  accessModes: z.array(z.string()).optional(),
  volumeMode: text,
  volumeAttributesClassName: text,
};

const claim = ownedResourceSchema({
  spec: z.object({
    ...offered,
    volumeName: text,
    selector: labelSelector.optional(),
    resources: z.object({ requests: resourceList.optional() }).optional(),
  }),
  status,
});
export type VolumeClaim = z.output<typeof claim>;

const volume = resourceSchema({
  spec: z.object({
    ...offered,
    capacity: resourceList.optional(),
    claimRef: z.object({ namespace: text, name: text, uid: text }).optional(),
    nodeAffinity: z.object({ required: nodeSelector.optional() }).optional(),
    csi: z.object({ driver: z.string(), volumeHandle: z.string() }).optional(),
  }),
  status,
});
export type Volume = z.output<typeof volume>;

const topologyTerm = z.object({
  matchLabelExpressions: z
    .array(z.object({ key: z.string(), values: z.array(z.string()) }))
    .optional(),
});

const storageClass = resourceSchema({
  provisioner: text,
  volumeBindingMode: text,
  allowedTopologies: z.array(topologyTerm).optional(),
});
export type StorageClass = z.output<typeof storageClass>;

const nodeDriver = z.object({
  name: z.string(),
  allocatable: z.object({ count: z.int().optional() }).optional(),
});

const csiNode = resourceSchema({ spec: z.object({ drivers: z.array(nodeDriver).nullish() }) });
export type CsiNode = z.output<typeof csiNode>;

// A driver's name may have capitals.
const csiDriver = z.object({ spec: z.object({ storageCapacity: z.boolean().optional() }) });
export type CsiDriver = z.output<typeof csiDriver>;

const storageCapacity = resourceSchema({
  storageClassName: z.string(),
  nodeTopology: labelSelector.optional(),
  capacity: amount,
  maximumVolumeSize: amount,
});
export type StorageCapacity = z.output<typeof storageCapacity>;

const core = { apiVersion: "v1", columns: [] };
const storage = { apiVersion: "storage.k8s.io/v1", columns: [] };

export const volumeClaimKind: Kind<VolumeClaim> = {
  ...core,
  kind: "PersistentVolumeClaim",
  plural: "persistentvolumeclaims",
  namespaced: true,
  schema: claim,
};

export const volumeKind: Kind<Volume> = {
  ...core,
  kind: "PersistentVolume",
  plural: "persistentvolumes",
  schema: volume,
};

export const storageClassKind: Kind<StorageClass> = {
  ...storage,
  kind: "StorageClass",
  plural: "storageclasses",
  schema: storageClass,
};

export const csiNodeKind: Kind<CsiNode> = {
  ...storage,
  kind: "CSINode",
  plural: "csinodes",
  schema: csiNode,
};

export const csiDriverKind: Kind<CsiDriver> = {
  ...storage,
  kind: "CSIDriver",
  plural: "csidrivers",
  schema: csiDriver,
};

export const storageCapacityKind: Kind<StorageCapacity> = {
  ...storage,
  kind: "CSIStorageCapacity",
  plural: "csistoragecapacities",
  namespaced: true,
  schema: storageCapacity,
};
