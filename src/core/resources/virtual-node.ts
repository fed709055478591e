import { z } from "zod";
import { quote } from "../problems.ts";
import { scaledQuantity } from "../quantity.ts";
import { objectReference, resourceName, stringMap, timestamp } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";
import { leaseKind } from "./lease.ts";
import {
  nodeTypeLabel,
  offloadingApi,
  remoteClusterLabel,
  virtualNodeType,
} from "./offloading-names.ts";
import { nodeAffinity, toleration } from "./pod.ts";

/** Passed on to Kubernetes, which judges it. */
export const passedOn = z.looseObject({});

export const dnsLabel = z
  .string()
  .max(63)
  .regex(/^[a-z\d]([-a-z\d]*[a-z\d])?$/, {
    error: ({ input }) =>
      `must be lower-case letters, digits and "-", with a letter or digit at each end, not ${quote(input)}`,
  });

const notAmount = ({ input }: { input?: unknown }) =>
  `must be a quantity such as 8, 500m or 16Gi, not ${quote(input)}`;

/** Left as text, since a CPU's may be a fraction. */
const amounts = z.record(
  resourceName,
  z
    .union([z.string(), z.number()], { error: notAmount })
    .refine((it) => scaledQuantity(it, 1) !== undefined, { error: notAmount }),
);

const names = z.array(z.string()).optional();

const offloadingPatch = z.object({
  nodeSelector: stringMap.optional(),
  tolerations: z.array(toleration.extend({ tolerationSeconds: z.int().optional() })).optional(),
  affinity: z.object({ nodeAffinity: nodeAffinity.optional() }).optional(),
  runtimeClassName: z.string().optional(),
  labelsNotReflected: names.describe("Keys of labels that stay in this cluster."),
  annotationsNotReflected: names.describe("Keys of annotations that stay in this cluster."),
});
export type OffloadingPatch = z.output<typeof offloadingPatch>;

const taint = z.object({
  key: z.string().min(1),
  value: z.string().optional(),
  effect: z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]),
});

const classes = z.array(passedOn).optional().describe("Liqo's. It is kept, and has no effect.");

const spec = z.object({
  clusterID: dnsLabel.describe("A name for the remote cluster."),
  kubeconfigSecretRef: z
    .object({ name: z.string().min(1) })
    .describe("A Secret in this namespace, whose key `kubeconfig` reaches the remote cluster."),
  createNode: z.boolean().optional().describe("Default true. False drains and removes the Node."),
  disableNetworkCheck: z.boolean().optional(),
  resourceQuota: z
    .object({
      hard: amounts.optional().describe("The Node's capacity: cpu, memory, pods and more."),
    })
    .optional(),
  labels: stringMap.optional().describe("Put on the Node."),
  annotations: stringMap.optional().describe("Put on the Node."),
  taints: z.array(taint).optional().describe("Put on the Node."),
  images: z
    .array(z.object({ names, sizeBytes: z.int().min(0).optional() }))
    .optional()
    .describe("Put in the Node's status."),
  offloadingPatch: offloadingPatch.optional().describe("What every remote pod is given."),
  template: passedOn
    .optional()
    .describe("A Deployment. Its image, resources, arguments, labels and annotations count."),
  vkOptionsTemplateRef: objectReference.optional().describe("A VkOptionsTemplate."),
  storageClasses: classes,
  ingressClasses: classes,
  loadBalancerClasses: classes,
});
export type VirtualNodeSpec = z.output<typeof spec>;

export const conditionStatuses = ["None", "Creating", "Running", "Draining", "Deleting"] as const;

const condition = z.object({
  type: z.enum(["VirtualKubelet", "Node"]),
  status: z.enum(conditionStatuses),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastTransitionTime: timestamp.optional(),
});
export type VirtualNodeCondition = z.output<typeof condition>;

const room = z.object({
  state: z.enum(["known", "pending", "unknown"]),
  why: z.string().optional().describe("Unless it is known."),
  free: stringMap.optional().describe("On the remote's nodes, within what is left of the quota."),
  largestGaps: z.array(stringMap).optional().describe("The free room of its emptiest nodes."),
});
export type RemoteRoom = z.output<typeof room>;

export const virtualNodeStatus = z.object({
  conditions: z.array(condition).optional(),
  berth: z.object({ room: room.optional() }).optional(),
});
export type VirtualNodeStatus = z.output<typeof virtualNodeStatus>;

const schema = resourceSchema({ spec, status: virtualNodeStatus.optional() });
export type VirtualNode = z.output<typeof schema>;

export const virtualNodeKind: Kind<VirtualNode> = {
  apiVersion: offloadingApi,
  kind: "VirtualNode",
  plural: "virtualnodes",
  shortNames: ["vn", "vnode"],
  namespaced: true,
  schema,
  exhaustive: true,
  immutable: ["clusterID"],
  statusOwner: "the virtual node controller",
  columns: [
    { name: "Cluster", path: ".spec.clusterID" },
    conditionColumn("Kubelet", "VirtualKubelet"),
    conditionColumn("Node", "Node"),
    conditionColumn("Message", "Node", "message"),
  ],
};

/** What the webhook gives a quota that has no `pods`. It is a kubelet's default. */
export const defaultPodCount = "110";

/** By these a Node is known to be this virtual node's. */
export const ownNodeLabels = ({ clusterID }: VirtualNodeSpec) => ({
  [nodeTypeLabel]: virtualNodeType,
  [remoteClusterLabel]: clusterID,
});

/** The Lease of its Node. */
export const heartbeatRefOf = ({ metadata: { name } }: VirtualNode) => ({
  kind: leaseKind,
  name,
  namespace: "kube-node-lease",
});

export function optionsRefOf({ metadata, spec }: VirtualNode) {
  const { name, namespace } = spec.vkOptionsTemplateRef ?? {};
  return name ? { name, namespace: namespace || metadata.namespace } : undefined;
}

const marks = z.object({ labels: stringMap.optional(), annotations: stringMap.optional() });

const container = z.object({
  name: z.string(),
  image: z.string().optional(),
  args: names,
  resources: passedOn.optional(),
});

const podTemplate = z.object({
  metadata: marks.optional(),
  spec: z.object({ containers: z.array(container).optional() }).optional(),
});

/** The parts of `spec.template` that count. */
export const deploymentTemplate = z.object({
  metadata: marks.optional(),
  spec: z.object({ template: podTemplate.optional() }).optional(),
});

export const templateOf = ({ template }: VirtualNodeSpec) =>
  deploymentTemplate.safeParse(template).data ?? {};

/** Objects that come from Liqo name its virtual kubelet, which needs Liqo in both clusters. */
export const isLiqosImage = (image: string) => /(^|\/)liqo(tech)?\/virtual-kubelet/.test(image);
