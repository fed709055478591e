import { createHash } from "node:crypto";
import { keyOf } from "../../adapters/store/store.ts";
import { type JsonObject, own } from "../../core/json.ts";
import type { Resource } from "../../core/resources/kind.ts";
import {
  nodeTypeLabel,
  virtualKubelet,
  virtualNodeType,
} from "../../core/resources/offloading-names.ts";
import type { VirtualNode } from "../../core/resources/virtual-node.ts";
import { identityOf } from "./checks.ts";
import { flags } from "./kubelet/flags.ts";
import { accountKind, bindingKind, deploymentKind, rbacGroup } from "./kubelet-objects.ts";
import type { Options } from "./options.ts";

/** What all virtual kubelets of one server share. */
export type Home = Readonly<{ clusterId: string; namespace: string; role: string }>;

// Not an owner reference: a deletion in the foreground would end the kubelet before its drain.
const ownerAnnotation = "berth/virtual-node";
const managerLabel = "app.kubernetes.io/managed-by";
const patchHashAnnotation = "liqo.io/offloading-patch-hash";

export const hashOf = (value: JsonObject) =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex");

export function refsOf({ metadata: { name, namespace } }: VirtualNode) {
  return {
    account: { kind: accountKind, name, namespace },
    binding: { kind: bindingKind, name: `liqo-node-${name}` },
    deployment: { kind: deploymentKind, name: `vk-${name}`, namespace },
  };
}

/** Either mark will do, so that an edit which drops one is undone like any other. */
export function isMadeFor(node: VirtualNode, { metadata }: Resource): boolean {
  const { labels = {}, annotations = {} } = metadata;
  const owner = own(annotations, ownerAnnotation);
  if (owner !== undefined) return owner === keyOf(node.metadata);
  const marks = Object.entries({ ...identityOf(node), [managerLabel]: "berth" });
  return marks.every(([key, value]) => own(labels, key) === value);
}

/** The three objects that run a VirtualNode's kubelet, from its spec alone. */
export function manifestsOf(node: VirtualNode, options: Options, home: Home) {
  const { account, binding, deployment } = refsOf(node);
  const labels = { ...identityOf(node), [managerLabel]: "berth" };
  const annotations = { [ownerAnnotation]: keyOf(node.metadata) };
  const headOf = ({ kind, ...name }: typeof binding, extra: Partial<Options> = {}) => ({
    apiVersion: kind.apiVersion,
    kind: kind.kind,
    metadata: {
      ...name,
      labels: { ...extra.extraLabels, ...labels },
      annotations: { ...extra.extraAnnotations, ...annotations },
    },
  });
  return {
    account: headOf(account),
    binding: {
      ...headOf(binding),
      roleRef: { apiGroup: rbacGroup, kind: "ClusterRole", name: home.role },
      subjects: [{ kind: accountKind.kind, name: account.name, namespace: account.namespace }],
    },
    deployment: {
      ...headOf(deployment, options),
      spec: {
        replicas: options.replicas ?? 1,
        selector: { matchLabels: identityOf(node) },
        template: {
          metadata: {
            labels: { ...options.extraLabels, ...labels },
            annotations: {
              ...options.extraAnnotations,
              [patchHashAnnotation]: hashOf(node.spec.offloadingPatch ?? {}),
            },
          },
          spec: podSpecOf(node, options, home),
        },
      },
    },
  };
}
export type Manifests = ReturnType<typeof manifestsOf>;

/** With the default of 300 s, a kubelet would be replaced just as all of its pods are evicted. */
const leavingDeadNodes = ["not-ready", "unreachable"].map((state) => ({
  key: `node.kubernetes.io/${state}`,
  operator: "Exists",
  effect: "NoExecute",
  tolerationSeconds: 30,
}));

function podSpecOf(node: VirtualNode, options: Options, home: Home): JsonObject {
  const isLocal = { key: nodeTypeLabel, operator: "NotIn", values: [virtualNodeType] };
  const nodeSelectorTerms = [{ matchExpressions: [isLocal] }];
  return {
    serviceAccountName: node.metadata.name,
    enableServiceLinks: false,
    imagePullSecrets: options.imagePullSecrets,
    nodeSelector: options.nodeSelector,
    tolerations: [...(options.tolerations ?? []), ...leavingDeadNodes],
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    },
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 1000,
      runAsGroup: 1000,
      seccompProfile: { type: "RuntimeDefault" },
    },
    containers: [
      {
        name: virtualKubelet,
        image: options.containerImage,
        imagePullPolicy: options.pullPolicy,
        command: ["berth"],
        args: [virtualKubelet, ...argumentsOf(node, options, home)],
        env: [{ name: "POD_IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } }],
        resources: options.resources ?? { requests: { cpu: "50m", memory: "128Mi" } },
        // So that the reason for a crash reaches the VirtualNode's status.
        terminationMessagePolicy: "FallbackToLogsOnError",
        securityContext: {
          readOnlyRootFilesystem: true,
          allowPrivilegeEscalation: false,
          capabilities: { drop: ["ALL"] },
        },
      },
    ],
  };
}

function argumentsOf({ metadata, spec }: VirtualNode, options: Options, home: Home): string[] {
  const ours: Record<string, unknown> = {
    [flags.foreignClusterId]: spec.clusterID,
    [flags.homeClusterId]: home.clusterId,
    [flags.nodename]: metadata.name,
    [flags.nodeIp]: "$(POD_IP)",
    [flags.tenantNamespace]: metadata.namespace,
    [flags.liqoNamespace]: home.namespace,
    [flags.foreignKubeconfigSecretName]: spec.kubeconfigSecretRef.name,
    [flags.createNode]: options.createNode,
    [flags.nodeCheckNetwork]: !options.disableNetworkCheck,
    [flags.serviceAccount]: "/var/run/secrets/kubernetes.io/serviceaccount",
  };
  const extra = options.extraFlags.filter(([name]) => !Object.hasOwn(ours, name));
  return [...Object.entries(ours), ...extra].map(([name, value]) => `${name}=${value}`);
}
