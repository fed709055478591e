const apiVersion = "offloading.liqo.io/v1beta1";

export const aVirtualNode = (name = "east", spec = {}, metadata = {}) => ({
  ...{ apiVersion, kind: "VirtualNode" },
  metadata: { name, namespace: "tenant", ...metadata },
  spec: {
    clusterID: "east",
    kubeconfigSecretRef: { name: "east" },
    resourceQuota: { hard: { cpu: "16", memory: "64Gi", pods: "110" } },
    ...spec,
  },
});

export const anOffloading = (namespace: string, spec = {}) => ({
  ...{ apiVersion, kind: "NamespaceOffloading" },
  ...{ metadata: { name: "offloading", namespace }, spec },
});

export const someVkOptions = (name: string, spec = {}) => ({
  ...{ apiVersion, kind: "VkOptionsTemplate" },
  ...{ metadata: { name, namespace: "tenant" }, spec },
});

const identity = {
  "offloading.liqo.io/component": "virtual-kubelet",
  "liqo.io/remote-cluster-id": "east",
  "liqo.io/virtual-node": "east",
};

/** A Deployment, or with `args` a pod, that has the labels of `aVirtualNode()`'s kubelet. */
export const aKubelet = (
  name: string,
  { args = [], labels = {}, metadata = {}, ...rest } = {},
) => ({
  metadata: { name, namespace: "tenant", labels: { ...identity, ...labels }, ...metadata },
  spec: { containers: [{ name: "virtual-kubelet", args }] },
  ...rest,
});
